/* Several servers on one database. With SQLite there is one, which owns every cluster.
 *
 * Each cluster is leased to one replica, which watches and sweeps it and alone tells its observer
 * about it. Any replica may take its pushes and answer for it. Any thread. */
#pragma once

#include "store/store.h"

/* These run on the store's threads, until store_stop. They may block. */
struct replica_hooks {
    void *context;
    /* The clusters that this replica now holds. Batches under any other lease are refused. */
    void (*assign)(void *context, const struct cluster_lease *leases, size_t count);
    /* Tries a sync that some replica was asked for. */
    int (*sync)(void *context, const char *cluster, const char *resource_version, int64_t deadline,
                struct error *err);
};

bool store_is_shared(const struct store *store);

/* Makes this server a replica. It gets its share once store_set_watched has said what it can watch,
 * and hands it on at store_stop. For a shared store only; call it once. */
int store_join(struct store *store, const struct replica_hooks *hooks, struct error *err);

/* Whether this replica does the work that only one should, such as sending notifications. */
bool store_is_leader(struct store *store);

/* Has every replica try a sync, and returns when one has done it. `resource_version` may be NULL.
 * `deadline` is a time of monotonic_millis(). For a shared store only. */
int store_relay_sync(struct store *store, const char *cluster, const char *resource_version,
                     int64_t deadline, struct error *err);
