#include "core/batch.h"

#include <stdlib.h>

struct batch *batch_new(const char *cluster, int64_t received)
{
    struct batch *batch = must_calloc(1, sizeof *batch);
    batch->cluster = arena_strdup(&batch->arena, cluster);
    batch->received = received;
    return batch;
}

struct report *batch_add_report(struct batch *batch)
{
    struct report *report = ARRAY_PUSH(batch->reports, batch->report_count);
    report_init(report);
    return report;
}

size_t batch_bytes(const struct batch *batch)
{
    return sizeof *batch + batch->arena.bytes + batch->report_count * sizeof *batch->reports +
           batch->fact_count * sizeof *batch->facts;
}

void batch_finish(struct batch *batch, const struct batch_result *result)
{
    if (batch->done)
        batch->done(batch->done_context, result);
    batch_free(batch);
}

void batch_free(struct batch *batch)
{
    if (!batch)
        return;
    arena_free(&batch->arena);
    free(batch->reports);
    free(batch->facts);
    free(batch);
}
