#include "store/read/walk.h"

#include <stdlib.h>

/* With no more Events than this in the plan's scopes, they are found through their series. */
enum { FEW_EVENTS = 20000 };

struct places {
    struct place *items;
    size_t count;
};

static const char *sort_key(const struct walk *walk, char alias)
{
    if (walk->sort == SORT_LAST_SEEN)
        return alias == 'e' ? "e.last" : "s.last";
    return walk->sort == SORT_COUNT ? "s.count" : "s.last - s.span";
}

static void add_event_source(const struct plan *plan, enum part part, struct statement *query)
{
    static const char join[] = " ON s.cluster = e.cluster AND s.id = e.series";
    if (plan->by_series || (plan->by_scope && plan->scope_events <= FEW_EVENTS)) {
        plan_add_series_source(plan, PART_ALL, false, query);
        buffer_printf(&query->text, " {CROSS} JOIN event e {INDEXED BY event_series}%s", join);
    } else {
        buffer_printf(&query->text, "event e {INDEXED BY %s} {CROSS} JOIN series s {NOT INDEXED}%s",
                      part == PART_LONG ? "event_long" : "event_last", join);
    }
    buffer_add_text(&query->text, " WHERE e.series IS NOT NULL");
}

/* An Event that is alone in its series has the series' id and times, so only the others ('e') are
 * in the Events' own indexes. */
static void read_source(const struct walk *walk, char alias, enum part part, size_t limit,
                        struct places *places)
{
    const struct plan *plan = walk->plan;
    const struct filter *filter = plan->filter;
    const char *key = sort_key(walk, alias);
    struct statement query = { 0 };
    buffer_printf(&query.text, "SELECT %s, %c.id FROM ", key, alias);
    if (alias == 'e') {
        add_event_source(plan, part, &query);
    } else {
        bool unbounded = !filter->since && !filter->started_after && !filter->until;
        plan_add_series_source(plan, part, unbounded && walk->sort != SORT_LAST_SEEN, &query);
        buffer_add_text(&query.text, walk->of_events ? " WHERE s.events = 1" : " WHERE TRUE");
    }
    if (plan->by_series)
        statement_add(&query, " AND s.id IN INTS(?)", VALUES(sql_ints(&plan->series)));

    struct range range = { MAX_OF(filter->since, filter->started_after), filter->until, part };
    if (walk->started && walk->sort == SORT_LAST_SEEN)
        *(walk->ascending ? &range.earliest_last : &range.latest_last) = walk->after.key;
    range_add_conditions(range, alias, &query);
    if (walk->started) {
        buffer_printf(&query.text, " AND ({+}%s, %c.id) %c", key, alias,
                      walk->ascending ? '>' : '<');
        statement_add(&query, " (?, ?)", VALUES(sql_int(walk->after.key), sql_int(walk->after.id)));
    }
    plan_add_conditions(plan, &query);
    statement_add(&query,
                  walk->ascending ? " ORDER BY 1, 2 LIMIT ?" : " ORDER BY 1 DESC, 2 DESC LIMIT ?",
                  VALUES(sql_int((int64_t)limit)));

    struct sql_rows rows = sql_query(plan->reading->db, query.text.data, statement_values(&query));
    while (sql_next(&rows))
        *ARRAY_PUSH(places->items, places->count) =
            (struct place){ column_int(&rows, 0), column_int(&rows, 1) };
    statement_free(&query);
}

static int compare_places(const void *left, const void *right, void *ascending)
{
    const struct place *a = left;
    const struct place *b = right;
    int order = a->key != b->key ? COMPARE(a->key, b->key) : COMPARE(a->id, b->id);
    return *(const bool *)ascending ? order : -order;
}

struct place *walk_next(struct walk *walk, size_t limit, size_t *count)
{
    struct places places = { 0 };
    enum part parts[2];
    size_t part_count = plan_parts(walk->plan, walk->plan->filter->until, parts);
    for (size_t i = 0; i < part_count && !walk->plan->empty; i++) {
        read_source(walk, 's', parts[i], limit, &places);
        if (walk->of_events)
            read_source(walk, 'e', parts[i], limit, &places);
    }
    *count = MIN_OF(places.count, limit);
    if (places.items && *count) {
        qsort_r(places.items, places.count, sizeof *places.items, compare_places, &walk->ascending);
        walk->after = places.items[*count - 1];
        walk->started = true;
    }
    return places.items;
}

char walk_order(const struct walk *walk)
{
    return (char)('a' + walk->sort * 4 + walk->ascending * 2 + walk->of_events);
}
