/* Control planes of three nodes with kubeadm's static pods, and of none. */
#include "nodes.h"

UPGRADED_SUITE(control_plane);

static const char *const members[] = {"c1", "c2", "c3"};

static void pod_report(const char *component, const char *node, bool ready) {
    api_patch_status("Pod", arena_printf("kube-system/%s-%s", component, node),
                     "{phase: Running, conditions: [{type: Ready, status: '%s'}]}", ready ? "True" : "False");
}

static void pod_create(const char *component, const char *tag, const char *node) {
    api_create("{apiVersion: v1, kind: Pod, metadata: {name: %s-%s, namespace: kube-system,"
               " labels: {tier: control-plane}, annotations: {kubernetes.io/config.mirror: m}},"
               " spec: {nodeName: %s, containers: [{name: %s, image: 'r.test/image:%s'}]}}",
               component, node, node, component, tag);
    pod_report(component, node, true);
}

static void create_cluster(void) {
    node_create("a-worker", "");
    ARRAY_EACH(node, members) {
        node_create(*node, CONTROL_PLANE);
        pod_create("kube-apiserver", OLD, *node);
        pod_create("etcd", "3.5.21-0", *node);
    }
}

static void upgrade_member(const char *node) {
    api_patch("Pod", arena_printf("kube-system/kube-apiserver-%s", node),
              "[{op: replace, path: /spec/containers/0/image, value: 'r.test/image:" NEW "'}]");
    node_report(node, NEW, true);
}

static void expect_nodes(const char *upgrade, const char *wanted) {
    const cJSON *found = json_get(api_get("ClusterUpgrade", upgrade_key(upgrade)), "spec.status.nodeStatuses");
    cr_expect(json_equal(found, yaml("%s", wanted)), "%s is not %s", json_print(found), wanted);
}

Test(control_plane, each_node_goes_alone_and_only_while_the_others_are_healthy_also_across_a_restart) {
    create_cluster();
    Process *daemon = daemon_start("upgraded", .args = ARGS(NO_ELECTION));
    upgrade_create("up", NEW, "workerConcurrency: 5");
    node_await_turn("up", "c1");
    pod_report("etcd", "c1", false);
    pod_report("etcd", "c3", false);
    upgrade_member("c1");
    upgrade_await("up", "{status: {message: 'node c1: etcd is not Ready'}}");
    expect_nodes("up", "{c1: InProgress}");

    pod_report("etcd", "c1", true);
    upgrade_await("up", "{status: {reason: ControlPlaneNotReady}, spec: {status: {currentNode: ''}}}");
    cr_expect(strstr(upgrade_field("up", "status.message"), "c2 waits, as etcd is not Ready on c3"));
    expect_nodes("up", "{c1: Success}");
    pod_report("etcd", "c3", true);
    node_await_turn("up", "c2");

    process_kill(daemon);
    upgrade_member("c2");
    daemon_start("upgraded", .args = ARGS(NO_ELECTION));
    node_await_turn("up", "c3");
    expect_nodes("up", "{c1: Success, c2: Success, c3: InProgress}");
    upgrade_member("c3");
    node_await_turn("up", "a-worker");
    node_report("a-worker", NEW, true);
    upgrade_await_end("up", "Success", "Upgraded");
}

Test(control_plane, a_failure_of_the_second_halts_and_a_new_upgrade_goes_on_from_there) {
    create_cluster();
    daemon_start("upgraded");
    upgrade_create("up", NEW, "drain: {}");
    node_await_turn("up", "c1");
    upgrade_member("c1");
    node_await_turn("up", "c2");
    node_await_cordon("c1", false);
    node_report("c2", OLD, false);
    api_patch("ClusterUpgrade", upgrade_key("up"), "{spec: {nodeTimeoutSeconds: 1}}");
    upgrade_await_end("up", "Failed", "ControlPlaneFailed");
    expect_nodes("up", "{c1: Success, c2: Failed}");
    node_await_cordon("c2", false);

    upgrade_create("again", NEW, "drain: {}");
    node_await_turn("again", "c2");
    upgrade_member("c2");
    node_await_turn("again", "c3");
    expect_nodes("again", "{c2: Success, c3: InProgress}");
}

Test(control_plane, one_that_has_no_nodes_goes_by_the_servers_version) {
    api_delete("Node", BYSTANDER);
    node_create("worker", "");
    node_report("worker", "v1.98.0", true);
    upgrade_create("up", "v1.99.0", "");
    daemon_start("upgraded");
    const char *message = upgrade_await_end("up", "Failed", "VersionSkew");
    cr_expect(strstr(message, "ahead of the control plane (the API server, v1."), "%s", message);
}
