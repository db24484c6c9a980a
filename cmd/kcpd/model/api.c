#include "model/api.h"

#include "base/text.h"
#include "kube/names.h"

const Kind kind_control_plane = {"controlplane.cluster.x-k8s.io/v1beta2", "KubeadmControlPlane", "kubeadmcontrolplanes",
                                 true};
const Kind kind_cluster = {"cluster.x-k8s.io/v1beta2", "Cluster", "clusters", true};
const Kind kind_machine = {"cluster.x-k8s.io/v1beta2", "Machine", "machines", true};
const Kind kind_machine_pool = {"cluster.x-k8s.io/v1beta2", "MachinePool", "machinepools", true};
const Kind kind_kubeadm_config = {BOOTSTRAP_GROUP "/v1beta2", "KubeadmConfig", "kubeadmconfigs", true};

const char *name_of(const cJSON *object) {
    return json_string(object, "metadata.name");
}

const char *uid_of(const cJSON *object) {
    return json_string(object, "metadata.uid");
}

const char *version_of(const cJSON *object) {
    return json_string(object, "metadata.resourceVersion");
}

bool is_deleting(const cJSON *object) {
    return json_get(object, "metadata.deletionTimestamp") != NULL;
}

bool has_finalizer(const cJSON *object, const char *finalizer) {
    Strings finalizers = json_strings(object, "metadata.finalizers");
    return strings_contain(&finalizers, finalizer);
}

bool is_controlled_by(const cJSON *object, const cJSON *owner) {
    const char *uid = json_string(object_controller(object), "uid");
    return uid && text_equal(uid, uid_of(owner));
}

const cJSON *owner_of_kind(const cJSON *object, const Kind *kind) {
    JSON_EACH(owner, json_get(object, "metadata.ownerReferences"))
        if (kind_is(kind, text_or(json_string(owner, "apiVersion"), ""), text_or(json_string(owner, "kind"), "")))
            return owner;
    return NULL;
}

cJSON *control_plane_labels(const char *cluster) {
    return json_make("{%s: %s, %s: ''}", LABEL_CLUSTER, cluster, LABEL_CONTROL_PLANE);
}

const char *control_plane_selector(const char *cluster) {
    return arena_printf(LABEL_CLUSTER "=%s," LABEL_CONTROL_PLANE, cluster);
}

uint32_t fnv1a_32(const char *text) {
    uint32_t hash = 2166136261U;
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 16777619U;
    return hash;
}

const char *control_plane_name_label(const char *name) {
    if (label_check_value(name, NULL) >= 0)
        return name;
    uint32_t hash = htobe32(fnv1a_32(name));
    const char *encoded = text_replace(text_replace(base64_encode(&hash, sizeof hash), "+", "-"), "/", "_");
    return arena_printf("hash_%.6s_z", encoded);
}
