/* What the network layer knows about the thread that calls it: whether it may write, and whom to tell that it waits.
 * The runtime sets this on its workers, so no HTTP request of a reconcile can miss the check. A thread that sets
 * nothing may always write. Code that speaks another protocol calls caller_may_write and CALLER_WAITS itself. */
#pragma once

#include "base/error.h"

/* The right to write. It is a value, so a request can carry it to the thread that sends it. {0} always allows. */
typedef struct WriteGuard {
    /* Lowers *deadline to when the write must have ended, or fails with -ECANCELED. Any thread may call it. */
    int (*check)(const struct WriteGuard *guard, uint64_t *deadline, Error *err);
    void *owner;
    unsigned shard;
    uint64_t epoch;
} WriteGuard;

typedef struct Caller {
    WriteGuard guard;
    /* Told when a wait on a server other than our API server begins and ends. */
    void (*waits)(void *context, bool waiting);
    void *context;
} Caller;

/* The calling thread's own. */
Caller *caller_current(void);

int guard_check(const WriteGuard *guard, uint64_t *deadline, Error *err);
/* Call just before sending a write; `deadline` holds the time-out that you would like, and may be lowered. */
int caller_may_write(uint64_t *deadline, Error *err);

bool caller_begin_wait(void);
void caller_end_wait(const bool *began);
/* Until the end of the enclosing scope, this thread does not count against --workers. Scopes may nest. */
#define CALLER_WAITS() AUTO(caller_end_wait) UNUSED bool UNIQUE_NAME(waits_, __COUNTER__) = caller_begin_wait()
