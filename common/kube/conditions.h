/* Standard status conditions. */
#pragma once

#include "base/json.h"

typedef enum Truth { TRUTH_FALSE, TRUTH_TRUE, TRUTH_UNKNOWN } Truth; /* a bool converts */

typedef struct Condition {
    const char *type;
    Truth status;
    const char *reason;
    const char *message; /* NULL is ""; cut to 32 KiB */
} Condition;

/* Sets one entry of `status.conditions`. Its lastTransitionTime becomes `now` only if its status changes.
 * A generation of 0 writes no observedGeneration. Returns whether anything changed. */
bool condition_set(cJSON *status, Condition condition, int64_t generation, int64_t now);
bool condition_remove(cJSON *status, const char *type);
cJSON *condition_find(const cJSON *status, const char *type);
/* TRUTH_UNKNOWN when absent. */
Truth condition_truth(const cJSON *status, const char *type);
