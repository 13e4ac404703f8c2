/* Pages of series and of Events, and one series in detail. */
#include <inttypes.h>
#include <stdlib.h>

#include "store/read/walk.h"

enum {
    LOADED_AT_ONCE = 128,
    LONGEST_STEP = 8192,
    PAGE_BYTES = 16 * 1024 * 1024,
    /* Of one Event's messages, a reply holds the first and this much of the latest. */
    LISTED_MESSAGES = 10000,
    LISTED_MESSAGE_BYTES = 1024 * 1024,
};

struct page {
    struct reading reading;
    struct walk walk;
    size_t limit;
    size_t bytes_limit;
    size_t count;
    struct series *series;
    struct event *events;
    struct place last;
    const char *next;
};

static void keep_messages(struct reading *reading, const struct record *record, struct event *event)
{
    size_t room = (size_t)MIN_OF(record->details.later_messages, LISTED_MESSAGES) + 1;
    struct counted_text *messages = arena_alloc(reading->results, room * sizeof *messages);
    size_t first = room - 1;
    int64_t first_count = record->count;
    if (record->details.later_messages) {
        struct sql_rows rows =
            sql_scan(reading->db,
                     "SELECT text, count FROM message WHERE cluster = ?1 AND event = ?2 ORDER BY "
                     "ordinal DESC",
                     VALUES(sql_int(record->cluster_id), sql_int(record->event_id)));
        for (size_t limit = reading->results->bytes + LISTED_MESSAGE_BYTES; sql_next(&rows);) {
            first_count -= column_int(&rows, 1);
            if (first > 0 && reading->results->bytes < limit)
                messages[first--] =
                    (struct counted_text){ arena_strdup(reading->results, column_text(&rows, 0)),
                                           column_int(&rows, 1) };
        }
    }
    messages[first] =
        (struct counted_text){ arena_strdup(reading->results, record->first_message), first_count };
    event->messages = messages + first;
    event->message_count = room - first;
    event->messages_omitted = record->details.later_messages + 1 - (int64_t)event->message_count;
}

static struct event keep_event(struct reading *reading, const struct record *record)
{
    struct arena *results = reading->results;
    const struct event_details *details = &record->details;
    struct series *series = arena_alloc(results, sizeof *series);
    *series = reading_keep_series(reading, record);
    struct event event = {
        .id = record->event_id,
        .series = series,
        .name = arena_strdup(results, details->name),
        .namespace = arena_strdup(results, details->namespace),
        .uid = arena_strdup(results, details->uid),
        .message = series->message,
        .pattern = series->pattern,
        .source_component = arena_strdup(results, details->source_component),
        .source_host = arena_strdup(results, details->source_host),
        .reporting_component = arena_strdup(results, details->reporting_component),
        .reporting_instance = arena_strdup(results, details->reporting_instance),
        .count = record->count,
        .reported_count = record->count + details->forgotten,
        .first = record->first,
        .last = record->last,
        .has_series = details->has_series,
        .truncated = details->truncated,
    };
    keep_messages(reading, record, &event);
    return event;
}

static void consider(struct page *page, const struct record *record, struct place place)
{
    struct reading *reading = &page->reading;
    bool of_events = page->walk.of_events;
    if (!reading_allows(reading, &record->series) ||
        !(of_events ? event_matches_text : series_matches_text)(reading, record))
        return;
    if (page->count == page->limit || reading->results->bytes > page->bytes_limit) {
        page->next = cursor_make(walk_order(&page->walk), page->last, reading->results);
        return;
    }
    if (of_events)
        page->events[page->count++] = keep_event(reading, record);
    else
        page->series[page->count++] = reading_keep_series(reading, record);
    page->last = place;
}

static void consider_places(struct page *page, const struct place *places, size_t count)
{
    struct id_list ids = { 0 };
    for (size_t i = 0; i < count; i++)
        id_list_add(&ids, places[i].id);
    id_list_sort(&ids);

    struct arena arena = { 0 };
    struct record **records = arena_alloc(&arena, count * sizeof(struct record *));
    bool of_events = page->walk.of_events;
    struct sql_rows rows = sql_query(page->reading.db,
                                     of_events ? EVENT_RECORDS("") " WHERE e.id IN INTS(?1)"
                                               : SERIES_RECORDS("") " WHERE s.id IN INTS(?1)",
                                     VALUES(sql_ints(&ids)));
    while (sql_next(&rows)) {
        struct record *record = arena_alloc(&arena, sizeof *record);
        record_read(record, &rows, &arena);
        records[id_list_find(&ids, of_events ? record->event_id : record->series.id)] = record;
    }
    for (size_t i = 0; i < count && !page->next; i++) {
        const struct record *record = records[id_list_find(&ids, places[i].id)];
        if (record)
            consider(page, record, places[i]);
    }
    arena_free(&arena);
    free(ids.items);
}

