/* The names and kinds that registryd, upgraded and cloudsyncd share with Containership's coordinator and each other. */
#pragma once

#include "kube/kind.h"

/* Every custom resource lives here. */
#define HOME_NAMESPACE "containership-core"
#define ORIGINAL_COORDINATOR HOME_NAMESPACE "/cloud-coordinator"

/* "true" on all that a termination removes. */
#define MANAGED_LABEL "containership.io/managed"
#define MANAGED_SELECTOR MANAGED_LABEL "=true"

/* The ServiceAccount that registryd keeps in every namespace. */
#define SHARED_ACCOUNT "containership"
/* On each of registryd's copies of a pull Secret, with the Registry's name. */
#define REGISTRY_LABEL "controller"
#define PULL_SECRET_SELECTOR MANAGED_SELECTOR "," REGISTRY_LABEL
/* On a ServiceAccount: the imagePullSecrets entries that registryd added, joined by commas. */
#define ADDED_ANNOTATION "watchbill.dev/pull-secrets"

/* On a Node that upgraded cordoned, with the UID of the upgrade. It goes together with spec.unschedulable. */
#define CORDON_ANNOTATION "watchbill.dev/cordoned-for"

extern const Kind kind_registry, kind_plugin, kind_user, kind_cluster_upgrade;

/* Whether an object carries the managed label. */
bool containership_manages(JsonText object);
