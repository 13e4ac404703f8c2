/* Sends a request's reply through libmicrohttpd: whole, or in pieces as the client takes them, and
 * gzipped on request. A sender belongs to the connection's thread. */
#pragma once

#include <zlib.h>

#include "api/http/request.h"

/* Set the first two members and leave the rest zero. */
struct sender {
    struct request *request;
    unsigned client_timeout; /* seconds */
    bool compresses;
    z_stream deflater;
    struct buffer pending; /* ready for the wire */
    size_t sent;           /* of `pending` */
    enum production state;
};

/* False when the connection must be closed. */
bool sender_queue(struct sender *sender);
void sender_free(struct sender *sender);

/* Time that we spend waiting or working must not count as the client's silence. */
void sender_pause_timeout(const struct sender *sender);
void sender_resume_timeout(const struct sender *sender);
