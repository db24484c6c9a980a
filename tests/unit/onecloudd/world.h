/* A platform's objects in memory, to which plans are applied. Every login works, and pods are ready at once. */
#pragma once

#include "base/text.h"
#include "plan.h"
#include "support/objects.h"

#define DAY INT64_C(86400)

typedef struct World {
    Settings settings;
    cJSON *cluster;
    cJSON *objects; /* by Kind/name */
    NodeFacts nodes;
    Strings etcd_trust, etcd_versions;
    int64_t now;
} World;

/* `spec` is YAML, merged into one that is valid. */
World *world_new(const char *spec);
/* Merges YAML into the cluster. */
void world_edit(World *world, const char *patch);
const Plan *world_plan(const World *world);
/* Plans once, and applies that. Returns the objects that were written, as Kind/name with spaces between. */
const char *world_step(World *world);
/* Steps until nothing is written, and returns all that were, sorted. */
const char *world_settle(World *world);

/* NULL if absent. `name` has no prefix. */
cJSON *world_get(const World *world, const char *kind, const char *name);
cJSON *world_pod(const World *world, const char *kind, const char *name);
int world_count(const World *world, const char *kind);
const char *world_image(const World *world, const char *name);

/* The model of a cluster with this spec. `rows` replace the catalogue unless NULL. */
const Model *model_of(const char *spec, const Settings *settings, const cJSON *rows);
