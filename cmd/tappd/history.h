/* Decides which ControllerRevisions a TApp has. Pure. A revision is named after a hash of its templates and pins, so
 * going back to earlier ones gives the earlier revision a new number instead of making another. */
#pragma once

#include "plan.h"
#include "records.h"

typedef struct History {
    const char *update;  /* the name of the spec's revision; NULL when no history is kept */
    const char *current; /* the last that all instances reached, or NULL */
    bool create;
    const Entry *renumber;
    int64_t number; /* for either */
    Entries expired;
} History;

/* `found` are the revisions named after the TApp, and `current` is what its status says. */
History history_plan(const Entry *tapp, const Spec *spec, const Plan *plan, const Entries *found, const char *current);
cJSON *body_revision(const Entry *tapp, const Spec *spec, const History *history);
