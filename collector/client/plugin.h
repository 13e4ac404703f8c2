/* Runs a kubeconfig's exec plugin: without a terminal, under a time limit, a few at a time. The
 * loop only looks in on the process now and then, so it never waits for one. Loop thread only. */
#pragma once

#include "collector/client/failure.h"
#include "collector/client/loop.h"

/* Owns its strings, none of which is NULL. */
struct credential {
    struct arena arena;
    const char *token;
    const char *certificate;
    const char *key;
    int64_t expires; /* Unix milliseconds; 0 for never */
};

struct plugin_run;

/* Calls `done` later, unless cancelled: with a credential to take over, or else a failure. The run
 * is then gone. Borrows `exec`. */
struct plugin_run *plugin_start(struct loop *loop, const struct exec_plugin *exec,
                                void (*done)(void *context, struct credential *credential,
                                             const struct failure *failure),
                                void *context);
/* Kills the process. Accepts NULL. */
void plugin_cancel(struct plugin_run *run);
