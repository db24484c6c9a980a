/* The built-in kinds that the daemons use, and the metadata that every object has. */
#include "kube/kind.h"

#include "base/text.h"

#define RBAC "rbac.authorization.k8s.io/v1"

const Kind kind_namespace = {"v1", "Namespace", "namespaces", false};
const Kind kind_node = {"v1", "Node", "nodes", false};
const Kind kind_pod = {"v1", "Pod", "pods", true};
const Kind kind_secret = {"v1", "Secret", "secrets", true};
const Kind kind_config_map = {"v1", "ConfigMap", "configmaps", true};
const Kind kind_service_account = {"v1", "ServiceAccount", "serviceaccounts", true};
const Kind kind_service = {"v1", "Service", "services", true};
const Kind kind_claim = {"v1", "PersistentVolumeClaim", "persistentvolumeclaims", true};
const Kind kind_event = {"v1", "Event", "events", true};
const Kind kind_deployment = {"apps/v1", "Deployment", "deployments", true};
const Kind kind_daemon_set = {"apps/v1", "DaemonSet", "daemonsets", true};
const Kind kind_stateful_set = {"apps/v1", "StatefulSet", "statefulsets", true};
const Kind kind_controller_revision = {"apps/v1", "ControllerRevision", "controllerrevisions", true};
const Kind kind_job = {"batch/v1", "Job", "jobs", true};
const Kind kind_cron_job = {"batch/v1", "CronJob", "cronjobs", true};
const Kind kind_ingress = {"networking.k8s.io/v1", "Ingress", "ingresses", true};
const Kind kind_lease = {"coordination.k8s.io/v1", "Lease", "leases", true};
const Kind kind_crd = {"apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions", false};
const Kind kind_role = {RBAC, "Role", "roles", true};
const Kind kind_role_binding = {RBAC, "RoleBinding", "rolebindings", true};
const Kind kind_cluster_role = {RBAC, "ClusterRole", "clusterroles", false};
const Kind kind_cluster_role_binding = {RBAC, "ClusterRoleBinding", "clusterrolebindings", false};

/* The core group has no name. */
static size_t group_length(const char *api_version) {
    const char *slash = strchr(api_version, '/');
    return slash ? (size_t)(slash - api_version) : 0;
}

bool kind_same_group(const char *api_version, const char *other) {
    if (text_empty(api_version) || text_empty(other))
        return false;
    size_t length = group_length(api_version);
    return length == group_length(other) && strncmp(api_version, other, length) == 0;
}

bool kind_is(const Kind *kind, const char *api_version, const char *name) {
    return text_equal(kind->name, name) && kind_same_group(kind->api_version, api_version);
}

ObjectRef object_ref(const Kind *kind, const cJSON *object) {
    const cJSON *metadata = json_member(object, "metadata");
    return (ObjectRef){
        .kind = kind,
        .namespace = kind->namespaced ? json_string(metadata, "namespace") : NULL,
        .name = json_string(metadata, "name"),
        .uid = json_string(metadata, "uid"),
    };
}

cJSON *object_new(const Kind *kind, const char *namespace, const char *name) {
    return json_make("{'apiVersion': %s, 'kind': %s, 'metadata': {'name': %s, 'namespace': %s}}", kind->api_version,
                     kind->name, name, kind->namespaced ? text_or(namespace, NULL) : NULL);
}

const char *object_label(const cJSON *object, const char *key) {
    return json_member_string(json_get(object, "metadata.labels"), key);
}

const char *object_annotation(const cJSON *object, const char *key) {
    return json_member_string(json_get(object, "metadata.annotations"), key);
}

cJSON *object_controller(const cJSON *object) {
    JSON_EACH(reference, json_get(object, "metadata.ownerReferences"))
        if (json_bool(reference, "controller", false))
            return reference;
    return NULL;
}

cJSON *owner_reference(ObjectRef owner, bool block_owner_deletion) {
    cJSON *reference = json_make("{'apiVersion': %s, 'kind': %s, 'name': %s, 'uid': %s, 'controller': true}",
                                 owner.kind->api_version, owner.kind->name, owner.name, owner.uid);
    if (block_owner_deletion)
        json_set_member(reference, "blockOwnerDeletion", cJSON_CreateTrue());
    return reference;
}
