/* The loaded access rules, as load.c hands them to identify.c. They never change once loaded; the
 * arena owns their strings. */
#pragma once

#include <openssl/sha.h>
#include <stdatomic.h>

#include "api/access/access.h"

/* A token, or a group behind the proxy. */
struct grant {
    const char *name;
    enum role role;
    struct scope scope;
    unsigned char digest[SHA256_DIGEST_LENGTH]; /* of a token, which is not kept */
};

struct access {
    atomic_int references;
    struct arena arena;
    struct grant *tokens;
    size_t token_count;

    struct network *trusted; /* none without a proxy */
    size_t trusted_count;
    const char *user_header;
    const char *groups_header;
    struct grant *groups;
    size_t group_count;
};
