/* Keeps one cache in step with the server, for the shards that this replica holds. Private to the runtime.
 * Its functions are for the I/O thread; its atomic fields and its cache may be read from any. */
#pragma once

#include "kube/selector.h"
#include "kube/watch.h"
#include "runtime/cache.h"
#include "runtime/grants.h"

typedef struct Informer Informer;

typedef struct InformerHandler {
    /* A change worth a trigger. The cache already shows it. */
    void (*changed)(void *context, const Informer *informer, const Entry *before, const Entry *after);
    /* The cache has reached a later version. */
    void (*advanced)(void *context);
    /* A list has filled the cache for shards that it did not cover before. */
    void (*synced)(void *context, const Informer *informer);
    /* The server does not know the kind. */
    void (*not_served)(void *context);
    void *context;
} InformerHandler;

struct Informer {
    const WatchSpec *spec;
    size_t number; /* its place in the runtime's list */
    WatchTarget target;
    Selector selector;
    unsigned shards; /* 1 if every replica keeps all of it */
    Cache *cache;
    InformerHandler handler;

    atomic_bool wanted; /* false for a lazy watch that nobody has asked for */
    _Atomic ShardSet synced;
    _Atomic uint64_t version;     /* every change up to this resourceVersion is in the cache */
    _Atomic uint64_t advanced_at; /* when it last rose */
    _Atomic uint64_t lists_begun; /* numbers the lists */
    _Atomic uint64_t list_done;   /* the number of the last whole one */

    Watch *watch;
    ShardSet covered;
    Error problem; /* the last failure; empty while it works */
};

/* In the current arena, which must last. `namespace` is that of --namespace. */
int informer_new(const WatchSpec *spec, const char *namespace, unsigned shards, uint64_t watch_timeout, Informer **out,
                 Error *err);
/* Lists afresh if `shards` has one that is new. */
void informer_cover(Informer *informer, Kube *kube, ShardSet shards);
/* Forgets these shards' objects, and stops once it covers none. */
void informer_uncover(Informer *informer, ShardSet shards);

/* Any thread. Whether the server would show this object to the watch, as far as its text tells. */
bool informer_selects(const Informer *informer, JsonText object);
/* A resourceVersion as a number; 0 if it is none. */
uint64_t version_number(const char *version);
