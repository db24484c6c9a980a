/* Expectations: the writes of a key that its caches have not shown yet. Private to the runtime.
 * A write is shown once the cache reaches the reply's resourceVersion, or completes a list begun after it. A delete's
 * reply has no such version, so it is shown once the cache no longer has the object alive.
 * The key's next pass waits for that. After EXPECT_PATIENCE, or an unknown outcome, it reads from the server. The
 * patience starts anew with each event of a watch that is catching up, for EXPECT_LONGEST_LAG at most. */
#pragma once

#include "base/clock.h"
#include "runtime/informer.h"

#define EXPECT_PATIENCE (5 * SECOND)
#define EXPECT_LONGEST_LAG MINUTE

typedef struct Expectation Expectation; /* a list, for one key; NULL is empty */

/* Notes a write that has ended, if it concerns this informer. Needs an arena. */
void expect_write(Expectation **list, const Informer *informer, const KubeRequest *request, int result,
                  const KubeReply *reply);
/* Notes that a pass has read from the server up to `version`, which settles what was unknown. */
void expect_read(Expectation **list, const Informer *informer, uint64_t version);
/* Drops what the caches now show. */
void expect_prune(Expectation **list);
/* Until when the key should wait; a time in the past means that it should run. */
uint64_t expect_deadline(const Expectation *list);
/* Whether the informer's cache is behind the key's writes. */
bool expect_behind(const Expectation *list, const Informer *informer);
void expect_free(Expectation *list);

/* The expectations of all of a controller's keys that are not running. Any thread may call it. */
typedef struct Expectations {
    pthread_mutex_t lock;
    struct Waiting *keys, *parked;
    uint64_t swept;
} Expectations;

/* Hands a key's list to its pass and returns 0; or parks the key and returns until when. */
uint64_t expectations_claim(Expectations *all, const char *key, Expectation **list, uint64_t now);
/* Takes the list back after the pass. */
void expectations_return(Expectations *all, const char *key, unsigned shard, Expectation *list);
/* After a cache has advanced: calls `wake` for each parked key whose writes are now shown. */
void expectations_review(Expectations *all, void (*wake)(void *context, const char *key, unsigned shard),
                         void *context);
void expectations_drop(Expectations *all, ShardSet shards);
size_t expectations_parked(Expectations *all);
