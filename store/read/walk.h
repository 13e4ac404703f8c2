/* Walking a plan's series or Events in order, by keyset: each step asks the indexes for the next
 * few ids, then loads only those. A walk borrows its plan, and belongs to the reading's thread. */
#pragma once

#include "store/read/cursor.h"
#include "store/read/plan.h"

struct walk {
    struct plan *plan;
    bool of_events;
    enum query_sort sort;
    bool ascending;
    bool started; /* `after` is set */
    struct place after;
};

/* Puts the next places, at most `limit`, in an array that the caller frees, and moves past them.
 * Fewer than `limit` means that there are no more. */
struct place *walk_next(struct walk *walk, size_t limit, size_t *count);

/* The letter by which its cursors are known. */
char walk_order(const struct walk *walk);
