/* A Registry's status. Each shard owns one entry of `status.shards`; whichever shard writes derives the totals and the
 * Ready condition from all entries, under the lock of the resourceVersion. All of it is pure. */
#pragma once

#include "namespace_plan.h"

enum { PROBLEMS_PER_SHARD = 5 };

/* One shard's namespaces, counted. */
typedef struct Tally {
    int namespaces, ready, blocked;
    cJSON *problems; /* of the first few that are blocked */
} Tally;

/* Call it in the order of the namespaces' names. `obstacle` is read for COVERAGE_BLOCKED. */
void tally_add(Tally *tally, const char *namespace, Coverage coverage, const Problem *obstacle);

typedef struct StatusView {
    const Registry *registry;
    int64_t generation;
    const cJSON *current; /* the stored status, or NULL */
    const char *renewal_failure;
    unsigned shard, shards;
    Tally tally;
    int64_t now;
} StatusView;

typedef struct StatusPlan {
    cJSON *status;         /* NULL leaves the stored one for now */
    bool working;          /* this shard has namespaces still to serve */
    RegistryFault warning; /* trouble that the stored status does not report yet */
} StatusPlan;

StatusPlan status_plan(const StatusView *view);
