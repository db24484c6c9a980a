/* /healthz, /readyz and /metrics. */
#pragma once

#include "base/buf.h"
#include "base/error.h"

typedef struct Probes Probes;

/* All are called on a thread of the server, with a scratch arena. A check that fails answers 500 with `why`; one that
 * passes answers "ok", and adds `why` for ?verbose. */
typedef struct ProbeHandler {
    bool (*live)(void *context, Buf *why);
    bool (*ready)(void *context, Buf *why);
    void (*metrics)(void *context, Buf *out);
    void *context;
} ProbeHandler;

/* Listens on "host:port" or ":port", and logs "serving health and metrics on <host>:<port>". */
int probes_start(const char *address, const ProbeHandler *handler, Probes **out, Error *err);
void probes_stop(Probes *probes); /* accepts NULL */
