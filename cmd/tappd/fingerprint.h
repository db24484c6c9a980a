/* Fingerprints: what a pod remembers of the template that it was made from.
 * A template is hashed in a canonical form, so a user's YAML and the original controller's rewrite of it hash alike.
 * It is hashed in parts, so that comparing two fingerprints says how a pod can be brought up to date.
 * Running pods carry these values: a change to the form or the hashing would restart every one of them. */
#pragma once

#include "base/json.h"

typedef enum Part {
    PART_FIXED,     /* all of the pod spec that only a new pod can change */
    PART_IMAGES,    /* of containers and native sidecars */
    PART_RESOURCES, /* their CPU and memory */
    PART_METADATA,  /* labels and annotations */
    PART_WIRING,    /* the TApp's serviceName and the names of its claim templates */
    PART_COUNT,
} Part;

typedef unsigned Parts; /* a set */
#define PART_BIT(part) (1U << (part))

typedef struct Fingerprint {
    uint64_t parts[PART_COUNT]; /* 0 stands for an unknown earlier value */
} Fingerprint;

/* Splits a PodTemplateSpec, or a pod, into the canonical trees of all parts but the wiring. Any JSON is accepted. */
void template_split(const cJSON *template, cJSON *trees[PART_WIRING]);
Fingerprint fingerprint_of(const cJSON *template, uint64_t wiring);
Parts fingerprint_difference(const Fingerprint *a, const Fingerprint *b);

char *fingerprint_format(const Fingerprint *fingerprint);
bool fingerprint_parse(const char *text, Fingerprint *out);

/* The values of the original's two hash labels. */
uint64_t fingerprint_template_hash(const Fingerprint *fingerprint);
uint64_t fingerprint_spec_hash(const Fingerprint *fingerprint);

/* The containers of a pod spec that can change in place: all but the init containers that run to their end. */
JsonNodes lasting_containers(const cJSON *pod_spec, const char *list);
extern const char *const container_lists[2];
