/* The requests of one HTTP/2 connection, and their frames. It moves no bytes, and calls no transfer's `done`. */
#pragma once

#include "net/transfer.h"
#include <nghttp2/nghttp2.h>

typedef struct H2Stream {
    Arena arena;
    HttpTransfer *transfer;
    struct H2Connection *connection;
    nghttp2_nv *fields;
    size_t field_count;
    const char *upload; /* what is left of the body */
    size_t upload_size;
    int32_t id;  /* 0 until it is sent */
    bool ended;  /* the transfer can be finished, with its `refusal` */
    bool closed; /* nghttp2 has forgotten it */
    struct H2Stream *prev, *next;
} H2Stream;

typedef struct H2Streams {
    nghttp2_session *session;
    H2Stream *all;
    unsigned count;
    unsigned awaited; /* those whose reply is not handed over as it arrives */
    unsigned limit;   /* on `count`; 0 until the server has stated it */
} H2Streams;

int h2_streams_open(H2Streams *streams, Error *err);
/* Remove every stream first. */
void h2_streams_close(H2Streams *streams);

/* Copies the request. It waits for h2_streams_output. */
H2Stream *h2_streams_add(H2Streams *streams, HttpTransfer *transfer, const HttpRequest *request);
/* Frees it, and tells the server if that still works on it. */
void h2_streams_remove(H2Streams *streams, H2Stream *stream);
/* False once the server has asked for no more, or the ids are used up. */
bool h2_streams_welcome(const H2Streams *streams);
/* Ends a stream that has not ended yet. */
void h2_stream_fail(H2Stream *stream, int result, const char *why);

/* Both fail with -ECONNRESET when the connection is of no more use. */
int h2_streams_input(H2Streams *streams, const void *bytes, size_t size, Error *err);
/* Appends what is to be sent now. The requests in it count as sent from here on. */
int h2_streams_output(H2Streams *streams, Buf *out, Error *err);
