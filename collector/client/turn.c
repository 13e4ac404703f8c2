#include "collector/client/turn.h"

static const struct {
    int at_a_time;
    int64_t lapse_millis;
} rules[] = {
    [TURN_PLUGIN] = { 4, 10 * 1000 },
    /* Hundreds of TLS handshakes at once share the CPU so evenly that all of them time out. */
    [TURN_CONNECT] = { 16, 500 },
};

static void lapse(void *turn)
{
    turn_end(turn);
}

static void start(void *context)
{
    struct turn *turn = context;
    turn->timer.fire = lapse;
    timer_set(turn->loop, &turn->timer, rules[turn->kind].lapse_millis);
    turn->begin(turn->context);
}

static void admit(struct turn_queue *queue)
{
    while (queue->first && queue->held < rules[queue->first->kind].at_a_time) {
        struct turn *turn = queue->first;
        queue->first = turn->next;
        queue->held++;
        turn->held = true;
        timer_set(turn->loop, &turn->timer, 0);
    }
}

/* The link that points to `turn`, or with NULL the end of the queue. */
static struct turn **place_of(struct turn_queue *queue, const struct turn *turn)
{
    struct turn **place = &queue->first;
    while (*place && *place != turn)
        place = &(*place)->next;
    return place;
}

void turn_ask(struct turn *turn, struct loop *loop, enum turn_kind kind,
              void (*begin)(void *context), void *context)
{
    *turn = (struct turn){ loop, kind, begin, context, .timer = { start, turn } };
    *place_of(loop_turns(loop, kind), NULL) = turn;
    admit(loop_turns(loop, kind));
}

void turn_end(struct turn *turn)
{
    if (!turn->loop)
        return;
    struct turn_queue *queue = loop_turns(turn->loop, turn->kind);
    if (turn->held)
        queue->held--;
    else
        *place_of(queue, turn) = turn->next;
    timer_cancel(turn->loop, &turn->timer);
    turn->loop = NULL;
    admit(queue);
}
