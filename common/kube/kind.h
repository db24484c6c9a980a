/* Kinds of object, and references to single objects. */
#pragma once

#include "base/json.h"

typedef struct Kind {
    const char *api_version; /* "v1" or "group/version" */
    const char *name;
    const char *plural;
    bool namespaced;
} Kind;

extern const Kind kind_namespace, kind_node, kind_pod, kind_secret, kind_config_map, kind_service_account, kind_service,
    kind_claim, kind_event, kind_deployment, kind_daemon_set, kind_stateful_set, kind_controller_revision, kind_job,
    kind_cron_job, kind_ingress, kind_lease, kind_crd, kind_role, kind_role_binding, kind_cluster_role,
    kind_cluster_role_binding;

/* Whether two apiVersions are of one group. */
bool kind_same_group(const char *api_version, const char *other);
/* Whether an apiVersion and a kind's name mean `kind`, in any version. */
bool kind_is(const Kind *kind, const char *api_version, const char *name);

typedef struct ObjectRef {
    const Kind *kind;
    const char *namespace; /* NULL when cluster-scoped */
    const char *name;
    const char *uid;
} ObjectRef;

/* Points into `object`. */
ObjectRef object_ref(const Kind *kind, const cJSON *object);
/* {apiVersion, kind, metadata: {name, namespace}} */
cJSON *object_new(const Kind *kind, const char *namespace, const char *name);
const char *object_label(const cJSON *object, const char *key);
const char *object_annotation(const cJSON *object, const char *key);
/* The owner reference that has `controller: true`, or NULL. */
cJSON *object_controller(const cJSON *object);
/* An owner reference with `controller: true`. */
cJSON *owner_reference(ObjectRef owner, bool block_owner_deletion);
