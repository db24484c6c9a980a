/* The election's decisions, in the simulated world. Every run also checks that writers exclude each other. */
#include "world.h"

PLAIN_SUITE(campaign);

#define WORLD(name, seed) AUTO(world_release) World name = world_new(seed)

static Replica *add_settled(World *world, unsigned shards) {
    Replica *replica = world_add(world, shards);
    world_run(world, 2 * SECOND);
    return replica;
}

Test(campaign, a_settled_group_sends_only_renewals) {
    WORLD(world, 1);
    for (int i = 0; i < 3; i++)
        add_settled(&world, 6);
    memset(world.requests, 0, sizeof world.requests);
    world_run(&world, MINUTE);
    for (Verb verb = VERB_LIST; verb <= VERB_DELETE; verb++)
        if (verb != VERB_RENEW)
            cr_expect_eq(world.requests[verb], 0, "verb %d", verb);
    cr_expect(world.requests[VERB_RENEW] >= 9 * 29 && world.requests[VERB_RENEW] <= 9 * 30);
}

Test(campaign, renewals_that_began_apart_come_together) {
    WORLD(world, 1);
    for (int i = 0; i < 3; i++) {
        world_run(&world, 700 * MSEC);
        world_add(&world, 3);
    }
    world_run(&world, MINUTE);
    VEC_EACH(replica, &world.replicas) {
        const Campaign *campaign = &(*replica)->campaign;
        uint64_t renewed_at = campaign->lanes[LANE_MEMBER].renewed_at;
        cr_expect(renewed_at > 0 && renewed_at % campaign->options->retry_period < 100 * MSEC);
    }
}

Test(campaign, a_dead_leader_is_replaced_once_its_lease_has_expired) {
    WORLD(world, 1);
    Replica *leader = add_settled(&world, 1), *standby = add_settled(&world, 1);
    leader->dead = true;
    world_run(&world, 12 * SECOND);
    cr_expect_eq(world_granted(&world, standby), 0);
    world_run(&world, 4 * SECOND);
    cr_expect_eq(world_granted(&world, standby), 1);
}

Test(campaign, a_short_outage_keeps_the_epoch_and_a_long_one_starts_the_next_with_the_same_leader) {
    WORLD(world, 1);
    Replica *leader = add_settled(&world, 1);
    add_settled(&world, 1);
    world.outage_until = world.now + 4 * SECOND;
    world_run(&world, 20 * SECOND);
    cr_expect_eq(leader->grants.shards[0].epoch, 1);
    world.outage_until = world.now + MINUTE;
    world_run(&world, MINUTE);
    cr_expect_eq(leader->grants.shards[0].epoch, 0);
    world_run(&world, 3 * SECOND);
    cr_expect_eq(leader->grants.shards[0].epoch, 2);
}

Test(campaign, an_outage_moves_no_shard) {
    for (unsigned seed = 0; seed < 20; seed++) {
        WORLD(world, seed);
        ShardSet before[3];
        for (size_t i = 0; i < COUNT(before); i++)
            add_settled(&world, 6);
        for (size_t i = 0; i < COUNT(before); i++)
            before[i] = world_granted(&world, world.replicas.items[i]);
        world.outage_until = world.now + MINUTE + seed * 100 * MSEC;
        world_run(&world, MINUTE + 10 * SECOND);
        for (size_t i = 0; i < COUNT(before); i++)
            cr_expect_eq(world_granted(&world, world.replicas.items[i]), before[i], "seed %u", seed);
    }
}

Test(campaign, a_joiner_takes_only_its_share_and_the_others_keep_the_rest) {
    WORLD(world, 1);
    for (unsigned members = 1; members <= REPLICA_LIMIT; members++) {
        unsigned released = world.requests[VERB_RELEASE];
        const Replica *joiner = add_settled(&world, 13);
        cr_expect_eq(__builtin_popcountll(world_granted(&world, joiner)), (int)(13 / members));
        cr_expect_eq(world.requests[VERB_RELEASE] - released, members > 1 ? 13 / members : 0);
    }
}

static Plan answer_and_plan(Campaign *campaign, unsigned lane, uint64_t now) {
    campaign_finish(campaign, lane, OUTCOME_DONE, now);
    return campaign_plan(campaign, now);
}

static void hear(Campaign *campaign, Lease lease, uint64_t now) {
    lease.version = lease.renewal = now;
    lease.duration = MINUTE;
    ledger_note(&campaign->ledger, &lease, (JsonText){"{}", 2}, (Heard){.now = now});
}

/* Acquires shard 0 of 2, and finds a Lease of `rival_shards` in the list that follows. */
static Campaign *collide(World *world, unsigned rival_shards) {
    Campaign *campaign = &world_add(world, 2)->campaign;
    campaign->standing.able = true;
    hear(campaign, (Lease){{2, .member = campaign->member}, "replica-0"}, 1);
    campaign_plan(campaign, 1);
    answer_and_plan(campaign, LANE_SURVEY, 2);
    cr_assert_eq(campaign->lanes[0].verb, VERB_ACQUIRE);
    hear(campaign, (Lease){{2}, "replica-0"}, 3);
    answer_and_plan(campaign, 0, 3);
    cr_assert_eq(campaign->lanes[LANE_SURVEY].verb, VERB_LIST);
    hear(campaign, (Lease){{rival_shards}, "rival"}, 4);
    answer_and_plan(campaign, LANE_SURVEY, 4);
    cr_assert_eq(campaign->last_epoch, 0, "nothing is granted beside a rival");
    return campaign;
}

