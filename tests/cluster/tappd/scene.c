#include "scene.h"

Proxy *proxy;
Process *tappd;

void scene_setup(void) {
    cluster_setup();
    api_apply_file("manifests/crds/tapps.yaml");
    proxy = proxy_start();
}

void create_tapp(const char *name, const char *spec) {
    api_create("{apiVersion: apps.tkestack.io/v1, kind: TApp, metadata: {name: %s, namespace: default}, spec: {%s}}",
               name, spec);
}

void edit_web(const char *spec) {
    api_patch("TApp", "web", "{spec: {%s}}", spec);
    await_observed("web");
}

void start_web(int replicas, const char *spec) {
    create_tapp("web", arena_printf("replicas: %d, %s", replicas, spec));
    start_tappd();
    for (int id = 0; id < replicas; id++)
        run_pod(arena_printf("web-%d", id));
    EVENTUALLY(json_int(api_get("TApp", "web"), "status.readyReplicas", -1) == replicas, "web is not ready: %s",
               api_field("TApp", "web", "status"));
    wait_until_idle(tappd);
    proxy_forget(proxy);
}

static bool is_observed(const cJSON *tapp) {
    return json_int(tapp, "status.observedGeneration", -1) == json_int(tapp, "metadata.generation", 0);
}

void await_observed(const char *tapp) {
    EVENTUALLY(is_observed(api_get("TApp", tapp)), "%s is not observed: %s", tapp, api_field("TApp", tapp, "status"));
    wait_until_idle(tappd);
}

static const char *states_of(const char *tapp) {
    Strings states = {0};
    JsonNodes entries = json_sorted_members(json_get(api_get("TApp", tapp), "status.statuses"));
    VEC_EACH(entry, &entries)
        VEC_PUSH(&states, (*entry)->valuestring);
    return strings_join(&states, " ");
}

void await_states(const char *tapp, const char *wanted) {
    EVENTUALLY(text_equal(states_of(tapp), wanted), "%s is not \"%s\": %s", tapp, wanted,
               api_field("TApp", tapp, "status"));
}

const char *await_condition(const char *tapp, const char *type, const char *wanted) {
    EVENTUALLY(text_equal(api_condition("TApp", tapp, type), wanted), "%s of %s is not \"%s\": %s", type, tapp, wanted,
               api_field("TApp", tapp, "status"));
    const cJSON *conditions = json_get(api_get("TApp", tapp), "status.conditions");
    return text_or(json_string(json_find(conditions, "type", type), "message"), "");
}

void await_gate(const char *pod, const char *wanted) {
    EVENTUALLY(text_after(api_condition("Pod", pod, GATE), wanted), "the gate of %s is not %s: %s", pod, wanted,
               api_field("Pod", pod, "status"));
}

const char *uid_of(const char *pod) {
    return api_field("Pod", pod, "metadata.uid");
}

void await_successor(const char *pod, const char *uid) {
    for (Waiting waiting = waiting_begin(PATIENCE);;) {
        const char *found = uid_of(pod);
        if (*found && !text_equal(found, uid))
            return;
        if (!waiting_pause(&waiting))
            test_fail("%s was not created anew", pod);
    }
}

const char *image_of(const char *pod) {
    return text_or(json_string(json_find(json_get(api_get("Pod", pod), "spec.containers"), "name", "app"), "image"),
                   "");
}

void run_pod(const char *pod) {
    static int serial;
    EVENTUALLY(*api_condition("Pod", pod, GATE), "%s has no gate", pod);
    cJSON *statuses = cJSON_CreateArray();
    JSON_EACH(container, json_get(api_get("Pod", pod), "spec.containers"))
        cJSON_AddItemToArray(
            statuses, json_make("{'name': %s, 'image': %s, 'imageID': 'sha256:0', 'containerID': %s, 'ready': true,"
                                " 'restartCount': 0, 'state': {'running': {}}}",
                                json_string(container, "name"),
                                arena_printf("docker.io/library/%s", json_string(container, "image")),
                                arena_printf("containerd://%d", ++serial)));
    api_patch_status("Pod", pod, "{phase: Running, containerStatuses: %s}", json_print(statuses));
    await_gate(pod, "True");
    api_patch_status("Pod", pod,
                     "{conditions: [{type: " GATE ", status: 'True'},"
                     " {type: Ready, status: 'True', lastTransitionTime: '%s'}]}",
                     time_format(clock_wall()));
}

void end_pod(const char *pod, const char *phase) {
    await_gate(pod, "True");
    api_patch_status("Pod", pod, "{phase: %s}", phase);
}

int count_writes(const char *method, const char *path) {
    Exchanges writes = proxy_requests(proxy, method, path);
    int count = 0;
    VEC_EACH(write, &writes)
        count += !strstr(write->query, "dryRun");
    return count;
}
