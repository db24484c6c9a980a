/* A TApp's rollouts as tappd records them and a client reads them. All of it is pure. */
#pragma once

#include "tapp/names.h"

/* A ControllerRevision's `data`: {spec: {template, templatePool, templates, defaultTemplateName}}, with only those
 * templates that a pin or the default name refers to. */
cJSON *tapp_revision_data(const cJSON *spec);
/* A copy of `spec` with the templates and pins of a revision's `data`. Other pool entries stay. */
cJSON *tapp_revision_restore(const cJSON *spec, const cJSON *data);

typedef enum RolloutState {
    ROLLOUT_UNOBSERVED, /* the status is about an earlier generation */
    ROLLOUT_MOVING,
    ROLLOUT_PAUSED,
    ROLLOUT_STALLED,
    ROLLOUT_DONE, /* also when it has reached the partition */
} RolloutState;

/* `message` is the condition's own, or "". */
RolloutState tapp_rollout_state(const cJSON *tapp, const char **message);
