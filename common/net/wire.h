/* A TLS connection that offers HTTP/2. libcurl makes it, with the route's trust and proxy, and then only carries
 * bytes. Private to the HTTP client, and for the loop's thread only. */
#pragma once

#include "net/easy.h"
#include "net/sockets.h"

typedef struct Wire {
    bool open, speaks_h2;
    bool readable; /* until a read has found nothing */
    uint64_t last_heard;
    int result; /* negative once it has failed */
    Error error;

    Sockets *sockets;
    Easy easy;
    Completion completion;
    sd_event_source *source;
    Timer *rest_timer;
    uint32_t events;
    LoopFn *stir;
    void *context;
} Wire;

/* Connects to the request's server, and calls `stir` whenever the wire opens, fails, or can be read or written.
 * -ENOTSUP means that only libcurl's own transfers can take this route. Close the wire after a failure too. */
int wire_dial(Wire *wire, Sockets *sockets, const HttpRequest *request, LoopFn *stir, void *context, Error *err);
void wire_close(Wire *wire);

/* Both return how many bytes they moved: 0 if they would block, or have set `result`. A write that would block must be
 * repeated with the same bytes. */
size_t wire_read(Wire *wire, void *bytes, size_t size);
size_t wire_write(Wire *wire, const void *bytes, size_t size);
/* Ignores arriving bytes until `deadline`. */
void wire_rest(Wire *wire, uint64_t deadline);
