/* TApps on a real kubelet and containerd. */
#include "support/harness.h"
#include "support/lab.h"

CLUSTER_SUITE(kubelet);

static const char *tapp, *pod;

static void create_web(const char *namespace, const char *pod_spec) {
    tapp = arena_printf("%s/web", namespace);
    pod = arena_printf("%s/web-0", namespace);
    api_create("{apiVersion: apps.tkestack.io/v1, kind: TApp, metadata: {name: web, namespace: %s}, spec: {replicas: 1,"
               " updateStrategy: {resizeInPlace: true}, template: {metadata: {labels: {app: web}},"
               " spec: {terminationGracePeriodSeconds: 1, %s}}}}",
               namespace, pod_spec);
}

static void start_tappd(void) {
    api_apply_file("manifests/crds/tapps.yaml");
    daemon_start("tappd", .args = ARGS(NO_ELECTION));
}

static void set_in_container(const char *field, const char *value) {
    api_patch("TApp", tapp, "[{op: replace, path: /spec/template/spec/containers/0/%s, value: %s}]", field, value);
}

static bool is_ready(const cJSON *object) {
    const cJSON *ready = json_find(json_get(object, "status.conditions"), "type", "Ready");
    return text_equal(json_string(ready, "status"), "True") &&
           json_int(ready, "observedGeneration", -1) == json_int(object, "metadata.generation", 0);
}

static cJSON *await_ready_pod(void) {
    EVENTUALLY(is_ready(api_get("TApp", tapp)), "%s is not Ready: %s", tapp, api_field("Pod", pod, "status"));
    return api_get("Pod", pod);
}

static const cJSON *container(const cJSON *object, const char *name) {
    return json_find(json_get(object, "status.containerStatuses"), "name", name);
}

static void expect_same(const cJSON *before, const cJSON *after, const char *path) {
    cr_assert_not_null(json_string(before, path), "%s", path);
    cr_expect_str_eq(text_or(json_string(after, path), ""), json_string(before, path), "%s changed", path);
}

Test(kubelet, an_image_change_restarts_one_container_and_keeps_the_uid_and_address) {
    start_tappd();
    create_web(lab_namespace("image"),
               "containers: [{name: app, image: '" LAB_IMAGE "'}, {name: side, image: '" LAB_IMAGE "',"
               " command: [sleep, '3600']}]");
    const cJSON *before = await_ready_pod();
    set_in_container("image", "'" LAB_IMAGE_V2 "'");
    const cJSON *after = await_ready_pod();

    expect_same(before, after, "metadata.uid");
    expect_same(before, after, "status.podIP");
    expect_same(container(before, "side"), container(after, "side"), "containerID");
    cr_expect_eq(json_int(container(after, "app"), "restartCount", -1), 1);
    cr_expect_str_eq(lab_shell(1, "curl -s --retry 30 --retry-delay 1 --retry-connrefused http://%s:8080/",
                               json_string(after, "status.podIP")),
                     "v2\n");
}

static const char *memory_limit(const cJSON *object) {
    const char *id = strrchr(json_string(container(object, "app"), "containerID"), '/') + 1;
    return lab_shell(1,
                     "find /sys/fs/cgroup/ -path '*%s*' \\( -name memory.max -o -name memory.limit_in_bytes \\)"
                     " -exec cat {} + 2>/dev/null | head -n 1",
                     id);
}

Test(kubelet, a_resize_changes_the_cgroup_with_no_restart) {
    start_tappd();
    create_web(lab_namespace("resize"),
               "containers: [{name: app, image: '" LAB_IMAGE "', resources: {limits: {cpu: 100m, memory: 32Mi}}}]");
    const cJSON *before = await_ready_pod();
    cr_expect_str_eq(memory_limit(before), "33554432\n");
    set_in_container("resources", "{limits: {cpu: 200m, memory: 64Mi}}");
    EVENTUALLY(text_equal(memory_limit(before), "67108864\n"), "the limit is %s", memory_limit(before));
    const cJSON *after = await_ready_pod();
    expect_same(before, after, "metadata.uid");
    expect_same(container(before, "app"), container(after, "app"), "containerID");
}

Test(kubelet, a_private_image_is_pulled_with_registryds_secret_and_not_without) {
    const char *namespace = lab_namespace("pull");
    api_apply_file("manifests/crds/registries.yaml");
    api_namespace("containership-core");
    api_apply("{apiVersion: containership.io/v3, kind: Registry, metadata: {name: lab, namespace: containership-core},"
              " spec: {serveraddress: '" LAB_REGISTRY "', credentials: {username: " LAB_REGISTRY_USER
              ", password: " LAB_REGISTRY_PASSWORD "}}}");
    daemon_start("registryd", .args = ARGS(NO_ELECTION, "--namespace", namespace));
    start_tappd();
    create_web(namespace, "containers: [{name: app, image: '" LAB_PRIVATE_IMAGE "', imagePullPolicy: Always}]");
    EVENTUALLY(strstr(api_field("Pod", pod, "status.containerStatuses"), "authoriz"), "the pull was not refused: %s",
               api_field("Pod", pod, "status"));

    EVENTUALLY(api_get("ServiceAccount", arena_printf("%s/containership", namespace)), "registryd made no account");
    api_patch("TApp", tapp, "{spec: {template: {spec: {serviceAccountName: containership}}}}");
    cr_expect_str_eq(json_print(json_get(await_ready_pod(), "spec.imagePullSecrets")), "[{\"name\":\"lab\"}]");
    api_delete("Registry", "containership-core/lab");
}
