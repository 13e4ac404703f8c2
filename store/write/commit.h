/* One write transaction, and the clusters' own rows within it. Writer thread only. */
#pragma once

#include "store/internal.h"

struct commit {
    struct store *store;
    struct sql *db;
    struct store_limits limits;
    int64_t now;
    struct buffer journal;
};

void commit_begin(struct commit *commit, struct store *store, enum sql_access access);
/* Commits and publishes the journal, or rolls back. Frees what the commit holds. */
int commit_finish(struct commit *commit, struct error *err);

struct cluster_row {
    int64_t id; /* 0 when there is no such cluster */
    const char *name;
    enum cluster_mode mode;
    enum cluster_state state;
    int64_t contact;
    int64_t silent_at;
};

/* Borrows the name. */
struct cluster_row cluster_find(struct commit *commit, const char *name);
struct cluster_row cluster_find_or_add(struct commit *commit, const char *name);
/* Whether its series must not finish: it is out of contact, or catching up. */
bool cluster_is_paused(const struct cluster_row *cluster);

void cluster_set_status(struct commit *commit, struct cluster_row *cluster,
                        const struct cluster_status *status);
void cluster_set_position(struct commit *commit, const struct cluster_row *cluster,
                          const struct watch_position *position);
void cluster_change_gap(struct commit *commit, const struct cluster_row *cluster,
                        const struct gap_change *gap);
void cluster_retire(struct commit *commit, struct cluster_row *cluster);
/* Removes all that is left of a cluster that has no series. */
void cluster_forget(struct commit *commit, const struct cluster_row *cluster);

/* Runs `change` on each cluster that the query's first column names, each in a commit of its own.
 */
int for_each_cluster(struct store *store, const char *query, struct sql_values values,
                     void (*change)(struct commit *, struct cluster_row *, void *), void *context,
                     struct error *err);
