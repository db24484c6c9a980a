/* A small seeded generator, so that a failing property test can be repeated. */
#pragma once

#include <stdint.h>

static inline unsigned seeded_below(uint64_t *state, unsigned limit) {
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (unsigned)(*state >> 33) % limit;
}
