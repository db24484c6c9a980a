#include "runtime/fence.h"

#include "support/fixture.h"

PLAIN_SUITE(fence);

static Fence fence = {PTHREAD_MUTEX_INITIALIZER};

static FenceChange grant(uint64_t epoch, uint64_t deadline, bool open) {
    Grants grants = {.shards[2] = {epoch, deadline, deadline + SECOND}};
    return fence_update(&fence, &grants, open, clock_now());
}

static bool allows(WriteGuard guard) {
    uint64_t deadline = NEVER;
    return guard_check(&guard, &deadline, NULL) == 0;
}

Test(fence, a_write_ends_before_its_grant_expires) {
    uint64_t until = clock_now() + HOUR, deadline = NEVER;
    cr_assert_eq(grant(1, until, true).gained, shard_bit(2));
    WriteGuard guard = fence_guard(&fence, 2);
    cr_assert_eq(guard_check(&guard, &deadline, NULL), 0);
    cr_assert_eq(deadline, until + SECOND);
    cr_assert_not(allows(fence_guard(&fence, 1)));
}

Test(fence, a_renewal_keeps_a_guard_and_a_new_epoch_ends_it) {
    grant(1, clock_now() + HOUR, true);
    WriteGuard guard = fence_guard(&fence, 2);
    cr_assert_eq(grant(1, clock_now() + 2 * HOUR, true).lost, 0);
    cr_assert(allows(guard));
    FenceChange change = grant(2, clock_now() + HOUR, true);
    cr_assert(change.lost == shard_bit(2) && change.gained == shard_bit(2));
    cr_assert_not(allows(guard));
}

Test(fence, a_guard_from_before_a_closed_gate_stays_refused) {
    grant(1, clock_now() + HOUR, true);
    WriteGuard guard = fence_guard(&fence, 2);
    cr_assert_eq(grant(1, clock_now() + HOUR, false).held, 0);
    grant(1, clock_now() + HOUR, true);
    cr_assert_not(allows(guard));
    cr_assert(allows(fence_guard(&fence, 2)));
}

Test(fence, a_deadline_stops_writes_even_if_nobody_updates_the_fence) {
    Grants grants = {.shards[0] = {1, 2, 3}};
    cr_assert_eq(fence_update(&fence, &grants, true, 1).held, 1);
    cr_assert_not(allows(fence_guard(&fence, 0)));
}

Test(fence, a_withdrawn_shard_is_busy_until_its_actions_end_or_its_grant_expires) {
    uint64_t until = clock_now() + HOUR;
    grant(1, until, true);
    fence_enter(&fence, 2);
    grant(0, 0, true);
    cr_assert_eq(fence_busy(&fence, until), shard_bit(2));
    cr_assert_eq(fence_busy(&fence, until + SECOND), 0);
    fence_leave(&fence, 2);
    cr_assert_eq(fence_busy(&fence, until), 0);
}
