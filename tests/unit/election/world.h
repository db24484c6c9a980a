/* A simulated API server and replicas that run the real campaign, on a clock of their own. A seed fixes every delay
 * and fault. At each tick the world checks that no two replicas may be writing to the same namespace. */
#pragma once

#include "runtime/election/campaign.h"
#include "support/fixture.h"

enum { REPLICA_LIMIT = 5 };

typedef struct Stored {
    Lease lease;
    bool exists;
} Stored;

typedef struct Flight {
    struct Replica *from;
    unsigned lane;
    Verb verb;
    Stored basis; /* as the sender knew it */
    uint64_t sent_at, lands_at, returns_at;
    bool landed, times_out;
    Outcome outcome;
    VEC(Stored) reply;
} Flight;

typedef struct Replica {
    Campaign campaign;
    bool dead;
    uint64_t frozen_until; /* its election; the daemon runs on */
    uint64_t wake_at;
    size_t events_seen;
    uint64_t watch_lag;
    /* The daemon. */
    bool able;
    Grants grants;
    uint64_t writes_until[SHARD_LIMIT];
} Replica;

typedef struct Event {
    Stored stored;
    uint64_t time;
} Event;

typedef struct World {
    unsigned seed;
    unsigned short state[3];
    uint64_t now, version;
    unsigned fault_percent; /* of requests */
    uint64_t outage_until;
    unsigned requests[VERB_DELETE + 1];
    VEC(Stored) store;
    VEC(Event) events;
    VEC(Flight) flights;
    VEC(Replica *) replicas;
} World;

World world_new(unsigned seed);
void world_release(World *world);
unsigned world_random(World *world, unsigned limit);
/* An able replica with the default periods. */
Replica *world_add(World *world, unsigned shards);
void world_run(World *world, uint64_t duration);
/* The shards on which its daemon may start a write now. */
ShardSet world_granted(const World *world, const Replica *replica);