static int read_page(struct page *page, struct store *store, const struct query *query,
                     struct arena *arena, struct error *err)
{
    struct walk *walk = &page->walk;
    walk->ascending = query->ascending;
    walk->started = query->cursor != NULL;
    if (walk->started && cursor_parse(query->cursor, walk_order(walk), &walk->after, err) < 0)
        return -1;
    struct reading *reading = &page->reading;
    if (reading_begin(reading, store, query, arena, err) < 0)
        return -1;
    struct plan plan;
    plan_make(&plan, reading, &reading->filter);
    page->walk.plan = &plan;
    page->limit = query->limit;
    page->bytes_limit = arena->bytes + PAGE_BYTES;

    /* One more than the page holds tells whether there is a next. Where the filter turns rows down,
     * the steps grow. */
    bool more = true;
    for (size_t step = query->limit + 1; more && !page->next && !sql_interrupted(reading->db);
         step = MIN_OF(step * 4, LONGEST_STEP)) {
        size_t count;
        struct place *places = walk_next(&page->walk, step, &count);
        for (size_t i = 0; i < count && !page->next; i += LOADED_AT_ONCE)
            consider_places(page, places + i, MIN_OF(count - i, LOADED_AT_ONCE));
        more = count == step;
        free(places);
    }
    plan_free(&plan);
    page->walk.plan = NULL;
    return reading_finish(reading, err);
}

int store_list_series(struct store *store, const struct query *query, struct arena *arena,
                      struct series_page *result, struct error *err)
{
    struct page page = { .walk.sort = query->sort,
                         .series = arena_alloc(arena, query->limit * sizeof *page.series) };
    if (read_page(&page, store, query, arena, err) < 0)
        return -1;
    *result = (struct series_page){ page.series, page.count, page.next };
    return 0;
}

int store_list_events(struct store *store, const struct query *query, struct arena *arena,
                      struct event_page *result, struct error *err)
{
    struct page page = { .walk.of_events = true,
                         .events = arena_alloc(arena, query->limit * sizeof *page.events) };
    if (read_page(&page, store, query, arena, err) < 0)
        return -1;
    *result = (struct event_page){ page.events, page.count, page.next };
    return 0;
}

static void keep_patterns(struct reading *reading, const struct record *record,
                          struct series_detail *detail)
{
    size_t room = (size_t)MIN_OF(record->series.events, PAGE_LIMIT);
    detail->patterns = arena_alloc(reading->results, room * sizeof *detail->patterns);
    if (room == 1) {
        detail->patterns[detail->pattern_count++] =
            (struct counted_text){ detail->series.pattern, detail->series.count };
        return;
    }
    struct sql_rows rows = sql_query(
        reading->db,
        "SELECT k.pattern, CAST(sum(e.count) AS BIGINT) FROM event e"
        " {CROSS} JOIN class k ON k.cluster = e.cluster AND k.id = e.class"
        " WHERE e.cluster = ?1 AND e.series = ?2 GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT ?3",
        VALUES(sql_int(record->cluster_id), sql_int(record->series.id), sql_int((int64_t)room)));
    while (sql_next(&rows))
        detail->patterns[detail->pattern_count++] =
            (struct counted_text){ arena_strdup(reading->results, column_text(&rows, 0)),
                                   column_int(&rows, 1) };
}

int store_get_series(struct store *store, const struct query *query, int64_t id,
                     struct arena *arena, struct series_detail *detail, struct error *err)
{
    int64_t ids[] = { id };
    const struct filter filter = { .series_ids = ids, .series_id_count = 1 };
    struct query by_id = *query;
    by_id.filter = &filter;
    struct reading reading;
    if (reading_begin(&reading, store, &by_id, arena, err) < 0)
        return -1;

    struct record record;
    struct sql_rows rows = sql_query(reading.db, SERIES_RECORDS("") " WHERE s.id IN INTS(?1)",
                                     VALUES(sql_ints(&reading.series_ids)));
    bool found = sql_next(&rows);
    if (found)
        record_read(&record, &rows, &reading.arena);
    sql_end(&rows);
    if (found && reading_allows(&reading, &record.series)) {
        *detail = (struct series_detail){ reading_keep_series(&reading, &record) };
        keep_patterns(&reading, &record, detail);
    } else {
        sql_fail(reading.db, ERROR_NOT_FOUND,
                 "no series has the id %" PRId64 "; it may have expired", id);
    }
    return reading_finish(&reading, err);
}
