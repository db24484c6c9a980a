/* The objects and patches that tappd sends for an instance. Pure. Patches of pods are strategic merge patches, which
 * pair containers by name and conditions by type. */
#pragma once

#include "kube/kind.h"
#include "spec.h"

char *pod_name(const char *tapp, int id);
char *claim_name(const char *claim_template, const char *tapp, int id);

cJSON *body_pod(ObjectRef tapp, const Spec *spec, const Template *template, int id, int attempt);
cJSON *body_claim(ObjectRef tapp, const Spec *spec, const ClaimTemplate *template, int id);

/* For the pod's status. Closing the gate also takes Ready away at once; only the kubelet gives it back. */
cJSON *patch_gate(bool open, int64_t now);
/* Marks a pod of the original's making, and changes nothing else. */
cJSON *patch_stamp(const Template *template, const Fingerprint *verdict);
/* Brings the metadata of `pod`, and its images if they are among `changes`, to the template. */
cJSON *patch_update(const Template *template, const cJSON *pod, Parts changes);
/* For the pod's resize subresource. */
cJSON *patch_resize(const Template *template);
