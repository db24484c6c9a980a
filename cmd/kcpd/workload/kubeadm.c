/* What `kubeadm join` reads in the workload cluster: its ConfigMaps, and the permissions to read them. */
#include "workload/changes.h"

#include "base/text.h"
#include "base/yaml.h"
#include "model/api.h"
#include "model/bootstrap.h"

#define RBAC_GROUP "rbac.authorization.k8s.io"

static const char *const components[] = {"apiServer", "controllerManager", "scheduler", "etcd.local"};

void edits_patch(Edits *edits, KubeVerb verb, const Kind *kind, cJSON *object, const cJSON *patch) {
    VEC_PUSH(
        edits,
        (Edit){{.verb = verb, .kind = kind, .namespace = WORKLOAD_NAMESPACE, .name = name_of(object), .body = patch},
               object});
}

static void add_create(Edits *edits, const Kind *kind, const char *name, const cJSON *content) {
    const char *namespace = kind->namespaced ? WORKLOAD_NAMESPACE : NULL;
    cJSON *body = object_new(kind, namespace, name);
    json_merge(body, content);
    VEC_PUSH(edits, (Edit){{.verb = KUBE_CREATE, .kind = kind, .namespace = namespace, .body = body}});
}

static int read_document(const cJSON *map, const char *key, cJSON **document, Error *err) {
    const char *text = json_member_string(json_member(map, "data"), key);
    if (!text)
        return error_set(err, -ENOENT, "the ConfigMap kubeadm-config has no key %s", key);
    int r = yaml_parse(arena_printf("kubeadm-config's %s", key), text, strlen(text), document, err);
    if (r >= 0 && !cJSON_IsObject(*document))
        return error_set(err, -EINVAL, "the key %s of the ConfigMap kubeadm-config holds no YAML map", key);
    return r;
}

static cJSON *without_empty_maps(cJSON *value) {
    for (cJSON *child = json_first(value), *next; child; child = next) {
        next = child->next;
        if (cJSON_IsObject(value) && cJSON_IsObject(child) && !without_empty_maps(child)->child)
            cJSON_DetachItemViaPointer(value, child);
    }
    return value;
}

static void write_document(cJSON *map, const char *key, cJSON *before, const cJSON *after, Edits *edits) {
    if (!json_equal(without_empty_maps(before), without_empty_maps(json_copy(after))))
        edits_patch(edits, KUBE_MERGE_PATCH, &kind_config_map, map,
                    json_make("{'data': {%s: %s}}", key, yaml_print(after)));
}

static void replace(cJSON *document, const cJSON *source, const char *path) {
    if (json_get(source, path) || json_get(document, path))
        json_set(document, path, json_copy(json_get(source, path)));
}

/* Before v1beta4, arguments are a map and there are no variables. */
static void convert_to_old_format(cJSON *document) {
    ARRAY_EACH(path, components) {
        cJSON *component = json_get(document, *path), *arguments = cJSON_CreateObject();
        if (!cJSON_IsObject(component))
            continue;
        JSON_EACH(argument, json_member(component, "extraArgs"))
            json_set_member(arguments, text_or(json_string(argument, "name"), ""),
                            cJSON_CreateString(text_or(json_string(argument, "value"), "")));
        json_set(component, "extraArgs", arguments->child ? arguments : NULL);
        json_set(component, "extraEnvs", NULL);
    }
    json_merge(
        document,
        json_make(
            "{'encryptionAlgorithm': null, 'certificateValidityPeriod': null, 'caCertificateValidityPeriod': null}"));
}

/* Brings the arguments to the control plane's own shape, a list. */
static void convert_to_lists(cJSON *document) {
    ARRAY_EACH(path, components) {
        cJSON *component = json_get(document, *path), *list = cJSON_CreateArray();
        if (!cJSON_IsObject(json_member(component, "extraArgs")))
            continue;
        JsonNodes arguments = json_sorted_members(json_member(component, "extraArgs"));
        VEC_EACH(argument, &arguments)
            cJSON_AddItemToArray(list, json_make("{'name': %s, 'value': %p}", (*argument)->string, *argument));
        json_set(component, "extraArgs", list);
    }
}

static void take_settings(cJSON *document, const Spec *spec) {
    static const char *const replaced[] = {"featureGates", "apiServer", "controllerManager",
                                           "scheduler",    "etcd",      "encryptionAlgorithm"};
    const cJSON *wanted = json_member(bootstrap_spec(spec, false), "clusterConfiguration");
    cJSON *data_folder = json_copy(json_get(document, "etcd.local.dataDir"));
    if (json_member(wanted, "imageRepository"))
        replace(document, wanted, "imageRepository");
    ARRAY_EACH(path, replaced)
        replace(document, wanted, *path);
    /* kubeadm writes its default here. Dropping it would change nothing, and cost a write. */
    if (spec->stacked && !json_get(document, "etcd.local.dataDir") &&
        text_equal(json_string(data_folder, ""), "/var/lib/etcd"))
        json_set(document, "etcd.local.dataDir", data_folder);
    int64_t days = json_int(wanted, "certificateValidityPeriodDays", 0);
    json_set_string(document, "certificateValidityPeriod",
                    days > 0 ? arena_printf("%lldh0m0s", (long long)days * 24) : NULL);
}

