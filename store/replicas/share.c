#include "store/replicas/share.h"

static bool can_hold(const struct claim *claim, int replica)
{
    return replica != NO_REPLICA && (!claim->watchers || claim->watchers >> replica & 1);
}

static int least_loaded(const struct claim *claim, const int *loads, int replicas)
{
    int least = NO_REPLICA;
    for (int replica = 0; replica < replicas; replica++)
        if (can_hold(claim, replica) && (least == NO_REPLICA || loads[replica] < loads[least]))
            least = replica;
    return least;
}

struct sharing {
    struct claim *claims;
    size_t count;
    int replicas;
    bool watched; /* which of the claims are being shared */
    int loads[REPLICA_LIMIT];
};

/* Places the claims that have no holder, and moves those of a holder with more than `kept`, if that
 * narrows a difference. Returns whether anything changed. */
static bool level(struct sharing *sharing, int kept)
{
    bool changed = false;
    int *loads = sharing->loads;
    for (struct claim *claim = sharing->claims; claim < sharing->claims + sharing->count; claim++) {
        bool held = claim->holder != NO_REPLICA;
        if ((claim->watchers != 0) != sharing->watched || (held && loads[claim->holder] <= kept))
            continue;
        int least = least_loaded(claim, loads, sharing->replicas);
        if (least == NO_REPLICA || (held && loads[claim->holder] - loads[least] < 2))
            continue;
        if (held)
            loads[claim->holder]--;
        loads[least]++;
        claim->holder = least;
        changed = true;
    }
    return changed;
}

static void share(struct sharing *sharing)
{
    int total = 0;
    for (struct claim *claim = sharing->claims; claim < sharing->claims + sharing->count; claim++) {
        if ((claim->watchers != 0) != sharing->watched)
            continue;
        total++;
        if (can_hold(claim, claim->holder))
            sharing->loads[claim->holder]++;
        else
            claim->holder = NO_REPLICA;
    }
    /* Place, then take from the fullest first, so that no replica gives what it must get back. */
    int fair = sharing->replicas ? total / sharing->replicas : 0;
    level(sharing, total);
    level(sharing, fair + 1);
    level(sharing, fair);
    /* Something is left only where not every replica can watch every cluster. */
    for (bool changed = true; changed;)
        changed = level(sharing, 0);
}

void share_evenly(struct claim *claims, size_t count, int replicas)
{
    share(&(struct sharing){ claims, count, replicas, .watched = true });
    share(&(struct sharing){ claims, count, replicas, .watched = false });
}
