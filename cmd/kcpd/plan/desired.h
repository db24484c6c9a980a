/* The three objects of a Machine: what new ones hold, and what must be applied to keep them in step. Pure. */
#pragma once

#include "plan/plan.h"

/* Without what desired_metadata adds: only keys that one field manager holds alone can be removed again. */
cJSON *desired_infrastructure(const World *world, const char *name) ALLOCATES;
cJSON *desired_config(const World *world, const char *name, bool first) ALLOCATES;
cJSON *desired_machine(const World *world, const Plan *plan, const char *name) ALLOCATES;

/* Each gives the body to send, or NULL if the object is in step. */

/* An apply as MANAGER_METADATA, for a KubeadmConfig or an infrastructure machine. */
cJSON *desired_metadata(const World *world, const Kind *kind, const cJSON *object);
/* An apply as MANAGER_MAIN; but for a Machine that is being deleted, a merge patch that leaves its hook alone. */
cJSON *desired_machine_update(const World *world, const Machine *machine);

/* The object's owner references with `owner` among them. As a controller, it replaces the one that there is. */
cJSON *owners_with(const cJSON *object, const Kind *owner_kind, const cJSON *owner, bool controller) ALLOCATES;
