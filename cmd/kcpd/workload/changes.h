/* The writes that bring a workload cluster in line with the spec. Pure: objects in, a list of requests out.
 * An object that does not exist is NULL. Whatever no rule names survives, and what is right is not written. */
#pragma once

#include "kube/request.h"
#include "model/spec.h"

typedef struct Edit {
    KubeRequest request;
    cJSON
        *object; /* as it was read; the request is locked to its version, which follows each write. NULL for a create */
} Edit;

typedef VEC(Edit) Edits;

void edits_patch(Edits *edits, KubeVerb verb, const Kind *kind, cJSON *object, const cJSON *patch);

/* The ConfigMap kubeadm-config: for the Machines of a rollout, for a new CoreDNS, and after a Node has left. */
int edit_kubeadm_config(const Spec *spec, cJSON *map, Edits *edits, Error *err);
int edit_kubeadm_dns(const Spec *spec, cJSON *map, Edits *edits, Error *err);
int edit_kubeadm_endpoints(cJSON *map, const char *node, Edits *edits, Error *err);

/* Creates of the roles and bindings that kubeadm of this version expects; make only those that are missing. */
Edits wanted_permissions(const Spec *spec);
/* The kubelets' ConfigMap of this minor version plus `offset`; NULL for versions that share one. */
const char *kubelet_config_name(const Spec *spec, int offset);
int edit_kubelet_config(const Spec *spec, const cJSON *current, const cJSON *previous, Edits *edits, Error *err);

int edit_kube_proxy(const Spec *spec, cJSON *daemon_set, Edits *edits, Error *err);

typedef struct CoreDns {
    cJSON *deployment, *config_map, *kubeadm_config;
} CoreDns;

/* The writes may stop after any one; the next call then finishes the job. `warning` is set or left alone. */
int edit_coredns(const Spec *spec, const CoreDns *dns, Edits *edits, const char **warning, Error *err);
