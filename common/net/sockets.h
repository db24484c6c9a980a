/* Drives a libcurl multi handle from a Loop, and knows its connections, so that a dead one can be broken: libcurl
 * itself would go on reusing it. Private to the HTTP client, and for the loop's thread only. */
#pragma once

#include "net/loop.h"
#include <curl/curl.h>

typedef struct Sockets {
    Loop *loop;
    CURLM *multi;
    Timer *timer;
    struct Socket *all;
    uint64_t last_heard;
} Sockets;

typedef struct Completion {
    void (*fn)(void *context, CURLcode code);
    void *context;
} Completion;

void sockets_open(Sockets *sockets, Loop *loop);
void sockets_close(Sockets *sockets);
/* Adds a transfer to the multi handle. `completion` must last as long. */
void sockets_add(Sockets *sockets, CURL *handle, const Completion *completion);
/* Breaks the connection from `local_port` (0: every connection) if nothing has arrived on it after `since`. */
void sockets_break_silent(Sockets *sockets, int local_port, uint64_t since);
