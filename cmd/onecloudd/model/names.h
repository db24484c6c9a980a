/* The labels and annotations that onecloudd reads and writes. */
#pragma once

#define MANAGED_SELECTOR "app.kubernetes.io/managed-by=onecloud-operator"
#define INSTANCE_LABEL "app.kubernetes.io/instance"
#define COMPONENT_LABEL "app.kubernetes.io/component"
#define EDITION_ANNOTATION "onecloud.yunion.io/edition"
#define LAST_APPLIED "onecloud.yunion.io/last-applied-configuration"
#define CLUSTER_CONFIG_KEY "OnecloudClusterConfig"
#define PLATFORM_ACCOUNT "onecloud-operator"
#define COMPOSE_CLUSTER "docker-compose-cluster"

/* On a cluster: "all", or a list of Kind/name. It releases changes that were held at take-over. */
#define APPROVE_ANNOTATION "watchbill.dev/approve-changes"
/* On a ConfigMap or Secret, once we have changed it in a way that its readers must restart for. */
#define REVISION_ANNOTATION "watchbill.dev/revision"
/* On a pod template: a digest of the revisions of what it mounts. Absent while none has one. */
#define INPUTS_ANNOTATION "watchbill.dev/inputs"
/* On etcd's Secrets and pods, once its CA bundle has grown. */
#define TRUST_ANNOTATION "watchbill.dev/trust"
/* On a Deployment that has no resources because the spec asked for none. */
#define UNLIMITED_ANNOTATION "watchbill.dev/resources-disabled"
