/* Decides what becomes of a TApp's claims. Pure.
 * A claim holds data, so in doubt it is used as it is and never changed, adopted or deleted. */
#pragma once

#include "plan.h"
#include "records.h"

typedef enum ClaimStepType { CLAIM_STEP_CREATE, CLAIM_STEP_EXPAND, CLAIM_STEP_DELETE } ClaimStepType;

typedef struct ClaimStep {
    ClaimStepType type;
    const ClaimTemplate *template;
    int id;
    const Entry *entry; /* NULL for a create */
} ClaimStep;

typedef struct ClaimPlan {
    VEC(ClaimStep) steps; /* those for pods that exist, or for none */
    Entries adopt, release;
    uint32_t *missing; /* by id, below `replicas`: a bit for each claim template that has no claim */
} ClaimPlan;

/* `found` has the claims of each claim template in turn. `is_new`: no controller has served this TApp yet.
 * It gives an obstacle to each instance whose claim a new pod could not use. */
ClaimPlan claims_plan(const Entry *tapp, Scene *scene, const Entries *found, bool is_new);
