/* Watching Events. The store tells which series changed, and the watch looks for the Events in them
 * that its client has not seen. A watch belongs to its call. */
#pragma once

#include "api/k8s/selection.h"

/* Fills the call's reply. */
int k8s_watch(const struct selection *selection, struct error *err);
