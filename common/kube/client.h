/* The client of one API server: credentials, the rate limit, retries and the check for dead connections.
 * Every request runs on the client's Loop. It is tried again only where that is safe: after a 401, after a reply with
 * Retry-After, and for a read whose connection broke. */
#pragma once

#include "kube/config.h"
#include "kube/request.h"

typedef struct Kube Kube;
typedef struct KubeCall KubeCall;

typedef struct KubeOptions {
    const char *program; /* the User-Agent, and the default field manager */
    double qps;          /* 0 is no limit; watches are never limited */
    int burst;
    uint64_t idle_probe; /* with a stream open and this much silence, ask for /version; 0 is 30 seconds */
    bool foreign;        /* another cluster: waiting on it frees the worker's place, and metrics leave out its host */
} KubeOptions;

/* Any thread may make and free a client. It copies its arguments. Freeing cancels its calls, with no callback. */
int kube_new(Loop *loop, const KubeConfig *config, const KubeOptions *options, Kube **out, Error *err);
void kube_free(Kube *kube);
void kube_release(Kube **kube); /* for AUTO */
Loop *kube_loop(const Kube *kube);
/* Whether one more request would only wait in line. Any thread may ask. */
bool kube_is_full(const Kube *kube);

/* Blocking calls, for any thread but the loop's. Results are in the current arena, and may be NULL if unwanted.
 * A write needs the caller's grant (see net/caller.h). request.h lists the error codes. */
int kube_call(Kube *kube, const KubeRequest *request, KubeReply *reply, Error *err);
/* The same, with the reply parsed. */
int kube_fetch(Kube *kube, const KubeRequest *request, cJSON **object, Error *err);
int kube_get(Kube *kube, const Kind *kind, const char *namespace, const char *name, cJSON **object, Error *err);
/* All pages of a list, as one array. */
int kube_list(Kube *kube, const KubeRequest *request, cJSON **items, Error *err);
/* The same, with one page in memory at a time. A negative result of `visit` ends it. */
int kube_list_each(Kube *kube, const KubeRequest *request, int (*visit)(void *context, JsonText item, Error *err),
                   void *context, Error *err);

/* Several requests in flight from one thread. {.kube = kube} is an empty batch; collect all that you send. */
typedef struct KubeBatch {
    Kube *kube;
    size_t in_flight;
    struct KubeMailbox *mailbox; /* private */
} KubeBatch;

void kube_batch_send(KubeBatch *batch, const KubeRequest *request, void *tag);
/* Waits for any one request, and returns as kube_call does. */
int kube_batch_collect(KubeBatch *batch, void **tag, KubeReply *reply, Error *err);

/* How a write through the blocking calls ended. `request` has its verb, kind, names and UID. */
typedef void KubeWriteFn(void *context, const Kube *kube, const KubeRequest *request, int result,
                         const KubeReply *reply);
/* Reports the calling thread's writes to `fn`, until it is called with NULL. */
void kube_report_writes(KubeWriteFn *fn, void *context);

/* The rest is for the loop's thread only. */

typedef struct KubeHandler {
    /* Optional: takes a successful reply's body as it arrives. Such a call is never tried again once bytes came.
     * A negative result ends the call with it. It must not start or cancel a call. */
    int (*data)(void *context, const char *bytes, size_t size, Error *err);
    /* Called once, and never from within kube_start. The call is gone by then. */
    void (*done)(void *context, int result, const KubeReply *reply, const Error *err);
    void *context;
    WriteGuard guard;
} KubeHandler;

KubeCall *kube_start(Kube *kube, const KubeRequest *request, const KubeHandler *handler);
/* Ends a call with no callback. Accepts NULL. */
void kube_cancel(KubeCall *call);
