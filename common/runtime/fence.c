#include "runtime/fence.h"

#include "base/clock.h"

FenceChange fence_update(Fence *fence, const Grants *grants, bool open, uint64_t now) {
    LOCK(&fence->lock);
    FenceChange change = {.next_deadline = NEVER};
    for (unsigned i = 0; i < SHARD_LIMIT; i++) {
        struct FencedShard *shard = &fence->shards[i];
        const Grant *grant = &grants->shards[i];
        bool valid = open && grant->epoch != 0 && now < grant->deadline;
        if (shard->term != 0 && (!valid || grant->epoch != shard->grant.epoch)) {
            shard->term = 0;
            change.lost |= shard_bit(i);
        }
        if (!valid)
            continue;
        if (shard->term == 0) {
            shard->term = ++fence->terms;
            change.gained |= shard_bit(i);
        }
        shard->grant = *grant;
        change.held |= shard_bit(i);
        change.next_deadline = MIN(change.next_deadline, grant->deadline);
    }
    return change;
}

static int check_grant(const WriteGuard *guard, uint64_t *deadline, Error *err) {
    Fence *fence = guard->owner;
    LOCK(&fence->lock);
    const struct FencedShard *shard = &fence->shards[guard->shard];
    if (shard->term == 0 || shard->term != guard->epoch || clock_now() >= shard->grant.deadline)
        return error_set(err, -ECANCELED, "not sent, since this replica no longer leads");
    *deadline = MIN(*deadline, shard->grant.expiry);
    return 0;
}

WriteGuard fence_guard(Fence *fence, unsigned shard) {
    LOCK(&fence->lock);
    return (WriteGuard){.check = check_grant, .owner = fence, .shard = shard, .epoch = fence->shards[shard].term};
}

void fence_enter(Fence *fence, unsigned shard) {
    LOCK(&fence->lock);
    fence->shards[shard].acting++;
}

void fence_leave(Fence *fence, unsigned shard) {
    LOCK(&fence->lock);
    fence->shards[shard].acting--;
}

ShardSet fence_busy(Fence *fence, uint64_t now) {
    LOCK(&fence->lock);
    ShardSet busy = 0;
    for (unsigned i = 0; i < SHARD_LIMIT; i++) {
        const struct FencedShard *shard = &fence->shards[i];
        if (shard->term != 0 || (shard->acting > 0 && now < shard->grant.expiry))
            busy |= shard_bit(i);
    }
    return busy;
}
