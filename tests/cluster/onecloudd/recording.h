/* The objects that cloudpods-operator made, from the outside data. A test that asks for one skips without it. */
#pragma once

#include "scene.h"

/* `file` is a name such as "deployments.json". */
cJSON *recorded(const char *recording, const char *file);
/* The servers and Nodes that the recording was made with. */
Scene recording_scene(const char *recording);
/* Starts the daemon, with the recordings' ports led to the scene's servers. `flag` may be NULL. */
void recording_run(Scene *scene, const char *flag);
/* Creates the cluster and all its objects, with new certificates of the recorded shape. */
void recording_load(const char *recording);

typedef struct RecordedKind {
    const char *kind, *file;
} RecordedKind;

extern const RecordedKind recorded_kinds[7];
