/* Decides what becomes of each instance of one TApp. Pure, and linear in the number of instances.
 * It promises that no step takes down an available pod beyond the budget, and that a pod which has ended is deleted
 * only after the status remembers how it ended. */
#pragma once

#include "spec.h"

/* The values of `status.statuses`. */
typedef enum State {
    STATE_ABSENT,
    STATE_NOT_CREATED,
    STATE_PENDING,
    STATE_RUNNING,
    STATE_UPDATING,
    STATE_POD_FAILED,
    STATE_POD_SUCC,
    STATE_KILLING,
    STATE_KILLED,
    STATE_FAILED,
    STATE_SUCC,
    STATE_UNKNOWN,
    STATE_COUNT,
} State;

/* What the status remembers of an instance. */
typedef struct Memory {
    uint8_t state;
    uint8_t attempt; /* for its next pod */
} Memory;

typedef struct Instance {
    const Pod *pod;                 /* NULL if it has none of its own */
    const Fingerprint *fingerprint; /* the pod's, or the take-over's verdict; NULL if not known */
    const Problem *obstacle;        /* why it cannot get a pod now */
    Memory saved;
    bool node_lost;
} Instance;

typedef struct Scene {
    const Spec *spec;
    Instance *instances; /* by id; at least `replicas` */
    int count;
    int64_t now;
    bool delete_after_app_finish;
} Scene;

typedef enum StepType {
    STEP_OPEN_GATE,
    STEP_CLOSE_GATE,
    STEP_CREATE,
    STEP_DELETE,
    STEP_FORCE_DELETE,
    STEP_RECREATE, /* a delete for the sake of an update */
    STEP_UPDATE,   /* in place */
} StepType;

typedef struct Step {
    StepType type;
    int id;
    Parts changes; /* of an update */
} Step;

typedef struct Plan {
    VEC(Step) steps;  /* at most one for each instance */
    Memory *memories; /* by id */
    State app_state;
    int present, ready;               /* status.replicas and status.readyReplicas */
    int wanted, available, updated;   /* of the instances that should be running */
    int outdated, held, held_missing; /* `held`: outdated, and kept so by the pause or the partition */
    int leaving;                      /* pods that should be gone */
    int64_t wake_at;                  /* when time alone changes the plan, or 0 */
    Problem problem;
} Plan;

Plan plan_instances(const Scene *scene);

/* Below `replicas`, and neither killed nor finished. */
bool instance_wanted(const Scene *scene, int id);
/* Whether the pause or the partition keeps an instance on its earlier template. */
bool instance_held(const Spec *spec, int id);
/* Running, ready, and in no update. */
bool pod_serving(const Pod *pod);
/* Whether a step may interrupt the pod's work, and so needs the budget. */
bool step_disrupts(const Step *step);
