/* The agent and the shipped units on a host, under a real systemd. */
#include "scene.h"

CLUSTER_SUITE(units);

static void stop_services(UNUSED void *context) {
    lab_shell(1, "systemctl stop upgrade-agent; systemctl stop upgrade-units; rm -rf /etc/containership");
    api_delete("ConfigMap", HOME_NAMESPACE "/failing-script");
}

Test(units, systemd_runs_the_script_and_its_failure_halts_the_upgrade) {
    borrow_node();
    upgrades_grant_agent();
    api_apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: failing-script, namespace: " HOME_NAMESPACE "},"
              " data: {upgrade.sh: 'echo \"$(hostname) has no $TARGET_VERSION\"; exit 3'}}");
    test_at_end(END_PROCESSES, stop_services, NULL);
    lab_shell(1,
              "echo 'exec %s' >/etc/lab/upgrade-units\n"
              "echo 'exec %s --agent --node-name h1 --listen-address= --kubeconfig %s' >/etc/lab/upgrade-agent\n"
              "systemctl start upgrade-units; systemctl start upgrade-agent",
              SOURCE_DIR "/tests/node/upgraded/run-units.sh", BIN_DIR "/upgraded",
              cluster_kubeconfig_for(NULL, NULL, cluster_account_token(AGENT_ACCOUNT)));
    static const char state[] = "XDG_RUNTIME_DIR=/run/upgrade-units /usr/bin/systemctl --user is-active "
                                "watchbill-upgrade.path || cat /var/log/upgrade-units.log || true";
    EVENTUALLY(text_equal(lab_shell(1, "%s", state), "active\n"), "the path unit is %s", lab_shell(1, "%s", state));

    daemon_start("upgraded");
    upgrade_create(NODE_UPGRADE, "v1.99.0", "force: true, maxFailedWorkers: 0, scriptRef: {name: failing-script}");
    upgrade_await(NODE_UPGRADE, "{status: {phase: Failed, nodes: {h1: {reason: ScriptFailed}}}}");
    cr_expect_str_eq(upgrade_field(NODE_UPGRADE, "status.nodes.h1.message"),
                     "the script exited with status 3; its output ends:\nh1 has no v1.99.0");
}
