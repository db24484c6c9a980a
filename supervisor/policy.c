/* The supervisor's decisions about one child. */
#include "policy.h"

unsigned policy_count_crash(unsigned earlier, uint64_t uptime, bool refused_settings) {
    unsigned crashes = uptime >= STABLE_UPTIME ? 1 : earlier + 1;
    return refused_settings ? MAX(crashes, CRASH_LOOP) : crashes;
}

uint64_t policy_restart_delay(unsigned crashes, uint64_t first, uint64_t cap) {
    return crashes <= 1 ? 0 : backoff_delay(MIN(first, cap), cap, crashes - 2);
}

bool policy_takes_charge(const Tenure *tenure, uint64_t now) {
    return !tenure->in_charge && !tenure->killed && !tenure->stopping && tenure->reported.able &&
           now >= tenure->probation_until;
}

Standing policy_standing(const Tenure *tenure, uint64_t serial, uint64_t now) {
    /* A process that has had no grants has no write in flight. One that we killed may, until it is gone. */
    Standing standing = tenure->in_charge ? tenure->reported : (Standing){.serial = serial};
    if (!tenure->in_charge || tenure->killed)
        standing.able = now < tenure->held_until;
    if (tenure->stopping)
        standing.able = false;
    return standing;
}
