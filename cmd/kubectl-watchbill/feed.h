/* Hands the latest state of one watched object from the I/O thread to the main one. */
#pragma once

#include "session.h"

typedef struct Feed Feed;

typedef struct News {
    const cJSON *object; /* if it may have changed */
    bool gone;           /* deleted, or replaced by another of its name */
    int failure;         /* if a try has failed; the watch goes on */
    Error error;
} News;

Feed *feed_open(const Session *session, ObjectRef ref);
void feed_close(Feed **feed); /* for AUTO; accepts NULL */
/* All that happened since the last call, in the current arena. It is empty if `deadline` came first. */
News feed_wait(Feed *feed, uint64_t deadline);
