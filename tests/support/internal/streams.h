/* The watches that pass through one proxy, and the faults on them. */
#pragma once

#include "support/internal/server.h"
#include "support/internal/upstream.h"

typedef struct Streams Streams;

typedef enum StreamFault { STREAM_SILENCE, STREAM_CUT, STREAM_CUT_MID_LINE, STREAM_INJECT, STREAM_END } StreamFault;

/* In the current arena. */
Streams *streams_new(void) ALLOCATES;
/* Answers `visit` with the events of `upstream`, which it takes over. */
void streams_serve(Streams *streams, const Visit *visit, Upstream *upstream);
void streams_lag(Streams *streams, const char *path, uint64_t delay);
/* Strikes the open watches of `path`, and says whether there was any. They send `line` first, unless it is NULL. */
bool streams_strike(Streams *streams, const char *path, StreamFault fault, const char *line);
