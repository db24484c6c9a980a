/* A plugin's manifests and Jobs, checked and put in the order in which they are applied. All of it is pure. */
#pragma once

#include "kube/kind.h"

enum { BUNDLE_OBJECT_LIMIT = 5000, BUNDLE_JOB_LIMIT = 100 };

typedef enum JobPhase { PRE_APPLY, POST_APPLY, JOB_PHASE_COUNT } JobPhase;

extern const char *const job_phase_names[JOB_PHASE_COUNT];

typedef struct Manifest {
    cJSON *body;
    const char *api_version, *kind_name, *name;
    const char *namespace; /* the home namespace if it names none; NULL once its kind is known to have none */
    unsigned stage;        /* objects of one stage are applied together, after those of lower stages */
    size_t position;       /* in the source */
    const cJSON *crd;      /* the definition of its kind, if the bundle holds it */
    const Kind *kind;      /* from `crd`, or else left for discovery; NULL while the server does not know it */
} Manifest;

typedef struct Bundle {
    VEC(Manifest) manifests; /* by stage */
    JsonNodes jobs[JOB_PHASE_COUNT];
} Bundle;

/* Points into `content`, which is {manifests, jobs}. If `strict`, an unknown list of Jobs is an error.
 * `culprit` is the node at fault. */
int bundle_read(const cJSON *content, bool strict, Bundle *out, const cJSON **culprit, Error *err);

/* "apps" for apps/v1, and "" for v1. */
const char *api_group(const char *api_version);
