/* HTTP on libmicrohttpd, with a thread for each connection, so that a handler may block. The
 * functions here are for the one thread that owns the server, unless they say otherwise. */
#pragma once

#include "api/http/listener.h"
#include "api/http/request.h"
#include "api/http/tls.h"

/* Called on the connection's thread. */
struct http_handler {
    void *context;
    /* The headers have arrived. Leaving the reply's status at 200 accepts the request. */
    void (*begin)(void *context, struct request *request);
    /* The body has arrived, or is not wanted: fill the reply. */
    void (*answer)(struct request *request);
    /* Follows every `begin`, however the request ended. */
    void (*end)(struct request *request);
};

struct http_server;

/* Borrows the listener. `client_timeout` is in seconds. */
struct http_server *http_server_new(const struct listener *listener, struct http_handler handler,
                                    int64_t max_connections, int64_t client_timeout);
/* Starts accepting connections, with TLS unless that is NULL. Call it again to change the
 * certificate for new connections. */
int http_server_serve(struct http_server *server, const struct tls_pair *tls, struct error *err);
void http_server_tend(struct http_server *server);
/* Any thread. */
int64_t http_server_connections(struct http_server *server);
/* Closes every connection and waits for the handlers to return. */
void http_server_free(struct http_server *server);
