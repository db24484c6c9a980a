/* Shows a rollout's progress: on a terminal as one line that is redrawn, and elsewhere as a line for each change. */
#pragma once

#include "verdict.h"

typedef struct Progress {
    const char *label;
    bool live; /* stdout is a terminal */
    int64_t began;
    char *shown; /* on the heap */
} Progress;

Progress progress_begin(const char *label);
void progress_show(Progress *progress, const Verdict *verdict);
/* Takes a terminal's line away, so that something else can be printed. */
void progress_erase(const Progress *progress);
void progress_end(Progress *progress);

/* "Reason: message" */
const char *verdict_text(const Verdict *verdict);
/* The line for a terminal of `width` columns. */
const char *progress_line(const char *label, const Verdict *verdict, const char *elapsed, size_t width);
