/* Carries out one case. The proxy holds the chosen write while the run's own thread strikes, so nothing else touches
 * the daemon's processes. */
#pragma once

#include "faults/harness/cases.h"
#include "faults/harness/journal.h"
#include "faults/harness/replicas.h"

typedef struct Strike Strike;

/* Adds the flags that the daemon needs to get over this fault soon. */
void strike_add_flags(const Case *item, Strings *args);

/* Counting starts now. */
Strike *strike_arm(const Case *item, Replicas *replicas, Journal *journal) ALLOCATES;
bool strike_has_hit(const Strike *strike);

void strike_before_step(Strike *strike, const Step *step);
/* The run calls these when it has looked at the journal, when nothing moves any more, and when the last step is done.
 * Each says whether it did anything. After the last, nothing more is struck. */
bool strike_tend(Strike *strike);
bool strike_at_rest(Strike *strike);
bool strike_at_end(Strike *strike);
