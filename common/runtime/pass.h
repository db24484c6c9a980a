/* One reconcile of one key: observe through `view` and read-only calls, plan in a pure function, and add the plan's
 * actions. The runtime runs them after the reconcile returns, or logs them under --dry-run. Only actions may write:
 * a write from the reconcile itself is refused.
 * The pass's arena is current throughout, and lasts until its last action has run.
 * The runtime notes each write made through `kube`, and holds the key's next pass until the caches have shown it. */
#pragma once

#include "kube/client.h"
#include "kube/events.h"
#include "runtime/controller.h"

struct Pass {
    const char *namespace; /* NULL when the key has none */
    const char *name;
    unsigned shard;
    View *view;
    Kube *kube;
    Http *http; /* for other servers */
    Runtime *runtime;
    void *context;     /* the controller's */
    int64_t now;       /* Unix seconds, when the pass began */
    unsigned failures; /* how many passes of this key have failed in a row */
    bool dry_run;
};

/* Recorded on `object` once the action has run. The message is the action's description unless given; a failure
 * adds ", error: <error>". A NULL reason records nothing for that outcome. */
typedef struct ActionEvent {
    ObjectRef object;
    const char *success, *failure;
    const char *message;
} ActionEvent;

/* One step. Give it `run`, or `build`, or `request`. What it points to must be in the pass's arena, or an entry. */
typedef struct Action {
    const char *name;        /* a constant such as "create-pod": it labels a metric */
    const char *description; /* for logs, so no credential; a request describes itself if this is NULL */
    void *params;

    /* Any blocking work. It never sleeps or polls: it calls pass_requeue and returns ACTION_STOP. */
    int (*run)(Pass *pass, void *params, Error *err);
    /* One request to our API server, built as it is sent, in a scratch arena. ACTION_SKIP sends nothing.
     * Under --dry-run it is not called. */
    int (*build)(Pass *pass, void *params, KubeRequest *request, Error *err);
    /* One request that is ready now. */
    const KubeRequest *request;
    /* Optional, for a request: sees how it ended, in a scratch arena, and returns the action's result. */
    int (*finish)(Pass *pass, void *params, int result, const KubeReply *reply, Error *err);

    /* Neighbours with the same number, other than 0, are independent: all run even if one fails, and up to 32
     * requests are in flight at once. */
    unsigned batch;
    /* Runs even after an earlier action failed or stopped the pass, as the status write that reports it does. */
    bool always;
    ActionEvent event;
} Action;

/* Results of an action, besides 0 and an error. Neither records an Event. */
enum {
    ACTION_SKIP = 1, /* there was nothing to do; go on */
    ACTION_STOP = 2, /* no failure, but the later actions must wait for another pass */
};

/* Copies `action`. A running action may add more. A failure stops the pass, which is retried with back-off; a
 * conflict records no Event, and is logged only if it keeps coming. */
void pass_add(Pass *pass, Action action);
/* Adds one request, and returns its action for you to adjust before you add the next. */
Action *pass_write(Pass *pass, const char *name, KubeRequest request);
/* Adds a write of `status`, locked to the entry's version, unless it equals `current`. It runs `always`. */
void pass_write_status(Pass *pass, const Entry *object, const cJSON *current, const cJSON *status);
/* From a reconcile, adds an action that records an Event. From an action, records it now. */
void pass_event(Pass *pass, ObjectRef object, EventType type, const char *reason, const char *format, ...) PRINTF(5, 6);

/* For an `always` action: the first failure of this pass, or NULL. */
const Error *pass_failure(const Pass *pass);
int pass_failure_code(const Pass *pass); /* 0 if none */
/* Runs the key again within `delay`, also after a failure. The shortest delay wins. */
void pass_requeue(Pass *pass, uint64_t delay);
/* A failure of this pass will not heal by itself, so do not retry it until the key is woken. */
void pass_give_up(Pass *pass);
/* Wakes a key of any of this daemon's controllers. */
void pass_wake(Pass *pass, const char *controller, const char *namespace, const char *name);
/* The arena that lasts as long as the pass, for what `build` or `finish` must keep. */
Arena *pass_arena(Pass *pass);
/* A client of another cluster, under the same grant. It is freed when the pass ends. */
int pass_connect(Pass *pass, const KubeConfig *config, Kube **out, Error *err);
