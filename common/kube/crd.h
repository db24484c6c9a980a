/* Installs and updates CustomResourceDefinitions. Ours carry their schema's revision in an annotation, and an older
 * revision never replaces a newer one. */
#pragma once

#include "kube/client.h"

#define CRD_REVISION_ANNOTATION "watchbill.dev/schema-revision"

typedef struct CrdSpec {
    const char *manifest; /* YAML; NULL ends a table */
    bool keep_foreign;    /* leave alone a CRD of this name that is not ours */
} CrdSpec;

typedef enum CrdStep { CRD_KEEP, CRD_CREATE, CRD_UPDATE } CrdStep;

/* Pure. `existing` is NULL when absent. For a create or an update, `body` is the object to send. An update keeps
 * others' labels and annotations, the resourceVersion, and every version that objects are stored in. */
CrdStep crd_plan(const cJSON *wanted, const cJSON *existing, bool keep_foreign, cJSON **body);
/* None of ours does, so such a CRD was applied by another, even if it still carries our revision. */
bool crd_converts_by_webhook(const cJSON *crd);
bool crd_established(const cJSON *crd);
