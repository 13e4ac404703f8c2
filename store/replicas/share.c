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

void share_evenly(struct claim *claims, size_t count, int replicas)
{
    int all_loads[2][REPLICA_LIMIT] = { { 0 } };
    for (struct claim *claim = claims; claim < claims + count; claim++) {
        if (can_hold(claim, claim->holder))
            all_loads[claim->watchers != 0][claim->holder]++;
        else
            claim->holder = NO_REPLICA;
    }
    /* Those without a holder go first. Then each move narrows a difference, so the moves end. */
    bool moved = true;
    for (bool placed = false; moved || !placed; placed = true) {
        moved = !placed;
        for (struct claim *claim = claims; claim < claims + count; claim++) {
            int *loads = all_loads[claim->watchers != 0];
            int least = least_loaded(claim, loads, replicas);
            bool held = claim->holder != NO_REPLICA;
            if (least == NO_REPLICA ||
                (held && (!placed || loads[claim->holder] - loads[least] < 2)))
                continue;
            if (held)
                loads[claim->holder]--;
            loads[least]++;
            claim->holder = least;
            moved = true;
        }
    }
}
