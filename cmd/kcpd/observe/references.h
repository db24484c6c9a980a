/* Finds the kind that a reference's group and kind name mean, by the contract label of its CRD.
 * Answers are kept for a minute. Any worker may call it. */
#pragma once

#include "kube/discovery.h"

typedef struct References {
    pthread_mutex_t lock;
    Discovery *discovery;
    struct Reference *known;
} References;

void references_open(References *references, Kube *kube);
/* The kind lasts as long as the process. */
int references_find(References *references, Kube *kube, const char *group, const char *kind, const Kind **out,
                    Error *err);

/* Pure. The highest version that a CRD's contract label lists, or NULL. */
const char *contract_version(const cJSON *crd);
