/* One request and its reply, whether libcurl carries it or one of our own HTTP/2 connections. Private to the HTTP
 * client, and for the loop's thread only. */
#pragma once

#include "net/easy.h"
#include "net/sockets.h"

struct HttpTransfer {
    Http *http;
    HttpHandler handler;
    bool writes, sent;
    uint64_t started, deadline;
    Timer *timer; /* libcurl's own time-out does not run while a transfer waits for a connection */
    size_t reply_limit;
    int status;
    Buf headers, body;
    int refusal; /* why we ended it */
    Error error;
    struct H2Stream *stream; /* if it is NULL, libcurl has the transfer: */
    Easy easy;
    Completion completion;
    int local_port;
    HttpTransfer *prev, *next;
};

/* These three return false once `refusal` is set. */

/* The last moment before bytes leave. */
bool transfer_may_send(HttpTransfer *transfer);
bool transfer_take_headers(HttpTransfer *transfer, const char *bytes, size_t size);
bool transfer_take_body(HttpTransfer *transfer, const char *bytes, size_t size);

/* Calls the handler and frees the transfer. A negative `result` goes with `error`. */
void transfer_finish(HttpTransfer *transfer, int result);
