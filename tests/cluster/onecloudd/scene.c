/* Starts and observes a platform. */
#include "scene.h"

Scene scene_new(void) {
    return (Scene){platform_start(), proxy_start()};
}

void scene_run(Scene *scene, const char *const *flags) {
    if (scene->daemon && process_running(scene->daemon))
        cr_assert_eq(process_stop(scene->daemon), 0);
    Strings args = {0};
    VEC_PUSH(&args, NO_ELECTION);
    VEC_PUSH(&args, "--kube-api-qps=0");
    for (; flags && *flags; flags++)
        VEC_PUSH(&args, *flags);
    VEC_PUSH(&args, NULL);
    scene->daemon =
        daemon_start("onecloudd", .proxy = scene->proxy, .args = platform_args(scene->platform, args.items));
}

void scene_settle(const Scene *scene) {
    platform_await(NS, "Provisioned", "True/Provisioned");
    wait_until_idle(scene->daemon);
}

Scene scene_install(const char *spec) {
    Scene scene = scene_new();
    platform_create(NS, spec);
    scene_run(&scene, NULL);
    scene_settle(&scene);
    return scene;
}

void scene_assert_settled(Scene *scene) {
    scene_settle(scene);
    cr_assert_eq(process_stop(scene->daemon), 0);
    int writes = platform_writes(scene->platform),
        reads = mock_count(scene->platform->services, "GET", "/commonalerts");
    proxy_forget(scene->proxy);
    scene_run(scene, ARGS("-sync-user"));
    EVENTUALLY(mock_count(scene->platform->services, "GET", "/commonalerts") > reads, "nothing was checked");
    wait_until_idle(scene->daemon);
    proxy_assert_no_writes(scene->proxy);
    cr_assert_eq(platform_writes(scene->platform), writes);
}

cJSON *values_by_name(const char *kind, const char *path) {
    cJSON *values = json_make("{}");
    JSON_EACH(object, api_list(kind, NS, NULL))
        json_set_member(values, json_string(object, "metadata.name"), json_copy(json_get(object, path)));
    return values;
}

cJSON *pod_templates(void) {
    cJSON *templates = values_by_name("Deployment", "spec.template");
    JSON_EACH(template, values_by_name("DaemonSet", "spec.template"))
        json_set_member(templates, template->string, json_copy(template));
    return templates;
}

const char *changed_names(const cJSON *before, const cJSON *after) {
    Strings names = {0};
    JSON_EACH(change, json_diff(before, after))
        VEC_PUSH(&names, text_after(change->string, "default-") ?: change->string);
    strings_sort(&names);
    return strings_join(&names, " ");
}

const char *config_value(const char *component, const char *key) {
    const char *text = platform_config(NS, component);
    const cJSON *value = *text ? json_get(yaml("%s", text), key) : NULL;
    return !value ? "" : json_string(value, "") ?: json_print(value);
}

cJSON *cluster_config(void) {
    return yaml("%s", api_field("ConfigMap", NS "/default-cluster-config", "data.OnecloudClusterConfig"));
}

const char *image_of(const char *component) {
    const cJSON *deployment = api_get("Deployment", arena_printf(NS "/default-%s", component));
    return text_or(json_string(json_first(json_get(deployment, "spec.template.spec.containers")), "image"), "");
}

void add_masters(int count, const char *role) {
    for (int i = 0; i < count; i++)
        api_create("{apiVersion: v1, kind: Node, metadata: {name: master-%d, labels: {node-role.kubernetes.io/%s: '',"
                   " onecloud.yunion.io/baremetal: enable}}, status: {capacity: {cpu: '8', memory: 16Gi},"
                   " conditions: [{type: Ready, status: 'True'}]}}",
                   i, role);
}
