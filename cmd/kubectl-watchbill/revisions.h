/* A TApp's revisions, and the way back to one. All of it is pure. */
#pragma once

#include "base/json.h"

typedef struct Revision {
    const cJSON *object;
    long long number;
    bool latest;   /* the spec has its templates */
    bool complete; /* the last that every pod had */
} Revision;

typedef VEC(Revision) Revisions;

/* Those of `listed` that the TApp controls, oldest first. */
Revisions revisions_of(const cJSON *tapp, const cJSON *listed);
/* With a `number` of 0, the newest whose templates the spec does not have. An error names those that exist. */
int revisions_choose(const Revisions *revisions, long long number, const Revision **out, Error *err);
/* The images of its containers, each once. */
Strings revision_images(const Revision *revision);
/* The JSON patch that takes the TApp back. */
cJSON *revision_undo_patch(const cJSON *tapp, const Revision *revision);
