/* Lets only a few do a costly thing at a time, first come first served. A turn lapses after a
 * while, so that those that hang do not hold up the rest. Loop thread only. */
#pragma once

#include "collector/client/loop.h"

/* All zeros is a turn that was not asked for. It must not move once it was. */
struct turn {
    struct loop *loop; /* NULL unless it is waiting or held */
    enum turn_kind kind;
    void (*begin)(void *context);
    void *context;
    bool held;
    struct timer timer;
    struct turn *next;
};

/* Calls `begin` from a timer, once it is this one's turn. */
void turn_ask(struct turn *turn, struct loop *loop, enum turn_kind kind,
              void (*begin)(void *context), void *context);
/* Gives the turn back or stops waiting; else does nothing. */
void turn_end(struct turn *turn);
