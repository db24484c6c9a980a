/* A case is one fault at one point of a scenario. Its name, such as "kill-after POST default/pods/web-0 #1", is the
 * same in every run, though writes that are made at once arrive in any order. */
#pragma once

#include "faults/harness/scenario.h"

typedef enum FaultType {
    FAULT_NONE,
    FAULT_KILL_BEFORE,
    FAULT_KILL_AFTER,
    FAULT_409,
    FAULT_429,
    FAULT_500,
    FAULT_TIMEOUT,
    FAULT_LATE,
    FAULT_LOST_REPLY,
    FAULT_FREEZE,
    FAULT_LAG, /* from here on, they strike a watch */
    FAULT_SILENCE,
    FAULT_RELIST,
    FAULT_TYPES
} FaultType;

typedef struct Case {
    FaultType fault;
    const char *name;
    const char *write; /* where it strikes: at the nth write with this title, */
    int nth;
    bool other;           /* it goes to another server */
    const char *step;     /* or before this step */
    const char *resource; /* whose watch, such as "pods" */
    int writes_left;      /* after this one, in the clean run */
} Case;

typedef VEC(Case) Cases;

const char *fault_name(FaultType fault);

/* Such as "PATCH default/pods/web-0/status". NULL for a read, a Lease or an Event, which are not struck. */
const char *write_title(const Subject *subject, const Exchange *request);

/* What a clean run notes for cases_list: `points` is an array, and `watched` the resources with a watch by then. */
void points_add_write(cJSON *points, const char *title, const Strings *watched);
void points_add_other_write(cJSON *points, const char *title);
void points_add_step(cJSON *points, const char *step, const Strings *watched);

/* Every case, in an order that the seed decides and in which the faults take turns. So any first few are a sample. */
Cases cases_list(const cJSON *points, const char *seed);
