/* The one-node lab is what the other node tests take it for. */
#include "support/harness.h"
#include "support/lab.h"

CLUSTER_SUITE(one_node);

static const char *create_pod(const char *namespace, const char *name, const char *image, const char *pull_secrets) {
    api_create("{apiVersion: v1, kind: Pod, metadata: {namespace: '%s', name: '%s'}, spec: {imagePullSecrets: [%s],"
               " containers: [{name: app, image: '%s', imagePullPolicy: %s}]}}",
               namespace, name, pull_secrets, image, text_after(image, LAB_REGISTRY) ? "Always" : "Never");
    return arena_printf("%s/%s", namespace, name);
}

static void await_ready(const char *pod) {
    EVENTUALLY(text_after(api_condition("Pod", pod, "Ready"), "True/"), "%s is not Ready: %s", pod,
               api_field("Pod", pod, "status"));
}

Test(one_node, a_pod_becomes_ready_and_serves_its_host) {
    const char *pod = create_pod(lab_namespace("ready"), "app", LAB_IMAGE, "");
    await_ready(pod);
    const char *page = lab_shell(1, "curl -s --retry 30 --retry-delay 1 --retry-connrefused http://%s:8080/",
                                 api_field("Pod", pod, "status.podIP"));
    cr_assert_str_eq(page, "v1\n");
}

Test(one_node, the_private_image_needs_the_login) {
    const char *namespace = lab_namespace("private");
    const char *denied = create_pod(namespace, "denied", LAB_PRIVATE_IMAGE, "");
    EVENTUALLY(strstr(api_field("Pod", denied, "status.containerStatuses"), "authoriz"), "the pull was not refused: %s",
               api_field("Pod", denied, "status.containerStatuses"));
    kubectl("create", "secret", "docker-registry", "login", "--namespace", namespace, "--docker-server", LAB_REGISTRY,
            "--docker-username", LAB_REGISTRY_USER, "--docker-password", LAB_REGISTRY_PASSWORD);
    await_ready(create_pod(namespace, "allowed", LAB_PRIVATE_IMAGE, "{name: login}"));
}
