/* The worker threads of one queue. Any thread may call it.
 * Threads start when there is work and end when they have idled. One that waits on another server (see net/caller.h)
 * does not count against `workers`, up to POOL_THREAD_LIMIT threads in all, so hung servers starve nobody. */
#pragma once

#include "runtime/queue.h"

enum { POOL_THREAD_LIMIT = 256 };

typedef struct Pool Pool;
typedef JobResult PoolFn(void *context, const Job *job);

Pool *pool_new(const char *name, unsigned workers, PoolFn *run, void *context);
/* Takes no more keys, and waits for the running ones until `deadline`. Returns whether all threads ended. */
bool pool_stop(Pool *pool, uint64_t deadline);
/* Only after pool_stop has returned true. */
void pool_free(Pool *pool);
/* Whether idle workers have ended since the last call, and left one at most: a burst is over. */
bool pool_has_calmed(Pool *pool);

/* As the queue's functions of the same names. */
bool pool_add(Pool *pool, const char *key, unsigned shard, uint64_t due);
void pool_drop(Pool *pool, ShardSet shards);
QueueStats pool_stats(Pool *pool);
