#include "scene.h"

static const char *shipped(const char *name) {
    return arena_printf(SOURCE_DIR "/manifests/%s", name);
}

static void load_image(void) {
    const char *archive = lab_path("watchbill.oci.tar");
    if (access(archive, F_OK) == 0)
        return;
    lab_output(process_start(SOURCE_DIR "/scripts/image",
                             ARGS("--programs=" BIN_DIR, arena_printf("--output=%s", archive)), NULL));
    lab("on", "1", "ctr", "-n", "k8s.io", "images", "import", archive);
}

void uninstall(const char *name) {
    lab_output(kubectl_start(ARGS("delete", "--ignore-not-found", "-k", shipped(name))));
}

static void uninstall_at_end(void *name) {
    uninstall(name);
}

static bool all_are_ready(const char *namespace) {
    int wanted = api_count("Deployment", namespace, NULL) + api_count("DaemonSet", namespace, NULL), ready = 0;
    JSON_EACH(pod, api_list("Pod", namespace, NULL))
        ready += json_bool(json_first(json_get(pod, "status.containerStatuses")), "ready", false);
    return ready == wanted;
}

void install(const char *name, const char *namespace) {
    load_image();
    test_at_end(END_PROCESSES, uninstall_at_end, (void *)name);
    lab_output(kubectl_start(ARGS("apply", "-k", shipped(name))));
    AWAIT(all_are_ready(namespace), "%s is not Ready:\n%s%s", name, kubectl("-n", namespace, "get", "pods,events"),
          kubectl("-n", namespace, "logs", "--prefix", "--ignore-errors", "-l", "app.kubernetes.io/part-of"));
}

void expect_no_restarts(const char *namespace) {
    JSON_EACH(pod, api_list("Pod", namespace, NULL)) {
        const cJSON *container = json_first(json_get(pod, "status.containerStatuses"));
        cr_expect_eq(json_int(container, "restartCount", 0), 0, "%s: %s", json_string(pod, "metadata.name"),
                     json_print(container));
    }
}
