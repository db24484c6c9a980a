#include "nodes.h"

void upgraded_setup(void) {
    cluster_setup();
    upgrades_install();
    api_create("{apiVersion: v1, kind: Node, metadata: {name: " BYSTANDER ", labels: {" CONTROL_PLANE "}},"
               " status: {nodeInfo: {kubeletVersion: " NEW "}}}");
}

void node_create(const char *name, const char *labels) {
    api_create("{apiVersion: v1, kind: Node, metadata: {name: %s, labels: {" MANAGED_LABEL ": 'true', %s}},"
               " status: {nodeInfo: {kubeletVersion: " OLD "}, conditions: [{type: Ready, status: 'True'}]}}",
               name, labels);
}

void node_report(const char *name, const char *version, bool ready) {
    api_patch_status("Node", name, "{nodeInfo: {kubeletVersion: '%s'}, conditions: [{type: Ready, status: '%s'}]}",
                     version, ready ? "True" : "False");
}

void node_await_turn(const char *upgrade, const char *name) {
    upgrade_await(upgrade,
                  "{spec: {status: {clusterStatus: InProgress, currentNode: %s, nodeStatuses: {%s: InProgress}}}}",
                  name, name);
}

void node_await_cordon(const char *name, bool cordoned) {
    EVENTUALLY(api_is("Node", name, "spec.unschedulable", cordoned ? "true" : ""), "%s was never %scordoned", name,
               cordoned ? "" : "un");
}

const char *const *cloud_environment(const Mock *cloud) {
    const char *variables[] = {arena_printf("CONTAINERSHIP_CLOUD_PROVISION_BASE_URL=%s", mock_url(cloud)),
                               "CONTAINERSHIP_CLOUD_ORGANIZATION_ID=org", "CONTAINERSHIP_CLOUD_CLUSTER_ID=cl",
                               arena_printf("CONTAINERSHIP_CLOUD_CLUSTER_API_KEY=%s", CLOUD_KEY), NULL};
    return arena_copy(variables, sizeof variables);
}
