/* The simulation. Requests are delayed, lost before or after the server, or land long after they timed out. */
#include "world.h"

#include <stdio.h>

#define TICK (20 * MSEC)

static const ElectionOptions options = {true, 15 * SECOND, 10 * SECOND, 2 * SECOND, "leases"};

World world_new(unsigned seed) {
    return (World){seed, {0x330e, (unsigned short)seed}, .now = HOUR};
}

void world_release(World *world) {
    VEC_EACH(replica, &world->replicas)
        ledger_release(&(*replica)->campaign.ledger);
}

unsigned world_random(World *world, unsigned limit) {
    return (unsigned)nrand48(world->state) % limit;
}

Replica *world_add(World *world, unsigned shards) {
    Replica *replica = arena_alloc(sizeof *replica);
    campaign_init(&replica->campaign, &options, arena_printf("replica-%zu", world->replicas.count), shards);
    replica->able = true;
    replica->events_seen = world->events.count;
    VEC_PUSH(&world->replicas, replica);
    return replica;
}

ShardSet world_granted(const World *world, const Replica *replica) {
    ShardSet granted = 0;
    for (unsigned shard = 0; shard < replica->campaign.shards && !replica->dead; shard++)
        if (replica->grants.shards[shard].epoch && world->now < replica->grants.shards[shard].deadline)
            granted |= shard_bit(shard);
    return granted;
}

static Stored *stored_lease(World *world, LeaseId id) {
    VEC_EACH(stored, &world->store)
        if (lease_id_equal(stored->lease.id, id))
            return stored;
    VEC_PUSH(&world->store, (Stored){{id}});
    return &world->store.items[world->store.count - 1];
}

static Outcome write_lease(World *world, const Flight *flight, Stored *stored) {
    Lease *lease = &stored->lease;
    if (stored->exists != flight->basis.exists || (stored->exists && lease->version != flight->basis.lease.version))
        return OUTCOME_CONFLICT;
    stored->exists = flight->verb != VERB_DELETE;
    lease->renewal = lease->version = ++world->version;
    lease->duration = options.lease_duration;
    if (flight->verb == VERB_RELEASE)
        lease->holder[0] = '\0';
    if (flight->verb == VERB_ACQUIRE) {
        snprintf(lease->holder, sizeof lease->holder, "%s", flight->from->campaign.identity);
        snprintf(lease->acquired, sizeof lease->acquired, "%020llu", (unsigned long long)world->now);
    }
    VEC_PUSH(&world->events, (Event){*stored, world->now});
    return OUTCOME_DONE;
}

static void land(World *world, Flight *flight) {
    flight->landed = true;
    if (world->now < world->outage_until) {
        flight->outcome = OUTCOME_FAILED;
    } else if (flight->verb == VERB_LIST) {
        VEC_EACH(stored, &world->store)
            if (stored->exists)
                VEC_PUSH(&flight->reply, *stored);
    } else {
        Stored *stored = stored_lease(world, flight->basis.lease.id);
        flight->outcome = flight->verb == VERB_READ ? OUTCOME_DONE : write_lease(world, flight, stored);
        VEC_PUSH(&flight->reply, *stored);
    }
}

static void note(Replica *replica, const Stored *stored, Heard heard) {
    if (stored->exists)
        ledger_note(&replica->campaign.ledger, &stored->lease, (JsonText){"{}", 2}, heard);
    else
        ledger_note_deleted(&replica->campaign.ledger, stored->lease.id, heard.asked_at ? 0 : stored->lease.version,
                            heard);
    replica->wake_at = 0;
}

static void answer(World *world, Flight *flight) {
    Replica *replica = flight->from;
    Outcome outcome = flight->times_out ? OUTCOME_FAILED : flight->outcome;
    Heard heard = {flight->sent_at, world->now};
    if (outcome == OUTCOME_DONE) {
        VEC_EACH(stored, &flight->reply)
            note(replica, stored, heard);
        if (flight->verb == VERB_LIST)
            ledger_note_list_end(&replica->campaign.ledger, heard);
    }
    campaign_finish(&replica->campaign, flight->lane, outcome, world->now);
    replica->wake_at = 0;
    flight->returns_at = NEVER;
}

