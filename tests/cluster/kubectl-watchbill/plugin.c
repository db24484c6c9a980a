#include "plugin.h"

#include "support/internal/api.h"

const char *const *plugin_environment(void) {
    const char *variables[] = {arena_printf("PATH=" BIN_DIR ":%s:%s", cluster_setting("KUBE_BIN"), getenv("PATH")),
                               arena_printf("KUBECONFIG=%s", cluster_kubeconfig()), "TERM=xterm", NULL};
    return arena_copy(variables, sizeof variables);
}

Process *plugin_start(const char *line) {
    Strings words = strings_split(arena_printf("watchbill %s", line), ' ');
    VEC_PUSH(&words, NULL);
    return process_start(arena_printf("%s/kubectl", cluster_setting("KUBE_BIN")), words.items, plugin_environment());
}

const char *plugin_expect_end(Process *plugin, int status, const char *text) {
    int ended = process_wait(plugin);
    const char *output = process_log(plugin);
    if (ended != status || !strstr(output, text))
        test_fail("wanted status %d and \"%s\", but got %d and:\n%s", status, text, ended, output);
    return output;
}

cJSON *plugin_json(const char *line) {
    const char *output = plugin_expect(arena_printf("%s -ojson", line), 0, "{");
    cJSON *document = NULL;
    cr_assert_eq(json_parse(output, strlen(output), &document, NULL), 0, "%s", output);
    return document;
}

void tapp_create(const char *namespace, const char *name, int replicas, const char *spec) {
    api_apply_file("manifests/crds/tapps.yaml");
    api_namespace(namespace);
    api_create("{apiVersion: apps.tkestack.io/v1, kind: TApp, metadata: {name: %s, namespace: %s, labels: {app: %s}},"
               " spec: {replicas: %d, template: {metadata: {labels: {app: %s}},"
               " spec: {containers: [{name: app, image: 'nginx:1'}]}}, %s}}",
               name, namespace, name, replicas, name, spec);
}
