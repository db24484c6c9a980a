/* Cluster API's kinds, and the labels, annotations and field managers that kcpd shares with its other controllers. */
#pragma once

#include "kube/kind.h"

#define CONTROL_PLANE_FINALIZER "kubeadm.controlplane.cluster.x-k8s.io"

#define LABEL_CLUSTER "cluster.x-k8s.io/cluster-name"
#define LABEL_CONTROL_PLANE "cluster.x-k8s.io/control-plane"
#define LABEL_CONTROL_PLANE_NAME "cluster.x-k8s.io/control-plane-name"
#define LABEL_HASH "kubeadm.controlplane.cluster.x-k8s.io/hash"
#define LABEL_WATCH_FILTER "cluster.x-k8s.io/watch-filter"
#define LABEL_NODE_ROLE "node-role.kubernetes.io/control-plane"
#define LABEL_OLD_NODE_ROLE "node-role.kubernetes.io/master"

#define HOOK_PREFIX "pre-terminate.delete.hook.machine.cluster.x-k8s.io"
#define ANNOTATION_HOOK HOOK_PREFIX "/kcp-cleanup"
#define ANNOTATION_CLONED_NAME "cluster.x-k8s.io/cloned-from-name"
#define ANNOTATION_CLONED_KIND "cluster.x-k8s.io/cloned-from-groupkind"
#define ANNOTATION_EXPIRY "machine.cluster.x-k8s.io/certificates-expiry"
#define ANNOTATION_REMEDIATING "controlplane.cluster.x-k8s.io/remediation-in-progress"
#define ANNOTATION_REMEDIATION_FOR "controlplane.cluster.x-k8s.io/remediation-for"
#define ANNOTATION_SKIP_COREDNS "controlplane.cluster.x-k8s.io/skip-coredns"
#define ANNOTATION_SKIP_KUBE_PROXY "controlplane.cluster.x-k8s.io/skip-kube-proxy"
#define ANNOTATION_PAUSED "cluster.x-k8s.io/paused"
#define ANNOTATION_DELETE_MACHINE "cluster.x-k8s.io/delete-machine"
#define ANNOTATION_REMEDIATE_MACHINE "cluster.x-k8s.io/remediate-machine"
#define ANNOTATION_UPGRADE_STEP "topology.internal.cluster.x-k8s.io/upgrade-step"
#define ANNOTATION_NEXT_MACHINE "watchbill.dev/next-machine"

/* Of a control plane, and of its Cluster. */
#define STATUS_INITIALIZED "status.initialization.controlPlaneInitialized"

#define MANAGER_MAIN "capi-kubeadmcontrolplane"
#define MANAGER_METADATA "capi-kubeadmcontrolplane-metadata"

#define BOOTSTRAP_GROUP "bootstrap.cluster.x-k8s.io"
#define SECRET_TYPE "cluster.x-k8s.io/secret"
#define WORKLOAD_NAMESPACE "kube-system"

#define ORIGINAL_NAMESPACE "capi-kubeadm-control-plane-system"
#define ORIGINAL_DEPLOYMENT "capi-kubeadm-control-plane-controller-manager"

enum { DAY_SECONDS = 24 * 60 * 60 };

extern const Kind kind_control_plane, kind_cluster, kind_machine, kind_machine_pool, kind_kubeadm_config;

const char *name_of(const cJSON *object);
const char *uid_of(const cJSON *object);
const char *version_of(const cJSON *object); /* its resourceVersion */
bool is_deleting(const cJSON *object);
bool has_finalizer(const cJSON *object, const char *finalizer);
bool is_controlled_by(const cJSON *object, const cJSON *owner);
/* The first owner reference to an object of this kind, controller or not; or NULL. */
const cJSON *owner_of_kind(const cJSON *object, const Kind *kind);

/* The two labels that all of a cluster's control plane Machines have, and a selector for them. */
cJSON *control_plane_labels(const char *cluster);
const char *control_plane_selector(const char *cluster);
/* A control plane's name as a label value. */
const char *control_plane_name_label(const char *name);
uint32_t fnv1a_32(const char *text);
