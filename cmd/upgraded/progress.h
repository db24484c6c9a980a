/* How far an upgrade has come, and its two written forms. Pure.
 * `spec.status` is what the original's clients and agents read. `status` adds what that cannot hold: drains, a start
 * time for each node, and reasons. They take two writes, `status` first, and either may be lost or edited. So both are
 * read, and for the upgrade and for each node, the one that is further along counts. */
#pragma once

#include "upgrade.h"

typedef enum Phase { PHASE_PENDING, PHASE_IN_PROGRESS, PHASE_SUCCESS, PHASE_FAILED } Phase;
/* In the order in which they overrule each other. */
typedef enum NodePhase { NODE_DRAINING, NODE_UPGRADING, NODE_DELETED, NODE_SUCCESS, NODE_FAILED } NodePhase;

/* Only this many failed nodes keep their message, so that the object stays small. */
enum { KEPT_MESSAGE_LIMIT = 20 };

typedef struct NodeProgress {
    const char *name;
    NodePhase phase;
    bool control_plane;
    bool published; /* spec.status shows this phase */
    int64_t since;  /* when the phase began; 0 if unknown */
    Cause cause;
} NodeProgress;

typedef struct Progress {
    Phase phase;
    Cause cause;
    bool accepted;  /* it has passed every check */
    bool advancing; /* a node is being worked on */
    bool sealed;    /* spec.status is final, and is not written again */
    const char *current_node;
    VEC(NodeProgress) nodes; /* those that have started, by name */
    int64_t waiting;         /* how many are yet to start */
} Progress;

Progress progress_read(const cJSON *object);
NodeProgress *progress_find(const Progress *progress, const char *name);
/* Restores the order after nodes were added. */
void progress_sort(Progress *progress);

static inline bool phase_final(Phase phase) {
    return phase == PHASE_SUCCESS || phase == PHASE_FAILED;
}

static inline bool node_active(const NodeProgress *node) {
    return node->phase == NODE_DRAINING || node->phase == NODE_UPGRADING;
}

/* The object's next `status`. */
cJSON *progress_status(const Progress *progress, const cJSON *object, int64_t now);
/* Its next `spec.status`, or NULL if that stays as it is. */
cJSON *progress_spec_status(const Progress *progress, const cJSON *object);

/* The form of currentStartTime, such as "Mon Jan  2 15:04:05 UTC 2006". Parsing returns 0 for any other. */
const char *start_time_format(int64_t seconds);
int64_t start_time_parse(const char *text);
