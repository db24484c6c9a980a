/* Drives a libcurl multi handle from a Loop, and knows its connections, so that a dead one can be broken: libcurl
 * itself would go on reusing it. Private to the HTTP client, and for the loop's thread only. */
#pragma once

#include "net/loop.h"
#include <curl/curl.h>

typedef struct Sockets {
    Loop *loop;
    CURLM *multi;
    Timer *timer;
    Timer *gather_timer;
    bool gathering;
    unsigned awaited; /* the transfers that are not streams; the caller counts them */
    struct Socket *all;
    uint64_t last_heard;
    LoopFn *stepped; /* called each time libcurl has run */
    void *context;
} Sockets;

void sockets_open(Sockets *sockets, Loop *loop, LoopFn *stepped, void *context);
void sockets_close(Sockets *sockets);
/* Adds a transfer to the multi handle. */
void sockets_add(Sockets *sockets, CURL *handle);
/* Breaks the connection from `local_port` (0: every connection) if nothing has arrived on it after `since`. */
void sockets_break_silent(Sockets *sockets, int local_port, uint64_t since);
