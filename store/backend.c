#include "store/backend.h"

#include <inttypes.h>

#include "core/pattern.h"

const struct backend *backend_for(const char *location)
{
    (void)location;
    return &sqlite_backend;
}

int backend_check_versions(int64_t schema, int64_t patterns, struct error *err)
{
    if (schema > SCHEMA_VERSION)
        return error_set(err, ERROR_FAILED,
                         "it was written by a newer Tidemark (format %" PRId64
                         "; this one reads up to %d); upgrade Tidemark",
                         schema, SCHEMA_VERSION);
    if (schema == SCHEMA_VERSION && patterns != PATTERN_VERSION)
        return error_set(err, ERROR_FAILED,
                         "its patterns are of version %" PRId64
                         ", and this Tidemark makes version %d, which would split its history",
                         patterns, PATTERN_VERSION);
    return 0;
}
