/* `kcpd take-over`: frees the CRDs that Cluster API's own provider installed from its webhooks, and removes it.
 * The CRDs keep their schemas, and are never deleted. Each step may be run again. */
#pragma once

#include "base/json.h"

#define CONTROL_PLANE_CRD "kubeadmcontrolplanes.controlplane.cluster.x-k8s.io"
#define ANNOTATION_TAKEN_OVER "watchbill.dev/taken-over"

extern const char control_plane_crd[], control_plane_template_crd[];

/* Returns the exit status. argv[0] is the subcommand. */
int takeover_main(int argc, char **argv);

/* Pure. `existing` with no conversion, only v1beta2 served, and the defaults and rules of `ours`.
 * Fails if objects may be stored in another version. */
int takeover_crd(const cJSON *existing, const cJSON *ours, cJSON **out, Error *err);
/* Whether a CRD is upstream's and has not been taken over. */
bool takeover_is_due(const cJSON *crd);
