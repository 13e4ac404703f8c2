/* Gathers what one cluster reports into batches, and offers them to the sink in order at the end of
 * each turn of the loop. While the sink refuses, the cluster's link is held, so that what waits
 * here is about one read's worth. Loop thread only. */
#pragma once

#include "collector/client/link.h"
#include "collector/ticket.h"
#include "core/batch.h"

/* Set the first four and leave the rest zero. It must not move once used. */
struct outbox {
    struct sink sink;
    struct link *link;
    const char *cluster;
    int64_t lease;

    struct batch *open;
    const struct watch_position *position; /* is copied into the open batch as that is sealed */
    struct batch *first, *last;            /* sealed */
    struct timer timer;
};

/* The batch to add to. Unless `may_seal`, it is the one that was last given, if still open. */
struct batch *outbox_batch(struct outbox *outbox, bool may_seal);
/* `position` must at all times cover only what has been added, and outlive the next flush. */
void outbox_add_position(struct outbox *outbox, const struct watch_position *position);
void outbox_add_gap(struct outbox *outbox, const struct gap_change *change);
void outbox_add_status(struct outbox *outbox, const struct cluster_status *status);
/* Settles one outcome that the ticket expects, once all that was added is committed. */
void outbox_add_ticket(struct outbox *outbox, struct ticket *ticket);

void outbox_flush(struct outbox *outbox);
/* Drops what the sink has not taken. */
void outbox_close(struct outbox *outbox);
