/* A KubeadmControlPlane's spec with its defaults, checked by the rules that admission may not have enforced. */
#pragma once

#include "base/json.h"
#include "base/version.h"
#include "pki/key.h"

typedef struct Spec {
    const char *invalid; /* what is wrong, or NULL. The other fields are usable either way */
    int replicas, max_surge;
    const char *version; /* with its v */
    Version release;
    bool stacked; /* etcd runs on the Machines */
    const cJSON *kubeadm, *cluster_configuration;
    const cJSON *machine_metadata, *machine_spec, *template_reference;
    const char *name_template;
    KeyAlgorithm algorithm;
    int64_t ca_days;
    int64_t rollout_after, expiry_days; /* 0 when unset */
    int64_t max_retry, retry_period, min_healthy_period;
} Spec;

Spec spec_read(const cJSON *control_plane);
/* Whether the Kubernetes version is 1.`minor` or later. */
bool spec_at_least(const Spec *spec, int minor);
/* Changes with the version, the template's reference and the kubeadm settings. */
const char *spec_hash(const Spec *spec);
/* Fills in the name template. `random` is five characters. */
int spec_machine_name(const Spec *spec, const char *control_plane, const char *cluster, const char *random,
                      const char **name, Error *err);