static void send_request(World *world, Replica *replica, unsigned index) {
    const Lane *lane = &replica->campaign.lanes[index];
    const Record *record = ledger_find(&replica->campaign.ledger, lane->target);
    Flight flight = {replica, index, lane->verb, {{lane->target}}, world->now};
    if (record)
        flight.basis = (Stored){record->lease, record->object != NULL};
    bool faulty = world_random(world, 100) < world->fault_percent;
    unsigned slowness = faulty ? 100 : 3;
    flight.lands_at = world->now + (1 + world_random(world, slowness)) * TICK;
    flight.returns_at = flight.lands_at + (1 + world_random(world, slowness)) * TICK;
    if (faulty && world_random(world, 2)) {
        flight.times_out = true;
        flight.returns_at = world->now + options.renew_deadline / 2;
        flight.lands_at = world->now + world_random(world, 25) * SECOND;
        flight.landed = world_random(world, 2);
    }
    world->requests[lane->verb]++;
    VEC_PUSH(&world->flights, flight);
}

static bool is_awake(const World *world, const Replica *replica) {
    return !replica->dead && world->now >= replica->frozen_until;
}

static void move_flights(World *world) {
    size_t kept = 0;
    VEC_EACH(flight, &world->flights) {
        if (!flight->landed && world->now >= flight->lands_at)
            land(world, flight);
        if (world->now >= flight->returns_at && is_awake(world, flight->from))
            answer(world, flight);
        if (!flight->landed || (flight->returns_at != NEVER && !flight->from->dead))
            world->flights.items[kept++] = *flight;
    }
    world->flights.count = kept;
}

/* A write may last until its grant's expiry. */
static Standing run_daemon(World *world, Replica *replica) {
    ShardSet granted = world_granted(world, replica);
    Standing standing = {replica->able, replica->grants.serial, granted};
    for (unsigned shard = 0; shard < replica->campaign.shards; shard++) {
        uint64_t *until = &replica->writes_until[shard];
        if (granted & shard_bit(shard) && world->now >= *until) {
            uint64_t length = world_random(world, world->fault_percent ? 20000 : 200) * MSEC + 1;
            *until = MIN(world->now + length, replica->grants.shards[shard].expiry);
        }
        if (world->now < *until)
            standing.busy |= shard_bit(shard);
    }
    return standing;
}

static void run_election(World *world, Replica *replica, Standing standing) {
    Campaign *campaign = &replica->campaign;
    bool blind = world->now < world->outage_until;
    for (; !blind && replica->events_seen < world->events.count; replica->events_seen++) {
        const Event *event = &world->events.items[replica->events_seen];
        if (world->now - event->time < replica->watch_lag)
            break;
        note(replica, &event->stored, (Heard){.now = world->now});
    }
    const Standing *known = &campaign->standing;
    if (world->now < replica->wake_at && blind == campaign->blind && standing.able == known->able &&
        standing.serial == known->serial && standing.busy == known->busy)
        return;
    campaign->standing = standing;
    campaign->blind = blind;
    Plan plan = campaign_plan(campaign, ++world->now);
    replica->wake_at = plan.wake_at;
    if (plan.publish)
        replica->grants = campaign->grants;
    for (size_t i = 0; i < plan.count; i++)
        send_request(world, replica, plan.lanes[i]);
}

static void check_exclusion(const World *world) {
    const Replica *writers[SHARD_LIMIT] = {0}, *any = NULL;
    VEC_EACH(each, &world->replicas) {
        const Replica *replica = *each;
        for (unsigned shard = 0; shard < replica->campaign.shards; shard++) {
            if (world->now >= replica->writes_until[shard])
                continue;
            if (writers[shard] || (any && any->campaign.shards != replica->campaign.shards))
                test_fail("seed %u: %s is not alone on shard %u", world->seed, replica->campaign.identity, shard);
            any = writers[shard] = replica;
        }
    }
}

void world_run(World *world, uint64_t duration) {
    for (uint64_t end = world->now + duration; world->now < end; world->now += TICK) {
        move_flights(world);
        VEC_EACH(replica, &world->replicas) {
            Standing standing = run_daemon(world, *replica);
            if (is_awake(world, *replica))
                run_election(world, *replica, standing);
        }
        check_exclusion(world);
    }
}
