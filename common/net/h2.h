/* HTTP/2 connections to one server, on nghttp2. libcurl's own transfers cost several times the CPU and memory: each has
 * its buffers and is built as HTTP/1 text first, and every read visits them all.
 * Private to the HTTP client, and for the loop's thread only. */
#pragma once

#include "net/transfer.h"

typedef struct H2Pool {
    Sockets *sockets;
    struct H2Connection *connections;
    unsigned stream_limit; /* as the server last stated it */
    bool unusable;         /* the server or the route does not allow it */
} H2Pool;

/* Fails with -ENOTSUP if libcurl has to carry the transfer. */
int h2_add(H2Pool *pool, HttpTransfer *transfer, const HttpRequest *request, Error *err);
void h2_remove(HttpTransfer *transfer);
/* Breaks the transfer's connection if nothing has arrived on it after `since`. */
void h2_break_silent(const HttpTransfer *transfer, uint64_t since);
void h2_break_all(H2Pool *pool);
/* Remove every transfer first. */
void h2_close(H2Pool *pool);
