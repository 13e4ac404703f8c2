/* A filter's keys as SQL. Each function appends " AND ..." and borrows from the filter. */
#pragma once

#include "store/read/reading.h"

void add_key_condition(struct reading *reading, struct statement *statement, const char *column,
                       const struct filter *filter, enum filter_key key);
/* The filter's namespaces and the scope's. */
void add_namespace_conditions(struct reading *reading, struct statement *statement,
                              const char *column, const struct filter *filter);
void add_cluster_condition(const struct reading *reading, struct statement *statement,
                           const char *column);
