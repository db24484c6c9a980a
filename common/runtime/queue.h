/* Work queue: the keys that need a reconcile.
 * It holds keys, not events, so a burst of changes costs one pass. No two workers ever hold the same key, and a key
 * added during its own pass runs again afterwards, so no change is lost.
 * A key has one due time: of two adds the earlier wins, and the pass that follows answers both.
 * It takes no lock and reads no clock, so its owner supplies both. */
#pragma once

#include "runtime/grants.h"

typedef struct Queue Queue;

/* A key that a worker holds. Valid until queue_done. */
typedef struct Job {
    const char *key;
    unsigned shard;
    unsigned failures; /* in a row, before this pass */
    uint64_t due;
} Job;

typedef struct JobResult {
    unsigned failures;
    uint64_t again;      /* when to run it next, or NEVER */
    uint64_t not_before; /* no add runs it sooner */
} JobResult;

typedef struct QueueStats {
    size_t ready;   /* due now */
    size_t pending; /* due within a second, or running */
    size_t running;
    uint64_t longest, total; /* how long the running ones have run */
} QueueStats;

Queue *queue_new(void);
void queue_free(Queue *queue);

/* Makes `key` due at `due`. Copies `key`. Returns whether that made it due sooner. */
bool queue_add(Queue *queue, const char *key, unsigned shard, uint64_t due);
/* The key that has been due longest, or NULL. */
const Job *queue_take(Queue *queue, uint64_t now);
/* When queue_take should be called next, or NEVER. */
uint64_t queue_next(const Queue *queue);
void queue_done(Queue *queue, const Job *job, JobResult result);
/* Forgets these shards' keys. A running one is forgotten when it is done, unless it is added again. */
void queue_drop(Queue *queue, ShardSet shards);
QueueStats queue_stats(const Queue *queue, uint64_t now);
