/* Judges a run by its journal. */
#pragma once

#include "faults/harness/journal.h"
#include "faults/harness/scenario.h"

/* Replays the changes after `revision`, and fails the run at the first that breaks an invariant. */
void state_check_history(const Subject *subject, const Journal *journal, int64_t revision);

/* The present state, in a form that is equal for runs that came to the same end. */
cJSON *state_describe(const Subject *subject, const Journal *journal) ALLOCATES;
/* A line for each value that differs, or NULL. */
const char *state_difference(const cJSON *clean, const cJSON *found);

/* The first match of an extended regular expression, or NULL. `pattern` is a constant, or NULL. */
const char *first_match(const char *pattern, const char *text);
