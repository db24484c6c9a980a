/* The status that a World and its Plan call for. Pure. Unchanged facts give an equal status, so nothing is written. */
#pragma once

#include "plan/plan.h"

/* `failure` is the error of an action of this pass, or NULL. */
cJSON *status_of_control_plane(const World *world, const Plan *plan, const char *failure) ALLOCATES;
/* A Machine's whole list of conditions, or NULL if the stored one is right. */
cJSON *status_of_machine(const World *world, const Plan *plan, const Machine *machine);
/* Whether the stored status is of the current spec, and tells of nothing that is due or under way. */
bool status_is_settled(const cJSON *control_plane);
