/* A KubeadmControlPlane that the real kcpd serves, with stand-ins for Cluster API's core and for the hosts. */
#include "plugin.h"
#include "support/kcpd/hosts.h"

CLUSTER_SUITE(control_plane);

#define FOLLOW "rollout status kcp/demo -n capi"

Test(control_plane, is_done_only_once_its_old_machine_is_gone) {
    hosts_setup(false);
    core_create_control_plane("{replicas: 1, version: v1.33.4, kubeadmConfigSpec: {clusterConfiguration: "
                              "{encryptionAlgorithm: ECDSA-P256}}}");
    daemon_start("kcpd", .args = ARGS(NO_ELECTION, "--health-interval=400ms", "--retry-interval=300ms"));
    CORE_UNTIL(core_settled(1), "the control plane did not come up");

    plugin_expect("rollout pause kcp/demo -n capi", 0, "kubeadmcontrolplane/demo paused");
    CORE_UNTIL(text_equal(api_condition(KCP, "Paused"), "True/Paused"), "kcpd did not pause");
    api_patch(KCP, "{spec: {version: v1.34.3}}");
    plugin_expect(FOLLOW, 4, "is paused");
    plugin_expect("rollout resume kcp/demo -n capi", 0, "resumed");

    Process *follower = plugin_start(FOLLOW);
    process_await(follower, "of 1 Machines are up to date");
    CORE_UNTIL(!process_running(follower), process_log(follower));
    plugin_expect_end(follower, 0, "rolled out: Available: 1 of 1 Machines are up to date, and 1 of 1 are available");
    cr_expect(json_contains(core_machines(), yaml("[{spec: {version: v1.34.3}}]")), "%s", json_print(core_machines()));
}
