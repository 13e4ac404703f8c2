/* What time does to the history: silence, finishing, expiry, eviction and forgetting. Writer thread
 * only. */
#pragma once

#include "store/internal.h"

/* Does a bounded share of what is due. Returns 1 if more is, 0 if not, or -1. */
int sweep(struct store *store, struct error *err);
