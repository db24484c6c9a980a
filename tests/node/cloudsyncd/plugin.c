/* A plugin on a real kubelet, under watchbilld. */
#include "containership/names.h"
#include "support/harness.h"
#include "support/lab.h"

CLUSTER_SUITE(plugin);

#define PLUGIN HOME_NAMESPACE "/node-test"

static void put_source(const char *text) {
    cr_assert_eq(file_write(test_path("source/all.yaml"), text, strlen(text), 0600, NULL), 0);
}

static void put_plugin(const char *namespace, const char *version, const char *image, const char *more_objects) {
    put_source(
        arena_printf("kind: Plugin\n"
                     "spec:\n"
                     "  id: node-test\n"
                     "  version: %s\n"
                     "  jobs:\n"
                     "    pre_apply:\n"
                     "    - {metadata: {name: node-test}, spec: {activeDeadlineSeconds: 300, template: {spec: "
                     "{restartPolicy: Never,\n"
                     "       containers: [{name: c, image: '" LAB_IMAGE "', command: [busybox, 'true']}]}}}}\n"
                     "  manifests:\n"
                     "  - {apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: %s}, spec: {\n"
                     "     selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {\n"
                     "     terminationGracePeriodSeconds: 1, containers: [{name: c, image: '%s',\n"
                     "     readinessProbe: {periodSeconds: 1, httpGet: {port: 8080}}}]}}}}\n"
                     "%s",
                     version, namespace, image, more_objects));
}

static void await_ready(const char *version) {
    EVENTUALLY_WITHIN(3 * PATIENCE,
                      api_is("Plugin", PLUGIN, "status.appliedVersion", version) &&
                          text_equal(api_condition("Plugin", PLUGIN, "Ready"), "True/Available"),
                      "version %s is not Ready: %s", version, api_field("Plugin", PLUGIN, "status"));
}

static int jobs_completed(void) {
    return cJSON_GetArraySize(api_events("Job", PLUGIN, "Completed"));
}

Test(plugin, its_job_runs_its_deployment_becomes_ready_and_the_next_version_prunes) {
    const char *namespace = lab_namespace("plugin"), *web = arena_printf("%s/web", namespace);
    const char *extra = arena_printf("%s/extra", namespace);
    api_namespace(HOME_NAMESPACE);
    cr_assert_eq(file_make_folder(test_path("source"), 0700, NULL), 0);
    put_plugin(
        namespace, "v1", LAB_IMAGE,
        arena_printf("  - {apiVersion: v1, kind: ConfigMap, metadata: {name: extra, namespace: %s}}\n", namespace));
    const char *config = test_file(
        "config.yaml", "daemons: {cloudsyncd: {flags: {source-dir: '%s', sync-interval: 500ms}}}", test_path("source"));
    daemon_start("watchbilld", .admin = true, .args = ARGS("--controllers=cloudsyncd", "--config", config));

    await_ready("v1");
    cr_assert(api_is("Deployment", web, "status.availableReplicas", "1"));
    cr_assert_not_null(api_get("ConfigMap", extra));
    EVENTUALLY(jobs_completed() == 1, "%d Jobs completed", jobs_completed());

    put_plugin(namespace, "v2", LAB_IMAGE_V2, "");
    await_ready("v2");
    cr_assert_null(api_get("ConfigMap", extra));
    cr_assert(api_matches("Deployment", web, "{status: {replicas: 1, updatedReplicas: 1, availableReplicas: 1}}"));
    EVENTUALLY(jobs_completed() == 2, "%d Jobs completed", jobs_completed());

    put_source("[]");
    EVENTUALLY(!api_get("Deployment", web) && !api_get("ConfigMap", HOME_NAMESPACE "/watchbill-plugin-node-test"),
               "the plugin was not removed");
}
