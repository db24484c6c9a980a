/* A daemon's Leases: their names, what we read from them, and what we write. Pure functions. */
#pragma once

#include "base/json.h"

/* On every Lease that we write. They serve people and tools: the election itself goes by name. */
#define LEASE_LABEL_DAEMON "watchbill.dev/daemon"
#define LEASE_LABEL_ROLE "watchbill.dev/role" /* "shard" or "member" */
#define LEASE_LABEL_SHARD "watchbill.dev/shard"
#define LEASE_LABEL_SHARDS "watchbill.dev/shards"

enum { LEASE_TEXT_SIZE = 128 };

/* What a Lease's name says. */
typedef struct LeaseId {
    unsigned shards;
    unsigned shard;
    uint64_t member; /* 0 for a shard's Lease */
} LeaseId;

typedef struct Lease {
    LeaseId id;
    char holder[LEASE_TEXT_SIZE]; /* "" when released */
    char acquired[40];            /* the acquireTime; only ever compared with another */
    uint64_t duration;
    uint64_t renewal; /* a hash that changes with each renewal */
    uint64_t version;
} Lease;

bool lease_id_equal(LeaseId a, LeaseId b);
/* In the current arena. */
char *lease_name(const char *daemon, LeaseId id);
/* Whether `name` is that of one of the daemon's Leases. */
bool lease_name_parse(const char *daemon, const char *name, LeaseId *out);
/* Whether `object` is one of the daemon's Leases. One that states no duration gets `default_duration`. */
bool lease_read(const char *daemon, JsonText object, uint64_t default_duration, Lease *out);

/* These edit a Lease as it was read, or a new one, and keep all that is not ours. */
void lease_label(cJSON *object, const char *daemon, LeaseId id);
void lease_acquire(cJSON *object, const char *identity, uint64_t duration, uint64_t wall_usec);
void lease_renew(cJSON *object, uint64_t duration, uint64_t wall_usec);
void lease_release(cJSON *object, uint64_t wall_usec);
