/* Records core/v1 Events in the background. It never blocks or fails its caller: repeats raise a count, similar
 * messages are merged, each object has a budget, and what exceeds the queue is dropped. */
#pragma once

#include "kube/client.h"

typedef struct Recorder Recorder;

typedef enum EventType { EVENT_NORMAL, EVENT_WARNING } EventType;

/* Any thread may call all of these. Free the recorder before its client; unsent Events are dropped. */
Recorder *recorder_new(Kube *kube, const char *component);
void recorder_free(Recorder *recorder);
/* Copies its arguments. The Event is sent under `guard`, and dropped if that refuses. */
void recorder_add(Recorder *recorder, const WriteGuard *guard, ObjectRef object, EventType type, const char *reason,
                  const char *message);
/* Whether a write of this shard is in flight. */
bool recorder_busy(Recorder *recorder, unsigned shard);
