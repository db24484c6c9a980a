/* The kinds that Watchbill's daemons serve, and what the plugin can do with each. */
#pragma once

#include "kube/kind.h"
#include "verdict.h"

typedef enum Ability {
    CAN_FOLLOW = 1 << 0,
    CAN_PAUSE = 1 << 1,
    HAS_REVISIONS = 1 << 2,
} Ability;

typedef struct Resource {
    const Kind *kind;
    const char *daemon;
    Judge *judge;
    unsigned abilities;
    const char *short_names; /* joined by spaces */
    const char *home;        /* the only namespace in which it is served, or NULL */
    /* A pause is a boolean at this path, or else the presence of this annotation. */
    const char *pause_field, *pause_annotation;
} Resource;

enum { RESOURCE_COUNT = 6 };
/* One for each daemon. */
extern const Resource resources[RESOURCE_COUNT];

/* The kind's name in lower case. */
const char *resource_word(const Resource *resource);
/* Takes any spelling that kubectl does: TApp, tapps, cup, tapps.apps.tkestack.io, tapps.v1.apps.tkestack.io. */
const Resource *resource_find(const char *spelling);
/* The words of the kinds that have `ability`. */
Strings resource_words(Ability ability);

bool resource_is_paused(const Resource *resource, const cJSON *object);
/* A merge patch. */
cJSON *resource_pause_patch(const Resource *resource, bool paused);
