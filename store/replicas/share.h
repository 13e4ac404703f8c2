/* Sharing clusters among replicas. Every replica works out the same shares from the same rows.
 * No shared state. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { REPLICA_LIMIT = 64, NO_REPLICA = -1 };

struct claim {
    uint64_t watchers; /* a bit for each replica configured to watch it; none: any may hold it */
    int holder;        /* a replica's index, or NO_REPLICA */
};

/* Gives each cluster a holder that can watch it, evenly, and moves as few as that allows. Watched
 * clusters are evened out apart from the others, which cost little. */
void share_evenly(struct claim *claims, size_t count, int replicas);
