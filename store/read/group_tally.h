/* Counting the groups of a query, before they are sorted into pages. Tallies belong to the
 * reading's thread, and end before it does. */
#pragma once

#include "store/read/aggregate.h"

/* One group's occurrences in one cluster. */
struct cluster_tally {
    struct cluster_tally *next;
    const char *cluster;
    struct share exact;  /* the count, and the ends among those that are not loose */
    int64_t loose_first; /* the outermost loose bounds, or 0 */
    int64_t loose_last;
};

struct group_tally {
    struct group group; /* its values, message and clusters are not filled */
    const char *key;
    size_t key_length;
    int64_t sample;
    struct cluster_tally *clusters;
};

struct group_tallies {
    struct map groups; /* by key; the values live in the reading's arena */
    struct map lines;
    size_t unmarked; /* groups not yet seen before `since` */
};

/* Counts the reading's range. The caller frees with group_tallies_free. */
void groups_count(struct group_tallies *tallies, struct reading *reading,
                  const struct grouping *by);
/* Sets the novelty of the given groups, which must be among the tallies. */
void groups_find_novelty(struct group_tallies *tallies, struct reading *reading,
                         const struct grouping *by, struct group_tally *const *groups,
                         size_t count);
void group_tallies_free(struct group_tallies *tallies);
