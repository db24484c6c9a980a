/* The objects of a cluster at one moment. Keys are "namespace/name", or "name" for a cluster-scoped object. */
#pragma once

#include "kube/kind.h"

typedef struct Slot {
    const char *kind, *key;
    const cJSON *object; /* NULL once deleted */
    const cJSON *last;   /* the latest that had this key */
    int lives;           /* how many objects have had this key */
} Slot;

typedef VEC(Slot) World;
typedef VEC(const cJSON *) Objects;

/* One write, as the server stored it. */
typedef struct Change {
    const char *kind, *key;
    const cJSON *before, *after; /* NULL when it was absent, or is gone */
    int64_t revision;
} Change;

const char *object_key(const cJSON *object);
const char *object_name(const cJSON *object);
int64_t object_revision(const cJSON *object);
bool object_dying(const cJSON *object);
/* Whether the object's condition has this status. */
bool object_condition_is(const cJSON *object, const char *type, const char *status);
/* Whether it exists and its status is about its present generation. */
bool object_observed(const cJSON *object);

const cJSON *world_get(const World *world, const char *kind, const char *key);
/* Whether the object exists and holds every value of the YAML pattern. */
bool world_matches(const World *world, const char *kind, const char *key, const char *pattern);
/* In the order in which their keys first appeared. */
Objects world_list(const World *world, const char *kind);
/* Returns the object's slot, which lasts until the next call. */
const Slot *world_apply(World *world, const Change *change);

/* For stand-ins, whose view may be behind. These write only if the object is still as given. A PATCH is a merge patch,
 * and `subresource` may be NULL. */
void object_patch(const cJSON *object, const char *subresource, cJSON *patch);
void object_delete(const cJSON *object);
