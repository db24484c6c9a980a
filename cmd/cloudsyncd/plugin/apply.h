/* Applies a plugin's objects, stage by stage, and repairs them. */
#pragma once

#include "plugin/work.h"

typedef struct Target {
    Work *work;
    Manifest manifest;
    Record *record;   /* NULL while the server does not know its kind */
    const char *hash; /* of the body */
    bool observed;
    Live live;
} Target;

typedef VEC(Target) Targets; /* by stage */

typedef enum Need { NEED_NOTHING, NEED_APPLY, NEED_REPAIR } Need;

/* Pure. Turns a manifest into the body of an apply, and returns the hash that it now carries. */
const char *manifest_prepare(Manifest *manifest, const Marks *marks);
/* Pure. */
Need target_need(const Target *target);

/* Finds each manifest's kind, and brings the inventory in line: what the bundle lacks is marked as dropped. */
int targets_resolve(Work *work, const Bundle *bundle, Targets *out, Error *err);
/* Reads the objects that have been applied before; with `all`, also the others. Sets work->unavailable. */
int targets_observe(Work *work, Targets *targets, bool all, Error *err);
/* For a version that somebody else installed: a Job that its time to live has removed counts as applied. */
void targets_skip_expired(Targets *targets);
/* Adds the applies that are needed. Returns whether any is more than a repair. */
bool targets_apply(Work *work, Targets *targets);
