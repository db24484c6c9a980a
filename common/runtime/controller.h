/* A controller is a table: a name, the watches that wake it, and a reconcile function.
 * Its keys are a namespace and a name. A key belongs to its namespace's shard, and runs only while that shard is
 * granted and its caches are filled. Each new epoch fires the triggers for every cached object. */
#pragma once

#include "runtime/grants.h"
#include "runtime/view.h"

typedef struct Runtime Runtime;
typedef struct Controller Controller;
typedef struct Pass Pass;

/* One change in a cache. `before` is NULL for a new object and `after` for one that is gone. A new UID under an old
 * name is a delete and then an add. */
typedef struct Change {
    Controller *controller;
    View *view;
    void *context; /* the controller's */
    const Entry *before, *after;
    const Entry *entry; /* `after`, or else `before` */
} Change;

/* Runs on the I/O thread after the cache has changed. It may read caches and wake keys, and must not block. */
typedef void ChangeFn(const Change *change);

typedef struct Trigger {
    const WatchSpec *watch; /* NULL ends a table */
    ChangeFn *handler;      /* NULL only caches */
    /* Instead of a handler: wake the controlling owner of this kind, before and after the change. */
    const Kind *owner;
    const WatchSpec *through; /* optional: owners in between, as a StatefulSet is for a pod and its cluster */
} Trigger;

/* The handler that wakes the changed object's own key. */
ChangeFn wake_self;

typedef struct ControllerSpec {
    const char *name;
    const Trigger *triggers;
    /* Observes and plans; see pass.h. A failure drops the planned actions and is retried with back-off. */
    int (*reconcile)(Pass *pass, Error *err);
    /* Optional: runs like a handler when a shard becomes ready, to wake keys that no object stands for. */
    void (*started)(Controller *controller, View *view);
    /* Optional: runs on the I/O thread when shards are given up, to forget what was kept or published for them. */
    void (*stopped)(void *context, ShardSet shards);
    void *context;
    bool keys_are_namespaces; /* a key has only a name, and belongs to the shard of the namespace of that name */
    uint64_t max_backoff;     /* 0 is 1000 seconds */
    uint64_t resync;          /* how often all triggers fire again; 0 is 10 hours */
} ControllerSpec;

void *controller_context(const Controller *controller);

/* Any thread. `namespace` may be NULL. A key of a shard that is not ready is dropped.
 * A key has one due time, so an earlier pass also answers a later wake. */
void controller_wake(Controller *controller, const char *namespace, const char *name);
void controller_wake_after(Controller *controller, const char *namespace, const char *name, uint64_t delay);
