/* Entries made from text, as a watch would make them. They last until the test ends. */
#pragma once

#include "runtime/stored.h"
#include "support/fixture.h"

static inline JsonText text_of(const cJSON *object) {
    const char *text = json_print(object);
    return (JsonText){text, strlen(text)};
}

static inline void release_at_end(void *stored) {
    stored_release(stored);
}

static inline Stored *sample(const WatchSpec *spec, const cJSON *object) {
    JsonText text = text_of(object);
    Metadata metadata = metadata_scan(text);
    Stored *stored = stored_new(spec, text, &metadata, 1);
    test_at_end(END_MEMORY, release_at_end, stored);
    return stored;
}
