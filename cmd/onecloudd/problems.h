/* What keeps a platform from being complete, gathered during a pass for its conditions. */
#pragma once

#include "base/vec.h"

typedef struct Problem {
    const char *reason; /* a constant */
    const char *message;
} Problem;

typedef VEC(Problem) Problems;

/* Adds it to the current arena, unless it is there already. */
void problems_add(Problems *problems, const char *reason, const char *format, ...) PRINTF(3, 4);
/* The first few messages as one. */
const char *problems_describe(const Problems *problems);
