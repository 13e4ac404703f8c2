#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "store/read/aggregate.h"

enum {
    CHOSEN_BUCKET_LIMIT = 200,
    AHEAD = 5 * 60, /* how far past the present an occurrence can lie */
};

struct counting {
    struct histogram histogram;
    struct map lines; /* of counts, by key */
    struct slice extent;
};

static void *any_line(struct aggregation *aggregation, const struct buffer *key,
                      const char *cluster)
{
    (void)key;
    (void)cluster;
    return aggregation->context;
}

static void widen_extent(struct aggregation *aggregation, void *line, const struct share *share)
{
    (void)aggregation;
    struct slice *extent = line;
    extent->first = MIN_OF(extent->first, share->slice.first);
    extent->last = MAX_OF(extent->last, share->slice.last);
}

/* Bounds on the first and last occurrence; the first is later than the last when there is none. */
static struct slice find_extent(struct reading *reading, int64_t until)
{
    struct slice extent = { .first = END_OF_TIME };
    struct aggregation aggregation = { reading, &(struct grouping){ .count = 0 }, .line = any_line,
                                       .add = widen_extent, .context = &extent };
    aggregate(&aggregation, 0, until);
    aggregation_free(&aggregation);
    return extent;
}

static int64_t choose_step(int64_t length)
{
    static const int64_t steps[] = { 1,    5,     10,    30,    60,    300,    600,     1800,
                                     3600, 10800, 21600, 43200, 86400, 604800, 2592000, 31536000 };
    size_t i = 0;
    while (i + 1 < COUNT_OF(steps) && length / steps[i] > CHOSEN_BUCKET_LIMIT)
        i++;
    return steps[i];
}

static bool has_room(struct reading *reading, const struct histogram *histogram, size_t lines)
{
    if (histogram->bucket_count <= HISTOGRAM_ITEM_LIMIT / lines)
        return true;
    sql_fail(reading->db, ERROR_INVALID,
             "step: %" PRId64 " seconds make more than %d items here; give a larger step, a "
             "shorter range, or fewer keys in `by`",
             histogram->step, HISTOGRAM_ITEM_LIMIT);
    return false;
}

static void *find_counts(struct aggregation *aggregation, const struct buffer *key,
                         const char *cluster)
{
    (void)cluster;
    struct counting *counting = aggregation->context;
    struct reading *reading = aggregation->reading;
    struct map_entry *entry = map_put(&counting->lines, key->data, key->length);
    if (!entry->value && has_room(reading, &counting->histogram, counting->lines.count))
        entry->value =
            arena_alloc(reading->results, counting->histogram.bucket_count * sizeof(int64_t));
    return entry->value;
}

static void add_to_bucket(struct aggregation *aggregation, void *counts, const struct share *share)
{
    struct counting *counting = aggregation->context;
    const struct histogram *histogram = &counting->histogram;
    ((int64_t *)counts)[(share->slice.first - histogram->start) / histogram->step] +=
        share->slice.count;
    widen_extent(aggregation, &counting->extent, share);
}

static int compare_lines(const void *left, const void *right, void *key_count)
{
    const struct histogram_line *a = left;
    const struct histogram_line *b = right;
    int order = 0;
    for (size_t i = 0; i < *(const size_t *)key_count && order == 0; i++)
        order = strcmp(a->values[i], b->values[i]);
    return order;
}

/* Keeps the buckets from the one that holds `first` to the one that holds `last`. */
static void keep_lines(struct reading *reading, struct counting *counting, size_t key_count,
                       int64_t first, int64_t last)
{
    struct histogram *histogram = &counting->histogram;
    int64_t skipped = first <= last ? (first - histogram->start) / histogram->step : 0;
    histogram->start += skipped * histogram->step;
    histogram->bucket_count =
        first <= last ? (size_t)((last - histogram->start) / histogram->step + 1) : 0;

    struct arena *results = reading->results;
    histogram->lines = arena_alloc(results, counting->lines.count * sizeof *histogram->lines);
    MAP_EACH (entry, &counting->lines)
        if (entry->value)
            histogram->lines[histogram->line_count++] = (struct histogram_line){
                key_values(arena_copy(results, entry->key, entry->key_length), key_count, results),
                (int64_t *)entry->value + skipped
            };
    qsort_r(histogram->lines, histogram->line_count, sizeof *histogram->lines, compare_lines,
            &key_count);
}

int store_histogram(struct store *store, const struct query *query, const struct grouping *by,
                    int64_t step, struct arena *arena, struct histogram *histogram,
                    struct error *err)
{
    struct reading reading;
    if (reading_begin(&reading, store, query, arena, err) < 0)
        return -1;
    const struct filter *filter = &reading.filter;
    int64_t now = store_now(store);
    struct slice range = { .first = filter->since, .last = now };
    if (!filter->since)
        range = find_extent(&reading, filter->until ? filter->until : END_OF_TIME);
    if (filter->until)
        range.last = filter->until - 1;
    step = step ? step : choose_step(range.last - range.first);

    /* An open end counts on to the end of a bucket, which spares a scan of what lies before that.
     */
    int64_t start = range.first / step * step;
    int64_t until = filter->until ? filter->until : ((range.last + AHEAD) / step + 1) * step;
    struct counting counting = {
        .histogram = { step, start, until > start ? (size_t)((until - 1 - start) / step + 1) : 0 },
        .extent.first = END_OF_TIME,
    };
    struct aggregation aggregation = { &reading, by, step, find_counts, add_to_bucket, &counting };
    if (by->count == 0)
        find_counts(&aggregation, &(struct buffer){ (char[]){ "" } }, NULL);
    if (has_room(&reading, &counting.histogram, 1))
        aggregate(&aggregation, MAX_OF(start, filter->since), until);
    aggregation_free(&aggregation);

    int64_t last = filter->since ? MAX_OF(now, counting.extent.last) : counting.extent.last;
    keep_lines(&reading, &counting, by->count,
               filter->since ? filter->since : counting.extent.first,
               filter->until ? range.last : last);
    map_free(&counting.lines, NULL);
    *histogram = counting.histogram;
    return reading_finish(&reading, err);
}
