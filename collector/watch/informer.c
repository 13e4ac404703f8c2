#include "collector/watch/informer.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/clock.h"
#include "core/text.h"

/* In milliseconds, unless named otherwise. */
enum {
    FIRST_BACKOFF = 500,
    LONGEST_BACKOFF = 20 * 1000,
    HEALTHY_AFTER = 10 * 1000,
    REFUSED_BACKOFF = 5 * 60 * 1000, /* for metadata that is forbidden or not served */
    STANDBY_PAUSE = 30 * 1000,
    IDENTITY_PATIENCE = 20 * 1000,
    /* etcd refuses a compacted position within 100 ms. A later refusal reopens the gap. */
    CONFIRM_AFTER = 500,
    WATCH_SPACING = 1000,
    WATCH_GRACE = 9500, /* leaves time to be watching again within ten seconds */
    DRAINED_AFTER = 250,
    LONG_IDLE = 30 * 1000,
    BEHIND_AFTER = 1000, /* of being held back, a watch no longer speaks for the present */
    LIST_SPACING = 1000,
    LIST_BURST = 3,
    CLOCK_SLACK_SECONDS = 2,
};

#define TELL(informer, event, ...) \
    (informer)->settings.handler->event((informer)->settings.context, ##__VA_ARGS__)

static struct loop *loop_of(const struct informer *informer)
{
    return informer->settings.link->loop;
}

bool version_is_before(const char *a, const char *b)
{
    size_t a_length = strspn(a, "0123456789"), b_length = strspn(b, "0123456789");
    if (!a_length || !b_length || a[a_length] || b[b_length])
        return false;
    return a_length != b_length ? a_length < b_length : strcmp(a, b) < 0;
}

static bool copy_version(char out[static VERSION_SIZE], const char *text)
{
    size_t size = strlen(text) + 1;
    if (size <= VERSION_SIZE)
        memcpy(out, text, size);
    return size <= VERSION_SIZE;
}

static void set_state(struct informer *informer, enum cluster_state state,
                      const struct failure *failure)
{
    if (state == informer->state && !failure)
        return;
    free(informer->failure);
    informer->failure =
        failure ? memcpy(must_calloc(1, sizeof *failure), failure, sizeof *failure) : NULL;
    informer->state = state;
    TELL(informer, changed);
}

static void hear(struct informer *informer, int64_t time)
{
    informer->heard = MAX_OF(informer->heard, time);
    informer->position.contact = MAX_OF(informer->position.contact, time);
    if (informer->settings.exact)
        TELL(informer, moved);
}

static void open_gap(struct informer *informer, int64_t since, const char *cause)
{
    if (informer->in_gap || !informer->settings.exact)
        return;
    informer->in_gap = true;
    informer->gap_since = since;
    TELL(informer, gap,
         &(struct gap_change){ GAP_OPENS, informer->position.namespace, since, cause });
    informer->position.contact = informer->heard;
    TELL(informer, moved);
}

static void close_gap(struct informer *informer, bool recovered)
{
    TELL(informer, gap,
         &(struct gap_change){ GAP_CLOSES, informer->position.namespace, clock_seconds(),
                               .recovered = recovered });
    informer->in_gap = informer->lost = false;
}

static void lose_position(struct informer *informer, int64_t since, const char *cause)
{
    *informer->version = '\0';
    informer->lost = true;
    open_gap(informer, since, cause);
    if (informer->state != STATE_FAILING)
        set_state(informer, STATE_SYNCING, NULL);
}

static void mark_position(struct informer *informer)
{
    if (*informer->marked_version)
        return;
    copy_version(informer->marked_version, informer->version);
    informer->marked_time = informer->heard;
}

static void check_caught_up(struct informer *informer)
{
    struct watch_attempt *watch = &informer->watch;
    bool trusted = watch->confirmed || (watch->from_list && informer->state != STATE_FAILING);
    if (!watch->open || !trusted)
        return;
    if (informer->in_gap && !informer->suspect) {
        watch->presumed = !informer->lost && !watch->advanced;
        close_gap(informer, !informer->lost);
    }
    set_state(informer, informer->suspect ? STATE_SYNCING : STATE_WATCHING, NULL);
}

static void cancel_requests(struct informer *informer)
{
    call_cancel(informer->call);
    informer->call = NULL;
    informer->watch.open = false;
    informer->list_wanted |= informer->lister.call != NULL;
    lister_cancel(&informer->lister);
    timer_cancel(loop_of(informer), &informer->confirm_timer);
    timer_cancel(loop_of(informer), &informer->connect_timer);
}

static int64_t backoff(struct informer *informer, const struct failure *failure)
{
    bool refused = failure->status >= 403 && failure->status <= 406;
    int64_t delay =
        MIN_OF((int64_t)FIRST_BACKOFF << MIN_OF(informer->failures, 10), LONGEST_BACKOFF);
    delay = refused && !informer->settings.exact ? REFUSED_BACKOFF : delay;
    informer->failures++;
    informer->told_to_wait = failure->retry_after > 0;
    return MAX_OF(delay, failure->retry_after * 1000) + loop_random(loop_of(informer), delay / 2);
}

static void fail(struct informer *informer, const struct failure *failure)
{
    bool found_dead = failure->silent && informer->watch.open;
    cancel_requests(informer);
    informer->was_quiet = informer->uid_refused = false;
    /* Being told to slow down says nothing against the position. */
    if (failure->status != 429 && informer->settings.exact) {
        informer->suspect = true;
        mark_position(informer);
    } else if (failure->status != 429) {
        *informer->version = '\0';
    }
    if (informer->settings.exact && link_try_another(informer->settings.link, failure)) {
        timer_set(loop_of(informer), &informer->connect_timer, 0);
        return;
    }
    informer->lost |= !*informer->version;
    open_gap(informer, informer->heard, failure->message);
    set_state(informer, STATE_FAILING, failure);
    int64_t delay = backoff(informer, failure);
    timer_set(loop_of(informer), &informer->connect_timer, found_dead ? 0 : delay);
}

static void list(struct informer *informer, bool beside_watch)
{
    if (!beside_watch)
        cancel_requests(informer);
    informer->beside_watch = beside_watch;
    informer->list_wanted = informer->diverged = false;
    informer->list_began = monotonic_micros();
    TELL(informer, listing, false);
    lister_start(&informer->lister);
}

static void consider_list(struct informer *informer)
{
    if (!informer->watch.open || informer->lister.call ||
        !(informer->list_wanted || informer->suspect))
        return;
    int64_t now = monotonic_millis();
    int64_t wait = informer->list_debt - (int64_t)(LIST_BURST - 1) * LIST_SPACING - now;
    if (wait > 0) {
        timer_set(loop_of(informer), &informer->list_timer, wait);
        return;
    }
    informer->list_debt = MAX_OF(informer->list_debt, now) + LIST_SPACING;
    list(informer, true);
}

static void on_list_timer(void *context)
{
    struct informer *informer = context;
    informer->list_wanted = true;
    consider_list(informer);
}

static bool is_behind(const struct informer *informer)
{
    return call_held_millis(informer->call) > BEHIND_AFTER;
}

static struct arena *item_arena(void *context)
{
    const struct informer *informer = context;
    return TELL(informer, arena);
}

/* By our clock; 0 if that is yet to come. */
static int64_t created_at(const struct informer *informer, const struct item *item, int64_t now)
{
    int64_t created = item->report.created - informer->settings.link->clock_lead;
    return created <= now + CLOCK_SLACK_SECONDS ? created : 0;
}

static void on_frame(void *context, struct item *item, const char *problem)
{
    struct informer *informer = context;
    if (!item || item->frame != FRAME_BOOKMARK) {
        TELL(informer, take, item, problem);
        informer->watch.last_frame = monotonic_millis();
    }
    if (!item || !*item->resource_version ||
        text_equal(item->resource_version, informer->version) ||
        !copy_version(informer->version, item->resource_version))
        return;
    int64_t now = clock_seconds();
    hear(informer, is_behind(informer) ? MIN_OF(created_at(informer, item, now), now) : now);
    if (informer->watch.advanced)
        return;
    informer->watch.advanced = informer->watch.confirmed = true;
    informer->watch.presumed = false;
    check_caught_up(informer);
}

static void on_confirmed(void *context)
{
    struct informer *informer = context;
    /* A refusal may be waiting unread. */
    if (informer->settings.link->held) {
        timer_set(loop_of(informer), &informer->confirm_timer, CONFIRM_AFTER);
        return;
    }
    informer->watch.confirmed = true;
    check_caught_up(informer);
}

static void on_watch_opened(void *context)
{
    struct informer *informer = context;
    informer->watch.open = true;
    timer_set(loop_of(informer), &informer->confirm_timer, CONFIRM_AFTER);
    consider_list(informer);
    check_caught_up(informer);
}

/* A quiet watch's position is compacted away as a matter of routine, with nothing missed. */
static void on_position_refused(struct informer *informer, const struct failure *failure)
{
    const struct watch_attempt *watch = &informer->watch;
    bool routine = failure->status == 410 && !watch->last_frame && !informer->in_gap &&
                   !watch->presumed && (watch->confirmed || informer->was_quiet);
    *informer->version = '\0';
    informer->was_quiet = false;
    if (!routine)
        lose_position(informer, watch->presumed ? informer->gap_since : informer->heard,
                      "the watch position had expired (410 Gone)");
    if (watch->from_list && !watch->confirmed)
        fail(informer, failure);
    else
        list(informer, false);
}

static void renew_watch(struct informer *informer, bool behind, bool broken)
{
    const struct watch_attempt *watch = &informer->watch;
    int64_t now = monotonic_millis(), lasted = now - watch->started, idle = now - watch->last_frame;
    bool ran_out = !broken && lasted + DRAINED_AFTER >= watch->seconds * 1000;
    informer->was_quiet =
        !behind && (!watch->last_frame || idle >= (ran_out ? DRAINED_AFTER : LONG_IDLE));
    if (ran_out || lasted >= HEALTHY_AFTER)
        informer->failures = 0;
    /* With no uid to go by, only a list can show that another cluster now answers. */
    if (!ran_out && !informer->uid_known && informer->settings.exact) {
        informer->list_wanted = true;
        mark_position(informer);
    }
    timer_set(loop_of(informer), &informer->connect_timer,
              watch->advanced ? 0 : WATCH_SPACING - lasted);
}

static void on_watch_done(void *context, const struct call_result *result)
{
    struct informer *informer = context;
    const struct failure *failure = result->failure;
    int status = failure ? failure->status : 0;
    bool behind = is_behind(informer);
    informer->call = NULL;
    if (failure && failure->silent) {
        fail(informer, failure);
        return;
    }
    informer->watch.open = false;
    timer_cancel(loop_of(informer), &informer->confirm_timer);
    if (status == 410 || status == 400 || status == 422) {
        on_position_refused(informer, failure);
        return;
    }
    if (informer->watch.confirmed && !behind)
        hear(informer, clock_seconds());
    struct failure empty;
    if (informer->watch.confirmed && status == 0) {
        renew_watch(informer, behind, failure != NULL);
    } else if (failure) {
        fail(informer, failure);
    } else {
        failure_set(&empty, STEP_SERVER, "the watch on %s closes at once, with nothing new",
                    informer->settings.collection.resource);
        fail(informer, &empty);
    }
}

static void watch(struct informer *informer, bool from_list)
{
    /* Jitter spreads the renewals of clusters that started together. */
    int64_t seconds = MAX_OF(informer->settings.watch_timeout / 1000, 1);
    seconds -= loop_random(loop_of(informer), seconds / 10 + 1);
    informer->watch = (struct watch_attempt){ .started = monotonic_millis(),
                                              .seconds = seconds,
                                              .from_list = from_list };
    struct buffer query = { 0 };
    buffer_printf(
        &query,
        "watch=true&allowWatchBookmarks=true&timeoutSeconds=%" PRId64 "&resourceVersion=", seconds);
    text_add_url_encoded(&query, informer->version);
    struct call_request request = { .patience = seconds * 1000 + WATCH_GRACE,
                                    .sink = { item_arena, on_frame, informer },
                                    .opened = on_watch_opened,
                                    .done = on_watch_done };
    informer->call = collection_call(informer->settings.link, &informer->settings.collection,
                                     query.data, request);
    buffer_free(&query);
}

static void on_listed_item(void *context, struct item *item, const char *problem)
{
    struct informer *informer = context;
    if (informer->state == STATE_CONNECTING)
        set_state(informer, STATE_SYNCING, NULL);
    if (item && informer->beside_watch &&
        version_is_before(item->resource_version, informer->marked_version))
        informer->diverged |= created_at(informer, item, clock_seconds()) >
                              informer->marked_time + CLOCK_SLACK_SECONDS;
    if (item)
        item->frame = FRAME_NONE;
    TELL(informer, take, item, problem);
}

static void on_listed(void *context, const struct failure *failure, const char *version)
{
    struct informer *informer = context;
    struct failure unusable;
    if (!failure && !informer->beside_watch && !copy_version(informer->version, version)) {
        failure_set(&unusable, STEP_SERVER, "a list has a resourceVersion of %zu bytes",
                    strlen(version));
        failure = &unusable;
    }
    /* A watch that is sound is worth more than the resync beside it. */
    if (failure && informer->beside_watch && !informer->suspect) {
        int64_t delay = backoff(informer, failure);
        informer->list_debt = monotonic_millis() + delay + (int64_t)(LIST_BURST - 1) * LIST_SPACING;
        informer->list_wanted = true;
        consider_list(informer);
        return;
    }
    if (failure) {
        informer->list_wanted = true;
        fail(informer, failure);
        return;
    }
    if (informer->diverged) {
        informer->lost = true;
        open_gap(informer, informer->marked_time, "the cluster was rebuilt or restored");
    }
    informer->suspect = false;
    *informer->marked_version = '\0';
    informer->listed_since = informer->list_began;
    int64_t resync = informer->settings.resync;
    if (resync > 0)
        timer_set(loop_of(informer), &informer->list_timer,
                  resync - loop_random(loop_of(informer), resync / 10 + 1));
    else
        timer_cancel(loop_of(informer), &informer->list_timer);
    if (!informer->beside_watch) {
        hear(informer, informer->lister.taken_at);
        watch(informer, true);
    }
    TELL(informer, listing, true);
    check_caught_up(informer);
    consider_list(informer);
}

/* A watch from a position in the future is accepted and stays silent, so look first. */
static void on_probed(void *context, const struct call_result *result)
{
    struct informer *informer = context;
    informer->call = NULL;
    if (result->failure) {
        fail(informer, result->failure);
    } else if (version_is_before(result->reply->resource_version, informer->version)) {
        lose_position(informer, informer->heard,
                      "the cluster was rebuilt or restored: its version went back");
        list(informer, false);
    } else {
        watch(informer, false);
    }
}

static void resume(struct informer *informer)
{
    struct call_request probe = { .patience = IDENTITY_PATIENCE,
                                  .sink.context = informer,
                                  .done = on_probed };
    if (!*informer->version)
        list(informer, false);
    else if (!informer->settings.exact)
        watch(informer, false);
    else
        informer->call = collection_call(informer->settings.link, &informer->settings.collection,
                                         "limit=1", probe);
}

static void take_identity(struct informer *informer, const char *uid)
{
    if (*uid && !TELL(informer, may_watch, uid)) {
        cancel_requests(informer);
        informer->suspect = true;
        if (informer->in_gap)
            close_gap(informer, true);
        set_state(informer, STATE_RETIRED, NULL);
        timer_set(loop_of(informer), &informer->connect_timer, STANDBY_PAUSE);
        return;
    }
    if (informer->state == STATE_RETIRED)
        set_state(informer, STATE_CONNECTING, NULL);
    if (*uid && *informer->cluster_uid && !text_equal(uid, informer->cluster_uid))
        lose_position(informer, informer->heard,
                      "the cluster was rebuilt: its kube-system uid changed");
    informer->uid_known = *uid && copy_version(informer->cluster_uid, uid);
    resume(informer);
}

static void on_identified(void *context, const struct call_result *result)
{
    struct informer *informer = context;
    const struct failure *failure = result->failure;
    informer->call = NULL;
    if (failure && (failure->status == 0 || failure->status == 401 || failure->status == 429 ||
                    failure->retry_after)) {
        fail(informer, failure);
        return;
    }
    const struct buffer *body = &result->reply->body;
    struct scan scan = { buffer_text(body), buffer_text(body) + body->length, NULL };
    struct arena arena = { 0 };
    struct item namespace;
    informer->uid_refused = failure && failure->status == 403;
    take_identity(informer,
                  item_decode(&namespace, &scan, &arena) && !failure ? namespace.report.uid : "");
    arena_free(&arena);
}

static void on_connect_timer(void *context)
{
    struct informer *informer = context;
    struct call_request request = { .kind = REPLY_OBJECT,
                                    .path = "/api/v1/namespaces/kube-system",
                                    .purpose = { "get", "namespaces", "" },
                                    .patience = IDENTITY_PATIENCE,
                                    .sink.context = informer,
                                    .done = on_identified };
    if (informer->settings.exact && !informer->uid_refused)
        informer->call = call_start(informer->settings.link, &request);
    else
        resume(informer);
}

void informer_start(struct informer *informer, const struct informer_settings *settings,
                    const struct watch_position *saved)
{
    *informer = (struct informer){
        .state = STATE_CONNECTING,
        .position = { settings->collection.namespace, informer->version, informer->cluster_uid },
        .settings = *settings,
        .connect_timer = { on_connect_timer, informer },
        .confirm_timer = { on_confirmed, informer },
        .lister = { settings->link,
                    &informer->settings.collection,
                    { item_arena, on_listed_item, informer },
                    on_listed },
        .list_timer = { on_list_timer, informer },
        .heard = clock_seconds(),
    };
    timer_set(loop_of(informer), &informer->connect_timer, 0);
    if (!saved)
        return;
    copy_version(informer->version, saved->resource_version);
    copy_version(informer->cluster_uid, saved->cluster_uid);
    informer->heard =
        saved->contact > 0 ? MIN_OF(saved->contact, informer->heard) : informer->heard;
    informer->suspect = true;
    informer->lost = !*informer->version;
    mark_position(informer);
    open_gap(informer, informer->heard, "Tidemark was not watching");
}

void informer_stop(struct informer *informer)
{
    cancel_requests(informer);
    timer_cancel(loop_of(informer), &informer->list_timer);
    free(informer->failure);
    informer->failure = NULL;
}

void informer_refresh(struct informer *informer)
{
    informer->list_wanted = true;
    consider_list(informer);
    struct timer *timer = &informer->connect_timer;
    if (timer->slot && !informer->told_to_wait && timer->due > monotonic_millis() + LIST_SPACING)
        timer_set(loop_of(informer), timer, LIST_SPACING);
}

bool informer_vouch(struct informer *informer)
{
    bool sound = informer->watch.open && !informer->in_gap && !is_behind(informer);
    if (sound)
        informer->position.contact = clock_seconds();
    return sound;
}

int64_t informer_idle_millis(const struct informer *informer)
{
    const struct watch_attempt *watch = &informer->watch;
    if (!watch->open || informer->settings.link->held)
        return 0;
    return monotonic_millis() - MAX_OF(watch->last_frame, watch->started);
}
