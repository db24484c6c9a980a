/* A ClusterUpgrade that the real upgraded serves. The test plays the kubelets. */
#include "plugin.h"
#include "support/upgraded/scene.h"

CLUSTER_SUITE(upgrade);

static void report_version(const char *node, const char *version) {
    api_patch_status("Node", node, "{nodeInfo: {kubeletVersion: %s}, conditions: [{type: Ready, status: 'True'}]}",
                     version);
}

Test(upgrade, is_paused_resumed_and_followed_in_its_own_namespace) {
    upgrades_install();
    static const char *const nodes[] = {"a", "b"};
    ARRAY_EACH(node, nodes) {
        api_create("{apiVersion: v1, kind: Node, metadata: {name: %s, labels: {" MANAGED_LABEL ": 'true'}}}", *node);
        report_version(*node, "v1.29.1");
    }
    upgrade_create("up", "v1.29.2", "");
    daemon_start("upgraded", .args = ARGS(NO_ELECTION));
    Process *first = plugin_start("rollout status cup/up");
    process_await(first, "Upgrading: 0 of 2 nodes are upgraded");
    plugin_expect("rollout pause cup/up", 0, "clusterupgrade/up paused");
    upgrade_await("up", "{status: {observedGeneration: %s}}", upgrade_field("up", "metadata.generation"));
    report_version("a", "v1.29.2");
    plugin_expect_end(first, 4, "is paused");

    plugin_expect("rollout resume cup/up", 0, "clusterupgrade/up resumed");
    Process *second = plugin_start("rollout status cup/up");
    process_await(second, "Upgrading: 1 of 2 nodes are upgraded");
    report_version("b", "v1.29.2");
    plugin_expect_end(second, 0, "rolled out: Upgraded");

    upgrade_create("too-far", "v1.40.0", "");
    const char *output = plugin_expect("rollout status clusterupgrades", 3, "too-far failed: VersionSkew");
    cr_expect(strstr(output, "up rolled out"), "%s", output);
}
