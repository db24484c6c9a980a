/* What each program holds of memory, descriptors and threads, round by round, and whether that stays flat. */
#pragma once

#include "support/harness.h"

enum { WEAR_MEMORY, WEAR_DESCRIPTORS, WEAR_THREADS, WEAR_MEASURES };

typedef struct Reading {
    pid_t pid;
    long values[WEAR_MEASURES]; /* memory is RssAnon, in KiB */
} Reading;

typedef struct Wear {
    const char *program;
    VEC(Reading) readings;
} Wear;

/* Adds a reading of the process, in the current arena. */
void wear_read(Wear *wear, pid_t pid);
/* Judges the process that has the most readings, since a restart hides a leak. Its first third is warm-up; the median
 * of the last third must not be above that of the second by more than a measure's slack.
 * Returns whether all is flat, and a line of figures in the current arena. */
bool wear_is_flat(const Wear *wear, const char **figures);
