/* Carries out a plan, component by component: logins, objects, endpoints, phases.
 * A step that fails becomes a problem in the status, and holds up only what needs it. */
#pragma once

#include "memory.h"
#include "plan.h"

typedef struct Progress {
    bool logins_ready;   /* its database and Keystone user work */
    bool config_written; /* in this pass, so its pods' turn comes in the next */
    bool config_missing; /* it could not be created, and pods that came first would restart for it */
    bool withdrawn;      /* its endpoints are disabled */
} Progress;

typedef enum Reach { REACH_UNKNOWN, REACH_UP, REACH_DOWN } Reach;

typedef struct Work {
    Pass *pass;
    const Plan *plan;
    ObjectRef cluster;
    Site site;
    Memory *memory;
    Problems problems;
    Progress *progress; /* for each component */
    Reach mysql, keystone;
    bool wrote; /* to Kubernetes, so the plan is out of date */
    bool raced; /* a write met a newer object than the cache has */
} Work;

/* What an action is about. */
typedef struct Task {
    Work *work;
    const Component *component;
    const Edit *edit;
} Task;

Progress *progress_of(const Work *work, const Component *component);
/* Adds the actions that write the plan's objects, with those of work_servers.c between them. */
void work_add_actions(Work *work);
/* Takes the result of a write to Kubernetes. */
void work_note_write(Work *work, int result);

/* Actions, whose parameter is a Task. */
int work_ensure_logins(Pass *pass, void *params, Error *err);
int work_register(Pass *pass, void *params, Error *err);
int work_withdraw(Pass *pass, void *params, Error *err);
int work_check_servers(Pass *pass, void *params, Error *err);

/* Whether the component's objects must wait, as the status does not say yet that another has to restart for it. */
bool restart_awaits_note(const Work *work, const Component *component);
/* Notes that, or carries it out. `registered` is whether the component is in Keystone's catalog. */
void restart_tend(Work *work, const Component *component, bool registered);
