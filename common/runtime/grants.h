/* What passes between an election and the daemon that it elects: grants one way, the daemon's standing the other.
 * Both are plain values, so they can be copied between threads and processes. */
#pragma once

#include "base/macros.h"

enum { SHARD_LIMIT = 64 };

typedef uint64_t ShardSet; /* bit i is shard i */

static inline ShardSet shard_bit(unsigned shard) {
    return UINT64_C(1) << shard;
}

/* The shard of a namespace; 0 for NULL or "". Replicas of different releases must agree, so it never changes. */
unsigned shard_of(const char *namespace, unsigned shards);

/* The right to act on one shard. Times are on clock_now(). */
typedef struct Grant {
    uint64_t epoch;    /* 0: not granted. Each win of the Lease has a new one */
    uint64_t deadline; /* no write starts after this */
    uint64_t expiry;   /* every write has ended by this, which is before the Lease can pass to another */
} Grant;

/* Sent whole after every change or renewal. */
typedef struct Grants {
    uint64_t serial; /* rises with each one */
    Grant shards[SHARD_LIMIT];
} Grants;

/* To give up a shard, the election first withdraws its grant. It releases the Lease once a Standing has seen that
 * serial and no longer counts the shard as busy. */
typedef struct Standing {
    bool able;       /* whether to campaign */
    uint64_t serial; /* of the last Grants seen */
    ShardSet busy;   /* shards that are granted, or still have a write in flight */
} Standing;