Test(campaign, of_two_shard_counts_that_acquire_at_once_the_larger_releases) {
    WORLD(world, 1);
    cr_expect_eq(collide(&world, 1)->lanes[0].verb, VERB_RELEASE);
}

Test(campaign, of_two_shard_counts_that_acquire_at_once_the_smaller_waits_for_that_release) {
    WORLD(world, 1);
    Campaign *campaign = collide(&world, 3);
    cr_expect_eq(campaign->lanes[0].verb, VERB_NONE);
    hear(campaign, (Lease){{3}, ""}, 5);
    cr_expect(campaign_plan(campaign, 5).publish && campaign->grants.shards[0].epoch);
}

Test(campaign, a_renewal_that_is_answered_after_the_deadline_starts_a_new_epoch) {
    WORLD(world, 1);
    Replica *leader = add_settled(&world, 1);
    const Lane *lane = &leader->campaign.lanes[0];
    while (lane->verb != VERB_RENEW)
        world_run(&world, MSEC);
    leader->frozen_until = leader->grants.shards[0].deadline + 100 * MSEC;
    world_run(&world, 12 * SECOND);
    cr_expect_eq(leader->grants.shards[0].epoch, 2);
}

static size_t count_alive(const World *world) {
    size_t alive = 0;
    VEC_EACH(replica, &world->replicas)
        alive += !(*replica)->dead;
    return alive;
}

static void strike(World *world, const unsigned *counts, unsigned choices) {
    Replica *victim = world->replicas.items[world_random(world, (unsigned)world->replicas.count)];
    uint64_t length = world_random(world, 25000) * MSEC;
    unsigned dice = world_random(world, 12);
    if (dice < 2)
        victim->dead = true;
    else if (dice < 4)
        victim->able = !victim->able;
    else if (dice < 6)
        victim->frozen_until = world->now + length;
    else if (dice < 8)
        victim->watch_lag = length;
    else if (dice < 9)
        world->outage_until = world->now + length;
    else if (count_alive(world) < REPLICA_LIMIT)
        world_add(world, counts[world_random(world, choices)]);
}

static void expect_even_division(const World *world) {
    unsigned shards = 0;
    ShardSet covered = 0;
    VEC_EACH(replica, &world->replicas) {
        covered |= world_granted(world, *replica);
        shards = world_granted(world, *replica) ? (*replica)->campaign.shards : shards;
    }
    cr_assert(shards && covered == shard_bit(shards) - 1, "seed %u: shards are left over", world->seed);
    int least = SHARD_LIMIT, most = 0;
    VEC_EACH(replica, &world->replicas) {
        if ((*replica)->dead || (*replica)->campaign.shards != shards)
            continue;
        least = MIN(least, __builtin_popcountll(world_granted(world, *replica)));
        most = MAX(most, __builtin_popcountll(world_granted(world, *replica)));
    }
    cr_assert(most - least <= 1, "seed %u: shares of %d and %d", world->seed, least, most);
}

static void survive_chaos(unsigned seed, const unsigned *counts, unsigned choices) {
    ARENA_SCOPE(scratch);
    WORLD(world, seed);
    for (unsigned i = 0; i < 3; i++)
        world_add(&world, counts[i % choices]);
    world.fault_percent = 1 + world_random(&world, 30);
    for (int round = 0; round < 40; round++) {
        world_run(&world, world_random(&world, 8000) * MSEC);
        strike(&world, counts, choices);
    }

    world.fault_percent = 0;
    world_add(&world, counts[0]);
    VEC_EACH(replica, &world.replicas) {
        (*replica)->able = true;
        (*replica)->watch_lag = 0;
    }
    world_run(&world, 70 * SECOND);
    expect_even_division(&world);

    VEC_EACH(replica, &world.replicas)
        (*replica)->able = false;
    world_run(&world, 2 * SECOND);
    VEC_EACH(stored, &world.store)
        cr_assert(!stored->exists || !stored->lease.holder[0], "seed %u: %s is left", seed, stored->lease.holder);
}

Test(campaign, under_any_faults_there_is_one_leader_at_most_and_in_the_end_exactly_one) {
    for (unsigned seed = 0; seed < 100; seed++)
        survive_chaos(seed, (unsigned[]){1}, 1);
}

Test(campaign, under_any_faults_a_shard_has_one_writer_and_the_division_ends_up_even) {
    for (unsigned seed = 0; seed < 100; seed++)
        survive_chaos(seed, (unsigned[]){2 + seed % 11}, 1);
}

Test(campaign, under_any_faults_different_shard_counts_never_write_at_once) {
    for (unsigned seed = 0; seed < 150; seed++)
        survive_chaos(seed, (unsigned[]){2, 1, 5}, 3);
}
