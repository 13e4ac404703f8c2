/* The store's parts, for the files under store/. Each part guards itself. */
#pragma once

#include <pthread.h>

#include "store/backend.h"
#include "store/queue.h"
#include "store/read/pool.h"
#include "store/ring.h"
#include "store/store.h"
#include "store/write/sweep.h"

struct store {
    /* Fixed once open. */
    const struct backend *backend;
    char *location;
    struct store_options options; /* but for its limits and location */

    struct queue queue;
    struct ring ring;
    struct pool readers;

    struct replica *_Atomic replica; /* NULL until store_join */

    pthread_t writer;
    struct sql *db; /* the writer's, as is the next */
    struct eviction eviction;
    atomic_bool stopping;
    atomic_bool writer_cancelled;

    pthread_mutex_t lock; /* for what follows */
    struct store_limits limits;
    struct store_health health;
};

int64_t store_now(const struct store *store);
struct store_limits store_limits(struct store *store);
