/* When a child is restarted, and what its election is told meanwhile. Pure functions. */
#pragma once

#include "base/clock.h"
#include "runtime/grants.h"

#define STABLE_UPTIME (30 * SECOND) /* a child that lasts so long starts with a clean record */

enum { CRASH_LOOP = 3 }; /* crashes in a row that make a loop */

/* The number of crashes in a row, once a run of `uptime` has ended. Refused settings count as a loop at once. */
unsigned policy_count_crash(unsigned earlier, uint64_t uptime, bool refused_settings);
/* None after the first crash, `first` after the second, and then doubling up to `cap`. */
uint64_t policy_restart_delay(unsigned crashes, uint64_t first, uint64_t cap);

/* A new process is not in charge until it says that it is able. Until then it gets no grants, and we answer for it. */
typedef struct Tenure {
    bool in_charge, killed, stopping;
    Standing reported;
    uint64_t probation_until; /* after a crash loop, it is not believed before this */
    uint64_t held_until;      /* after a single crash, the Leases are kept for it until this */
} Tenure;

bool policy_takes_charge(const Tenure *tenure, uint64_t now);
/* `serial` is that of the latest grants. */
Standing policy_standing(const Tenure *tenure, uint64_t serial, uint64_t now);
