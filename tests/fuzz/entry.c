/* What libFuzzer, or replay.c, calls for each input. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    ARENA_SCOPE(arena);
    fuzz_one(arena_copy(bytes, size), size);
    return 0;
}
