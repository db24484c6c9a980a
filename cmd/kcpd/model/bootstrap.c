#include "model/bootstrap.h"

#include "base/text.h"

#define LOCAL_MODE_GATE "clusterConfiguration.featureGates.ControlPlaneKubeletLocalMode"
enum { DEFAULT_API_PORT = 6443 };

static bool is_empty(const cJSON *value) {
    if (cJSON_IsObject(value) || cJSON_IsArray(value))
        return !value->child;
    return cJSON_IsNull(value) || (cJSON_IsString(value) && text_empty(value->valuestring));
}

/* An empty list of taints stays: it means "none", where a missing one means kubeadm's. */
static void drop_empty(cJSON *value, bool within_lists) {
    if (cJSON_IsArray(value) && !within_lists)
        return;
    for (cJSON *child = json_first(value), *next; child; child = next) {
        next = child->next;
        drop_empty(child, within_lists);
        bool no_taints = cJSON_IsArray(child) && text_equal(child->string, "taints");
        if (cJSON_IsObject(value) && is_empty(child) && !no_taints)
            cJSON_DetachItemViaPointer(value, child);
    }
}

static void drop(cJSON *object, const char *path) {
    if (json_get(object, path))
        json_set(object, path, NULL);
}

static void drop_default(cJSON *object, const char *path, const char *fallback) {
    if (text_equal(json_string(object, path), fallback))
        drop(object, path);
}

cJSON *bootstrap_spec(const Spec *spec, bool first) {
    cJSON *form = cJSON_IsObject(spec->kubeadm) ? json_copy(spec->kubeadm) : cJSON_CreateObject();
    drop(form, first ? "joinConfiguration" : "initConfiguration");
    drop_empty(form, false);
    if (!first)
        json_ensure_object(form, "joinConfiguration.controlPlane");
    if (spec_at_least(spec, 31) && !spec_at_least(spec, 36) && !json_get(form, LOCAL_MODE_GATE))
        json_set(form, LOCAL_MODE_GATE, cJSON_CreateTrue());
    return form;
}

static cJSON *comparable(const cJSON *config) {
    static const char *const ignored[] = {
        "clusterConfiguration.dns",
        "clusterConfiguration.controlPlaneEndpoint",
        "joinConfiguration.discovery",
        "initConfiguration.timeouts.controlPlaneComponentHealthCheckSeconds",
        "joinConfiguration.timeouts.controlPlaneComponentHealthCheckSeconds",
    };
    cJSON *copy = config ? json_copy(config) : cJSON_CreateObject();
    ARRAY_EACH(path, ignored)
        drop(copy, *path);
    drop_default(copy, "format", "cloud-config");
    drop_default(copy, "initConfiguration.nodeRegistration.imagePullPolicy", "IfNotPresent");
    drop_default(copy, "joinConfiguration.nodeRegistration.imagePullPolicy", "IfNotPresent");
    if (json_bool(copy, LOCAL_MODE_GATE, false))
        drop(copy, LOCAL_MODE_GATE);
    drop_empty(copy, true);
    return copy;
}

/* What an init config would be if its Machine had joined. */
static cJSON *as_join(const cJSON *stored, const cJSON *join_form) {
    const cJSON *init = json_member(stored, "initConfiguration");
    cJSON *converted = stored ? json_copy(stored) : cJSON_CreateObject();
    drop(converted, "initConfiguration");
    json_set(converted, "joinConfiguration",
             json_make("{'nodeRegistration': %p, 'patches': %p, 'skipPhases': %p, 'timeouts': %p, "
                       "'controlPlane': {'localAPIEndpoint': %p}, 'caCertPath': %p}",
                       json_member(init, "nodeRegistration"), json_member(init, "patches"),
                       json_member(init, "skipPhases"), json_member(init, "timeouts"),
                       json_member(init, "localAPIEndpoint"), json_get(join_form, "joinConfiguration.caCertPath")));
    return converted;
}

bool bootstrap_matches(const Spec *spec, const cJSON *stored) {
    const cJSON *join = comparable(bootstrap_spec(spec, false)), *actual = comparable(stored);
    if (json_equal(actual, join))
        return true;
    if (json_get(stored, "joinConfiguration.controlPlane"))
        return false;
    return json_equal(actual, comparable(bootstrap_spec(spec, true))) ||
           (!json_member(actual, "joinConfiguration") && json_equal(comparable(as_join(stored, join)), join));
}

static bool joined(const cJSON *stored) {
    return json_get(stored, "joinConfiguration.controlPlane") || !json_member(stored, "initConfiguration");
}

const cJSON *bootstrap_node_registration(const cJSON *stored) {
    return json_get(stored,
                    joined(stored) ? "joinConfiguration.nodeRegistration" : "initConfiguration.nodeRegistration");
}

int bootstrap_api_port(const cJSON *stored) {
    const cJSON *parent = json_get(stored, joined(stored) ? "joinConfiguration.controlPlane" : "initConfiguration");
    int64_t port = json_int(parent, "localAPIEndpoint.bindPort", 0);
    return port > 0 && port <= UINT16_MAX ? (int)port : DEFAULT_API_PORT;
}
