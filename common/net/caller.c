#include "net/caller.h"

static _Thread_local Caller caller;
static _Thread_local bool waiting;

Caller *caller_current(void) {
    return &caller;
}

int guard_check(const WriteGuard *guard, uint64_t *deadline, Error *err) {
    return guard->check ? guard->check(guard, deadline, err) : 0;
}

int caller_may_write(uint64_t *deadline, Error *err) {
    return guard_check(&caller.guard, deadline, err);
}

bool caller_begin_wait(void) {
    if (waiting || !caller.waits)
        return false;
    waiting = true;
    caller.waits(caller.context, true);
    return true;
}

void caller_end_wait(const bool *began) {
    if (!*began)
        return;
    waiting = false;
    caller.waits(caller.context, false);
}