int edit_kubeadm_config(const Spec *spec, cJSON *map, Edits *edits, Error *err) {
    cJSON *before;
    int r = read_document(map, "ClusterConfiguration", &before, err);
    if (r < 0)
        return r;
    cJSON *document = json_copy(before);
    json_set_string(document, "kubernetesVersion", spec->version);
    convert_to_lists(document);
    if (spec->cluster_configuration)
        take_settings(document, spec);
    if (spec_at_least(spec, 22))
        json_merge(document, json_make("{'apiVersion': %s}",
                                       spec_at_least(spec, 31) ? "kubeadm.k8s.io/v1beta4" : "kubeadm.k8s.io/v1beta3"));
    if (spec_at_least(spec, 22))
        replace(document, NULL, "dns.type");
    if (spec_at_least(spec, 31))
        replace(document, NULL, "apiServer.timeoutForControlPlane");
    else
        convert_to_old_format(document);
    write_document(map, "ClusterConfiguration", before, document, edits);
    return 0;
}

int edit_kubeadm_dns(const Spec *spec, cJSON *map, Edits *edits, Error *err) {
    cJSON *before;
    int r = read_document(map, "ClusterConfiguration", &before, err);
    if (r < 0)
        return r;
    cJSON *document = json_copy(before);
    replace(document, spec->cluster_configuration, "dns.imageRepository");
    replace(document, spec->cluster_configuration, "dns.imageTag");
    write_document(map, "ClusterConfiguration", before, document, edits);
    return 0;
}

int edit_kubeadm_endpoints(cJSON *map, const char *node, Edits *edits, Error *err) {
    if (!node || !json_get(map, "data.ClusterStatus"))
        return 0;
    cJSON *before;
    int r = read_document(map, "ClusterStatus", &before, err);
    if (r < 0 || !json_member(json_member(before, "apiEndpoints"), node))
        return r;
    json_set_member(json_member(before, "apiEndpoints"), node, NULL);
    edits_patch(edits, KUBE_MERGE_PATCH, &kind_config_map, map,
                json_make("{'data': {'ClusterStatus': %s}}", yaml_print(before)));
    return 0;
}

const char *kubelet_config_name(const Spec *spec, int offset) {
    return spec_at_least(spec, 24)
               ? NULL
               : arena_printf("kubelet-config-%d.%d", spec->release.major, spec->release.minor + offset);
}

int edit_kubelet_config(const Spec *spec, const cJSON *current, const cJSON *previous, Edits *edits, Error *err) {
    const char *name = kubelet_config_name(spec, 0);
    if (!name || current)
        return 0;
    if (!previous)
        return error_set(err, -ENOENT, "neither the ConfigMap %s nor %s exists", name, kubelet_config_name(spec, -1));
    add_create(edits, &kind_config_map, name,
               json_make("{'metadata': {'labels': %p, 'annotations': %p}, 'data': %p}",
                         json_get(previous, "metadata.labels"), json_get(previous, "metadata.annotations"),
                         json_member(previous, "data")));
    return 0;
}

static cJSON *reference(const char *kind, const char *name) {
    return json_make("{'apiGroup': %s, 'kind': %s, 'name': %s}", RBAC_GROUP, kind, name);
}

static void add_cluster_binding(Edits *edits, const char *name, const char *role, const cJSON *subject) {
    add_create(edits, &kind_cluster_role_binding, name,
               json_make("{'roleRef': %p, 'subjects': [%p]}", reference("ClusterRole", role), subject));
}

Edits wanted_permissions(const Spec *spec) {
    Edits edits = {0};
    if (!spec_at_least(spec, 38)) {
        add_cluster_binding(&edits, "kubeadm:cluster-admins", "cluster-admin",
                            reference("Group", "kubeadm:cluster-admins"));
        add_cluster_binding(&edits, "kubeadm:apiserver-kubelet-client", "system:kubelet-api-admin",
                            reference("User", "kube-apiserver-kubelet-client"));
    }
    const char *map = kubelet_config_name(spec, 0);
    if (map) {
        const char *name = arena_printf("kubeadm:%s", map);
        add_create(&edits, &kind_role, name,
                   json_make("{'rules': [{'apiGroups': [''], 'resources': ['configmaps'], 'verbs': ['get'], "
                             "'resourceNames': [%s]}]}",
                             map));
        add_create(&edits, &kind_role_binding, name,
                   json_make("{'roleRef': %p, 'subjects': [%p, %p]}", reference("Role", name),
                             reference("Group", "system:nodes"),
                             reference("Group", "system:bootstrappers:kubeadm:default-node-token")));
    }
    return edits;
}
