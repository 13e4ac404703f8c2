/* Keeps other sites' pages from using a browser's standing with this server. Programs send neither
 * Origin nor Sec-Fetch-Site, and pass. `external_url` may be NULL. Errors are ERROR_FORBIDDEN. Both
 * run on the request's thread. */
#pragma once

#include "api/http/request.h"

/* Against DNS rebinding: the Host must be loopback, or that of the external URL. */
int origin_check_host(struct request *request, const char *external_url, struct error *err);
/* The request must come from our own page, or be a person following a link. */
int origin_check_site(struct request *request, const char *external_url, struct error *err);
