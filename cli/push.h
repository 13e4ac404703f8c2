/* The way to a server's ingest route, for `agent` and `import --server`. It belongs to the uplink's
 * thread once that has started. */
#pragma once

#include "cli/client.h"
#include "collector/agent/uplink.h"

struct pusher {
    struct client *client;
    struct buffer path;
};

/* Fails with ERROR_INVALID unless --cluster is given and is a sound name. */
int push_check_cluster(const struct options *options, struct error *err);

/* Close it after a failure too. */
int pusher_open(struct pusher *pusher, const struct options *options, struct error *err);
void pusher_close(struct pusher *pusher);
/* An uplink's `post`; the context begins with a pusher. */
int pusher_post(void *context, struct push *push, struct error *err);
