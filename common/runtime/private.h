/* The state that the runtime's own files share. No daemon includes this. */
#pragma once

#include "runtime/daemon.h"
#include "runtime/expect.h"
#include "runtime/fence.h"
#include "runtime/leadership.h"
#include "runtime/pass.h"
#include "runtime/pool.h"

typedef struct GateState GateState;

struct Runtime {
    /* Fixed once the threads start. */
    const DaemonSpec *spec;
    CommonOptions options;
    CommandLine command_line;
    const char *original; /* --original-deployment */
    const char *idle;     /* why the daemon is not configured */
    bool stands_alone;
    KubeConfig config;
    VEC(Controller *) controllers;
    VEC(Informer *) informers;
    VEC(GateState *) gates;
    Controller *crd_installer; /* NULL if there is nothing to install */
    Loop *loop;
    Kube *kube;
    Http *http;
    Recorder *recorder;

    /* For any thread. */
    Fence fence;
    _Atomic ShardSet ready; /* held, and with filled caches */
    atomic_uint crd_polls;

    /* For the I/O thread. */
    Leadership *leadership;
    Timer *review_timer;
    Grants grants;
    Standing standing; /* as last reported */
    ShardSet held;
    uint64_t waiting_since; /* when the shards that are not ready yet were gained */
    bool complained;        /* about that wait */
    ShardSet crd_requested; /* the shard under which the CRDs are being checked */
    bool crds_current;
    Error crd_problem;
    bool stuck, stopping;
    char *announced; /* the state as last logged */
    pthread_mutex_t drain_lock;
    pthread_cond_t drain_signal;
    bool drained;
};

struct Controller {
    ControllerSpec spec;
    Runtime *runtime;
    Pool *pool;
    Expectations expectations;
    uint64_t resync_at;
};

struct View {
    Runtime *runtime;
    Arena arena;
    StoredList held;
    /* The rest is set for a pass only. */
    bool in_pass;
    unsigned shard;
    Expectation *expected;
    uint64_t bypassed; /* the informers, by number, to read from the server */
    int failure;       /* of such a read */
    Error error;
};

enum { INFORMER_LIMIT = 64 };

typedef struct PassState {
    Pass pass;
    View view;
    Arena arena;
    const Controller *controller;
    const char *title; /* the controller and the key, for logs */
    WriteGuard guard;
    VEC(Action) actions;
    VEC(Kube *) clients;
    bool acting, stopped, gave_up;
    int failure; /* the first */
    Error error;
    uint64_t requeue; /* a delay, or NEVER */
} PassState;

/* view.c */
void view_release(View *view);

/* controller.c */
Informer *runtime_informer(const Runtime *runtime, const WatchSpec *spec);
/* Fires a change's triggers; with `only`, just that controller's. */
void triggers_fire(Runtime *runtime, Controller *only, const Informer *informer, const Entry *before,
                   const Entry *after);
/* Fires the triggers of every cached object that concerns these shards. */
void triggers_replay(Runtime *runtime, Controller *only, ShardSet shards);
void controller_enqueue(void *controller, const char *key, unsigned shard);

/* pass.c: `context` is the Controller */
JobResult pass_run(void *context, const Job *job);

/* actions.c */
void actions_run(PassState *state);

/* gates.c: for the I/O thread */
int flag_original(const char *text, void *field, Error *err);
void gates_add_original(Runtime *runtime);
void gates_start(Runtime *runtime);
void gates_stop(Runtime *runtime);
void gates_retry(Runtime *runtime);
/* Reads them all again; until then they are not fresh. */
void gates_refresh(Runtime *runtime);
bool gates_fresh(const Runtime *runtime);
/* Why the daemon must stand by, or NULL. `unread` says that it only does not know yet. */
const char *gates_objection(const Runtime *runtime, bool *unread);

/* install.c */
int installer_register(Runtime *runtime, Error *err);
/* For the I/O thread. Whether the CRDs are in place; if not, has them checked. */
bool installer_done(Runtime *runtime);

/* review.c: for the I/O thread. Here and below, `context` is the Runtime. */
void review_start(void *context);
/* Has the runtime look at its state again. `review_soon` may be called inside any callback. */
void review_soon(void *context);
void review_grants(void *context, const Grants *grants);
void review_stop(void *context);

/* health.c */
/* For the I/O thread. Appends one line on what the daemon is doing, and returns whether it is ready. */
bool health_describe(void *context, Buf *why);
/* For any thread. Brings the gauges up to date. */
void health_collect(void *context);
