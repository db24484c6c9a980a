/* A token bucket. */
#pragma once

#include "base/clock.h"

typedef struct RateLimit {
    double per_second; /* 0 or less is no limit */
    int burst;
    uint64_t full_at; /* when every token will be back */
} RateLimit;

/* Takes a token and returns 0, or returns the time at which there will be one. */
static inline uint64_t rate_limit_take(RateLimit *limit, uint64_t now) {
    if (limit->per_second <= 0)
        return 0;
    uint64_t interval = (uint64_t)MIN(SECOND / limit->per_second, (double)HOUR);
    uint64_t allowance = interval * (uint64_t)MAX(limit->burst - 1, 0);
    if (limit->full_at > now + allowance)
        return limit->full_at - allowance;
    limit->full_at = MAX(limit->full_at, now) + interval;
    return 0;
}
