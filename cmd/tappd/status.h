/* Reads and writes a TApp's status. Pure. The two maps with an entry for each instance are scanned and patched entry
 * by entry, so a write is as small as the change. */
#pragma once

#include "plan.h"

typedef struct SavedStatus {
    cJSON *summary;   /* all but the two maps */
    Memory *memories; /* by id */
    int count;
    cJSON *strays; /* a patch that removes the maps' entries that are no ids */
} SavedStatus;

typedef struct Report {
    int64_t generation, now;
    bool observed;    /* false leaves observedGeneration as it is */
    const Spec *spec; /* NULL, with `plan`, for a TApp that cannot be read */
    const Plan *plan;
    int count; /* of the plan's memories */
    const char *current_revision, *update_revision;
    Problem problem;
} Report;

SavedStatus status_read(const char *text);
/* The merge patch for the object, or NULL if the status is right. */
cJSON *status_patch(const SavedStatus *saved, const Report *report);
/* Whether the saved status names this problem already. */
bool status_reports(const SavedStatus *saved, const Problem *problem);
const char *state_name(State state);
