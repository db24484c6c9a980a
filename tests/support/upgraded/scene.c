#include "support/upgraded/scene.h"

#include "support/internal/run.h"

void upgrades_install(void) {
    api_namespace(HOME_NAMESPACE);
    api_apply_file("manifests/crds/clusterupgrades.yaml");
}

void upgrades_grant_agent(void) {
    char *manifests;
    cr_assert_eq(file_read(SOURCE_DIR "/manifests/rbac/upgraded-agent.yaml", 1 << 20, &manifests, NULL, NULL), 0);
    cluster_grant(manifests);
}

void upgrade_create(const char *name, const char *target, const char *more) {
    api_create("{apiVersion: provision.containership.io/v3, kind: ClusterUpgrade,"
               " metadata: {name: %s, namespace: " HOME_NAMESPACE "},"
               " spec: {type: kubernetes, targetVersion: '%s', %s}}",
               name, target, more);
}

const char *upgrade_key(const char *name) {
    return arena_printf(HOME_NAMESPACE "/%s", name);
}

const char *upgrade_field(const char *name, const char *path) {
    return api_field("ClusterUpgrade", upgrade_key(name), path);
}

void upgrade_await(const char *name, const char *format, ...) {
    const char *pattern = FORMATTED(format);
    EVENTUALLY(api_matches("ClusterUpgrade", upgrade_key(name), "%s", pattern), "%s never held %s: %s %s", name,
               pattern, upgrade_field(name, "spec.status"), upgrade_field(name, "status"));
}

const char *upgrade_await_end(const char *name, const char *phase, const char *reason) {
    upgrade_await(name,
                  "{status: {phase: %s, reason: %s},"
                  " spec: {status: {clusterStatus: %s, currentNode: '', currentStartTime: ''}}}",
                  phase, reason, phase);
    return upgrade_field(name, "status.message");
}
