/* Every decision about an upgrade. Pure.
 * A plan is the upgrade's next progress, and what may be done to nodes and pods once that is on record. */
#pragma once

#include "drain.h"
#include "progress.h"
#include "report.h"

/* What was seen of a node that is being worked on. */
typedef struct NodeDetail {
    const char *name;
    Report report;
    bool pods_listed; /* only after its cordon is in place */
    const char *list_failure;
    LeavingPods pods;
} NodeDetail;

typedef struct Situation {
    const Upgrade *upgrade;
    Progress progress;
    const char *ahead; /* the upgrade whose turn it is, if that is another */
    int64_t now;
    /* Only for the upgrade whose turn it is: */
    Nodes nodes;
    VEC(NodeDetail) details;
    const char *server_version;
} Situation;

typedef struct Notice {
    bool warning;
    Cause cause;
} Notice;

typedef struct Plan {
    Progress progress;
    VEC(Notice) notices; /* Events */
    Strings finished;    /* the nodes that succeeded or failed just now */
    Strings cordon;
    LeavingPods evict;
    int64_t again; /* when to look again even if nothing changes; 0 is never */
} Plan;

Plan plan_upgrade(const Situation *at);

/* Whether an upgrade wants a turn. One that was paused before it began holds up no other. */
bool plan_wants_turn(const Upgrade *upgrade, const Progress *progress);
