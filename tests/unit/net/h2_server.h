/* An HTTP/2 server that misbehaves on request, which no real one does at will. A request's path says how:
 *   /hang     never answers            /refuse   REFUSED_STREAM
 *   /reset    breaks off in the body   /short    a body below its Content-Length
 *   /drop     closes the connection    /leave    GOAWAY that disowns this request
 *   /last     GOAWAY, then answers     /early    answers before the request's body has come
 * Any other gets "<method> <authority> <path> <bytes of headers> <bytes of body>", and the header X-Answer,
 * which ends in a space. */
#pragma once

#include "support/certificate.h"
#include <stdatomic.h>

typedef struct H2Server {
    Certificate certificate;
    const char *url;
    atomic_int connections, requests, cancelled;
} H2Server;

/* A test may start one. */
H2Server *h2_server_start(unsigned stream_limit);
