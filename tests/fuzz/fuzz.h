/* A fuzz target is tests/fuzz/PROGRAM/NAME.c, which defines fuzz_one, and its corpus NAME.corpus beside it. */
#pragma once

#include "base/arena.h"
#include "base/text.h"
#include <stdio.h>

/* Runs in an arena of its own. `text` is exactly `size` bytes and a NUL. */
void fuzz_one(const char *text, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* A copy with no NUL after it, so that ASan sees a read past its end. */
static inline const char *unterminated(const char *text, size_t size) {
    return memcpy(arena_take(size ? size : 1), text, size);
}

/* Other bytes are printed as U+FFFD, and so do not read back the same. */
static inline bool is_utf8(const char *text) {
    while (*text && utf8_length(text) > 0)
        text += utf8_length(text);
    return !*text;
}

#define HOLDS(property)                                                              \
    do {                                                                             \
        if (!(property)) {                                                           \
            fprintf(stderr, "%s:%d: not true: %s\n", __FILE__, __LINE__, #property); \
            abort();                                                                 \
        }                                                                            \
    } while (0)
