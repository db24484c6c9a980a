/* The record of HTTP requests that the proxy and the mock keep. */
#pragma once

#include "base/vec.h"

typedef struct Exchange {
    const char *method;
    const char *path, *query; /* as sent; the query has no "?", and may be "" */
    const char *headers;      /* "Name: value" lines */
    const char *body;         /* followed by a NUL */
    size_t body_size;
    int status;    /* what the sender was told; 0 until then */
    uint64_t time; /* of arrival, on clock_now() */
} Exchange;

typedef VEC(Exchange) Exchanges; /* in order of arrival */

/* NULL if absent. */
const char *exchange_header(const Exchange *exchange, const char *name);

/* A NULL pattern matches all. `path` is a shell pattern in which * also matches a slash.
 * Besides HTTP's own, `method` may be "WATCH", which "GET" does not match, or "WRITE": any write but to a Lease. */
bool exchange_matches(const Exchange *exchange, const char *method, const char *path);

/* A line for each, for a failure's message. */
const char *exchanges_describe(Exchanges exchanges) ALLOCATES;
