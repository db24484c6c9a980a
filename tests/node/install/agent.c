/* The opt-in DaemonSet of upgraded's agent. */
#include "scene.h"
#include "support/upgraded/scene.h"

CLUSTER_SUITE(agent);

static void clear_host(UNUSED void *context) {
    api_delete("ClusterUpgrade", upgrade_key("shipped"));
    api_delete("ConfigMap", HOME_NAMESPACE "/shipped-script");
    api_patch("Node", "h1", "{metadata: {labels: {" MANAGED_LABEL ": null}}}");
    lab_shell(1, "rm -rf /etc/containership");
}

Test(agent, the_daemonset_hands_a_script_to_its_host) {
    upgrades_install();
    install("agent", "watchbill-agent");
    api_apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: shipped-script, namespace: " HOME_NAMESPACE "},"
              " data: {upgrade.sh: 'echo upgrading'}}");
    api_patch("Node", "h1", "{metadata: {labels: {" MANAGED_LABEL ": 'true'}}}");
    upgrade_create("shipped", "v1.99.0", "force: true, scriptRef: {name: shipped-script}");
    test_at_end(END_SERVERS, clear_host, NULL);
    daemon_start("upgraded", .args = ARGS(NO_ELECTION));

    static const char show[] = "cat $(cat /etc/containership/scripts/upgrade/current) </dev/null || true";
    AWAIT(strstr(lab_shell(1, "%s", show), "echo upgrading"), "the host has no script: %s",
          kubectl("-n", "watchbill-agent", "logs", "daemonset/watchbill-upgraded-agent"));
    expect_no_restarts("watchbill-agent");
}
