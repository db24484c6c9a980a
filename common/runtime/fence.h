/* The daemon's own copy of its grants, which every write is checked against as it is sent. Any thread may call it.
 * A term is one unbroken hold of a shard. A write belongs to the term in which its pass began, so a pass that slept
 * through a change of leader cannot write under a later grant. */
#pragma once

#include "net/caller.h"
#include "runtime/grants.h"

typedef struct Fence {
    pthread_mutex_t lock;
    struct FencedShard {
        Grant grant;
        uint64_t term;   /* 0 while not held */
        unsigned acting; /* passes that are running actions */
    } shards[SHARD_LIMIT];
    uint64_t terms;
} Fence;

typedef struct FenceChange {
    ShardSet held;
    ShardSet lost, gained;  /* a new epoch is both */
    uint64_t next_deadline; /* when to update again */
} FenceChange;

/* While not `open`, no shard is held, whatever the grants say. */
FenceChange fence_update(Fence *fence, const Grants *grants, bool open, uint64_t now);

/* The guard of the shard's current term. It refuses everything if the shard is not held. */
WriteGuard fence_guard(Fence *fence, unsigned shard);
/* Brackets a pass's actions. */
void fence_enter(Fence *fence, unsigned shard);
void fence_leave(Fence *fence, unsigned shard);
/* The shards that are held, or on which an action may still be writing. */
ShardSet fence_busy(Fence *fence, uint64_t now);
