#include "collector/watch/outbox.h"

#include "core/clock.h"

static void seal(struct outbox *outbox)
{
    struct batch *batch = outbox->open;
    const struct watch_position *position = outbox->position;
    if (!batch)
        return;
    if (position)
        batch_set_position(batch, position);
    outbox->open = NULL;
    outbox->position = NULL;
    if (!position && !batch->report_count && !batch->fact_count && !batch->has_status &&
        batch->gap.edge == GAP_UNCHANGED && !batch->done) {
        batch_free(batch);
        return;
    }
    *(outbox->last ? &outbox->last->next : &outbox->first) = batch;
    outbox->last = batch;
}

void outbox_flush(struct outbox *outbox)
{
    seal(outbox);
    while (outbox->first) {
        struct batch *batch = outbox->first, *next = batch->next;
        batch->next = NULL;
        if (!outbox->sink.offer(outbox->sink.context, batch)) {
            batch->next = next;
            break;
        }
        outbox->first = next;
    }
    outbox->last = outbox->first ? outbox->last : NULL;
    link_hold(outbox->link, outbox->first != NULL);
}

static void on_turn_end(void *outbox)
{
    outbox_flush(outbox);
}

struct batch *outbox_batch(struct outbox *outbox, bool may_seal)
{
    if (outbox->open && may_seal && batch_bytes(outbox->open) >= BATCH_TARGET_BYTES)
        outbox_flush(outbox);
    if (outbox->open)
        return outbox->open;
    outbox->open = batch_new(outbox->cluster, clock_seconds());
    outbox->open->lease = outbox->lease;
    outbox->timer.fire = on_turn_end;
    outbox->timer.context = outbox;
    if (!outbox->timer.slot)
        timer_set(outbox->link->loop, &outbox->timer, 0);
    return outbox->open;
}

void outbox_add_position(struct outbox *outbox, const struct watch_position *position)
{
    if (outbox->position && outbox->position != position)
        seal(outbox);
    outbox_batch(outbox, false);
    outbox->position = position;
}

void outbox_add_gap(struct outbox *outbox, const struct gap_change *change)
{
    if (outbox->open && outbox->open->gap.edge != GAP_UNCHANGED)
        seal(outbox);
    batch_set_gap(outbox_batch(outbox, false), change);
}

void outbox_add_status(struct outbox *outbox, const struct cluster_status *status)
{
    batch_set_status(outbox_batch(outbox, false), status);
}

void outbox_add_ticket(struct outbox *outbox, struct ticket *ticket)
{
    if (outbox->open && outbox->open->done)
        seal(outbox);
    struct batch *batch = outbox_batch(outbox, false);
    batch->done = ticket_settle;
    batch->done_context = ticket;
}

void outbox_close(struct outbox *outbox)
{
    struct error stopped;
    error_fill(&stopped, ERROR_UNAVAILABLE, "the cluster is no longer being watched here");
    seal(outbox);
    while (outbox->first) {
        struct batch *batch = outbox->first;
        outbox->first = batch->next;
        batch_finish(batch, &(struct batch_result){ &stopped });
    }
    timer_cancel(outbox->link->loop, &outbox->timer);
}
