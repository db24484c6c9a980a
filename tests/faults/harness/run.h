/* One run of a scenario. These are bodies for test_apart, and start from the cluster as they find it. */
#pragma once

#include "faults/harness/cases.h"

typedef struct Trial {
    const Scenario *scenario;
    const char *token; /* of the daemon's ServiceAccount */
    const cJSON *saved;
    const Case *item;
    const cJSON *clean; /* the end state to reach; NULL in the clean run */
    uint64_t patience;  /* for that state, once all else is done */
} Trial;

/* Each leaves RUN_RESULT in its folder. This takes only the given steps, and leaves {"saved": the mocks' state}. */
void run_given(void *trial);
/* Leaves {"hit": whether the fault struck}, and from the clean run "state" and "points". */
void run_steps(void *trial);
#define RUN_RESULT "result.json"
