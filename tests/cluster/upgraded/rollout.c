/* The controller against a real API server. */
#include "nodes.h"

UPGRADED_SUITE(rollout);

static void await_event(const char *upgrade, const char *reason) {
    EVENTUALLY(api_event("ClusterUpgrade", upgrade_key(upgrade), reason), "no Event %s on %s", reason, upgrade);
}

Test(rollout, the_control_plane_goes_first_and_heartbeats_cause_no_pass) {
    node_create("a-worker", "");
    node_create("b-worker", "");
    node_create("z-control", CONTROL_PLANE);
    api_create("{apiVersion: v1, kind: Node, metadata: {name: unmanaged}}");
    api_create("{apiVersion: v1, kind: Pod,"
               " metadata: {name: kube-apiserver-z-control, namespace: kube-system, labels: {tier: control-plane}},"
               " spec: {nodeName: z-control, containers: [{name: kube-apiserver, image: 'r.test:5000/api:" OLD "'}]}}");
    Proxy *proxy = proxy_start();
    Process *daemon = daemon_start("upgraded", .proxy = proxy);
    upgrade_create("up", NEW,
                   "id: '', labelSelector: null, nodeTimeoutSeconds: 0, "
                   "status: {clusterStatus: '', nodeStatuses: null, currentNode: '', currentStartTime: ''}");
    node_await_turn("up", "z-control");
    cr_expect(strstr(upgrade_field("up", "spec.status.currentStartTime"), " UTC 2"));
    cr_expect_str_eq(api_condition("ClusterUpgrade", upgrade_key("up"), "Progressing"), "True/Upgrading");
    Process *edit = kubectl_start(ARGS("patch", "cup", "up", "-n", HOME_NAMESPACE, "--type=merge", "-p",
                                       "{\"spec\": {\"targetVersion\": \"v1.34.4\"}}"));
    cr_expect(process_wait(edit) != 0 && process_logged(edit, "cannot change while"), "%s", process_log(edit));

    await_event("up", "NodeInProgress");
    wait_until_idle(daemon);
    proxy_forget(proxy);
    double passes = daemon_metric(daemon, "controller_runtime_reconcile_total");
    api_patch_status("Node", "a-worker",
                     "{conditions: [{type: Ready, status: 'True', lastHeartbeatTime: '2030-01-01T00:00:00Z'}]}");
    wait_until_idle(daemon);
    proxy_assert_no_writes(proxy);
    cr_expect_eq(daemon_metric(daemon, "controller_runtime_reconcile_total"), passes);

    node_report("z-control", NEW "+k3s1", true);
    upgrade_await("up", "{status: {message: 'node z-control: kube-apiserver is not at " NEW " yet'}}");
    api_patch("Pod", "kube-system/kube-apiserver-z-control",
              "[{op: replace, path: /spec/containers/0/image, value: 'r.test:5000/api:" NEW "'}]");
    node_await_turn("up", "a-worker");
    api_delete("Node", "a-worker");
    node_await_turn("up", "b-worker");
    node_report("b-worker", NEW, true);

    upgrade_await_end("up", "Success", "Upgraded");
    cr_expect_str_eq(upgrade_field("up", "spec.status.nodeStatuses"),
                     "{\"b-worker\":\"Success\",\"z-control\":\"Success\"}");
    cr_expect_str_eq(upgrade_field("up", "status.nodes.a-worker.reason"), "NodeDeleted");
    kubectl("wait", "cup/up", "-n", HOME_NAMESPACE, "--for=condition=Complete");
    cr_expect(strstr(kubectl("get", "cup", "-n", HOME_NAMESPACE), "Upgraded"));
    const char *reasons[] = {"Accepted", "NodeUpgradeSuccess", "NodeDeleted", "ClusterUpgradeComplete"};
    ARRAY_EACH(reason, reasons)
        await_event("up", *reason);
}

Test(rollout, an_invalid_upgrade_fails_with_its_reason_and_blocks_no_other) {
    static const struct {
        const char *name, *target, *more, *reason, *says;
    } rows[] = {
        {"a-type", NEW, "type: etcd", "UnsupportedType", "write kubernetes"},
        {"b-version", "", "", "InvalidSpec", "spec.targetVersion"},
        {"c-id", NEW, "id: ../../x", "InvalidSpec", "spec.id"},
        {"d-selector", NEW, "labelSelector: [{label: a, operator: like}]", "InvalidSpec", "spec.labelSelector[0]"},
        {"e-nobody", NEW, "labelSelector: [{label: absent, operator: exists}]", "NoNodes", MANAGED_SELECTOR},
        {"f-skip", "v1.35.0", "drain: {}", "VersionSkew", "skips a minor version"},
    };
    node_create("worker", "");
    ARRAY_EACH(row, rows)
        upgrade_create(row->name, row->target, row->more);
    upgrade_create("g-first", "v1.33.5", "");
    upgrade_create("h-second", "v1.33.6", "");
    api_create("{apiVersion: provision.containership.io/v3, kind: ClusterUpgrade, metadata: {name: a-stray},"
               " spec: {type: kubernetes, targetVersion: " NEW "}}");
    api_apply_file("manifests/examples/cluster-upgrade.yaml");
    Proxy *proxy = proxy_start();
    daemon_start("upgraded", .proxy = proxy);

    ARRAY_EACH(row, rows) {
        const char *message = upgrade_await_end(row->name, "Failed", row->reason);
        cr_expect(strstr(message, row->says), "%s", message);
        cr_expect_str_eq(upgrade_field(row->name, "spec.status.nodeStatuses"), "{}");
    }
    await_event("a-type", "Ignore");
    EVENTUALLY(text_equal(api_condition("ClusterUpgrade", "a-stray", "Accepted"), "False/WrongNamespace"),
               "an upgrade outside the home namespace was not refused");
    node_await_turn("g-first", "worker");
    upgrade_await("h-second", "{status: {phase: Pending, message: upgrade g-first goes first}}");
    node_report("worker", "v1.33.5", true);
    node_await_turn("h-second", "worker");
    upgrade_await_end("g-first", "Success", "Upgraded");
    upgrade_await("example", "{status: {phase: Pending, reason: Paused}}");
    cr_expect_eq(proxy_count(proxy, "WRITE", "/api/v1/nodes*"), 0);
}

Test(rollout, the_originals_deadline_fires_after_a_take_over_and_a_failed_control_plane_halts) {
    node_create("control-1", "node-role.kubernetes.io/master: ''");
    node_create("control-2", CONTROL_PLANE);
    node_report("control-1", NEW, false);
    upgrade_create("old", OLD, "status: {clusterStatus: Success, nodeStatuses: {gone: Success}}");
    upgrade_create("up", NEW,
                   "nodeTimeoutSeconds: 600, status: {clusterStatus: InProgress, currentNode: control-1,"
                   " currentStartTime: 'Tue Jan  2 03:04:05 UTC 2024', nodeStatuses: {control-1: InProgress}}");
    daemon_start("upgraded");
    const char *message = upgrade_await_end("up", "Failed", "ControlPlaneFailed");
    cr_expect(strstr(message, "control-1 failed: not done within 600s: the Node is not Ready"), "%s", message);
    cr_expect_str_eq(upgrade_field("up", "spec.status.nodeStatuses"), "{\"control-1\":\"Failed\"}");
    upgrade_await("old", "{metadata: {generation: 1}, status: {phase: Success, upgradedNodes: 1}}");
}

Test(rollout, workers_go_together_and_time_out_with_no_event_to_wake_the_controller) {
    node_create("w1", "");
    node_create("w2", "");
    node_create("w3", "");
    daemon_start("upgraded");
    upgrade_create("up", NEW, "workerConcurrency: 2, maxFailedWorkers: 1, paused: true");
    upgrade_await("up", "{status: {reason: Paused}}");
    api_patch("ClusterUpgrade", upgrade_key("up"), "{spec: {paused: false}}");
    upgrade_await("up", "{spec: {status: {currentNode: w1, nodeStatuses: {w1: InProgress, w2: InProgress}}}}");
    api_patch("ClusterUpgrade", upgrade_key("up"), "{spec: {nodeTimeoutSeconds: 2}}");
    upgrade_await_end("up", "Failed", "TooManyFailures");
    cr_expect_str_eq(upgrade_field("up", "spec.status.nodeStatuses"), "{\"w1\":\"Failed\",\"w2\":\"Failed\"}");
}

static void pod_create(const char *name, const char *node) {
    api_create("{apiVersion: v1, kind: Pod, metadata: {name: %s, labels: {app: %s},"
               " ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: r, uid: u, controller: true}]},"
               " spec: {nodeName: %s, terminationGracePeriodSeconds: 0, containers: [{name: c, image: i}]}}",
               name, name, node);
    api_patch_status("Pod", name, "{phase: Running, conditions: [{type: Ready, status: 'True'}]}");
}

Test(rollout, only_our_own_cordon_is_lifted_also_after_a_failed_drain_or_a_delete_while_we_are_down) {
    node_create("w1", "");
    node_create("w2", "");
    node_create("w3", "");
    api_patch("Node", "w2", "{spec: {unschedulable: true}}");
    pod_create("guarded", "w1");
    pod_create("free", "w2");
    api_create("{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: keep-one},"
               " spec: {minAvailable: 1, selector: {matchLabels: {app: guarded}}}}");
    Process *daemon = daemon_start("upgraded", .args = ARGS(NO_ELECTION));
    upgrade_create("up", NEW, "drain: {}");
    upgrade_await("up", "{status: {reason: DrainBlocked}, spec: {status: {currentNode: ''}}}");
    node_await_cordon("w1", true);

    api_patch("ClusterUpgrade", upgrade_key("up"), "{spec: {drain: {timeoutSeconds: 1}, paused: true}}");
    upgrade_await("up", "{status: {reason: Paused, nodes: {w1: {phase: Failed, reason: DrainTimeout}}}}");
    const char *message = upgrade_field("up", "status.nodes.w1.message");
    cr_expect(strstr(message, "default/guarded") && strstr(message, "keep-one"), "%s", message);
    node_await_cordon("w1", false);
    cr_expect(api_get("Pod", "guarded"));

    api_patch("ClusterUpgrade", upgrade_key("up"), "{spec: {drain: {timeoutSeconds: 600}, paused: false}}");
    node_await_turn("up", "w2");
    cr_expect_not(api_get("Pod", "free"));
    node_report("w2", NEW, true);
    node_await_turn("up", "w3");
    node_await_cordon("w3", true);

    process_kill(daemon);
    api_delete("ClusterUpgrade", upgrade_key("up"));
    wait_until_idle(daemon_start("upgraded", .args = ARGS(NO_ELECTION)));
    node_await_cordon("w3", false);
    cr_expect_str_eq(api_field("Node", "w3", "metadata.annotations"), "");
    cr_expect_str_eq(api_field("Node", "w2", "spec.unschedulable"), "true");
}

static MockReply answer_when_up(UNUSED const Exchange *request, void *up) {
    return (MockReply){.status = *(bool *)up ? 200 : 503};
}

Test(rollout, the_cloud_hears_of_each_node_despite_an_outage_and_a_restart) {
    static bool up;
    Mock *cloud = mock_start(answer_when_up, &up);
    const char *const *environment = cloud_environment(cloud);
    node_create("w1", "containership.io/node-id: id-1");
    node_create("w2", "");
    Process *daemon = daemon_start("upgraded", .args = ARGS(NO_ELECTION), .env = environment);
    upgrade_create("up", NEW, "");
    node_await_turn("up", "w1");
    node_report("w1", NEW, true);
    node_await_turn("up", "w2");
    node_report("w2", NEW, true);
    upgrade_await_end("up", "Success", "Upgraded");
    process_await(daemon, "the cloud answered 503");
    cr_expect_eq(process_logged(daemon, CLOUD_KEY), 0);
    process_kill(daemon);

    {
        LOCK(mock_mutex(cloud));
        up = true;
    }
    daemon_start("upgraded", .args = ARGS(NO_ELECTION), .env = environment);
    EVENTUALLY(!json_first(json_get(api_get("ClusterUpgrade", upgrade_key("up")), "status.unreportedNodes")),
               "the cloud was not told");
    const char *ids[] = {"id-1", "w2"};
    ARRAY_EACH(id, ids) {
        Exchanges sent = mock_requests(cloud, "PUT", arena_printf(CLOUD_NODES "/%s/status", *id));
        cr_assert_gt(sent.count, 0);
        const Exchange *last = &sent.items[sent.count - 1];
        cr_expect_neq(last->status, 503);
        cr_expect_str_eq(last->body, "{\"status\":{\"type\":\"RUNNING\",\"percent\":\"1\"}}");
        cr_expect_str_eq(exchange_header(last, "Authorization"), "JWT " CLOUD_KEY);
    }
}

Test(rollout, it_stands_by_when_switched_off_or_terminated) {
    node_create("worker", "");
    upgrade_create("up", NEW, "");
    Proxy *proxy = proxy_start();
    Process *off = daemon_start("upgraded", .proxy = proxy, .env = ARGS("ENABLE_CLUSTER_UPGRADE=false"));
    process_await(off, "ENABLE_CLUSTER_UPGRADE is false");
    api_patch("Namespace", HOME_NAMESPACE, "{metadata: {annotations: {watchbill.dev/terminating: now}}}");
    process_await(daemon_start("upgraded", .proxy = proxy), "is being terminated");
    proxy_assert_no_writes(proxy);

    api_remove_crd("clusterupgrades.provision.containership.io");
    api_patch("Namespace", HOME_NAMESPACE, "{metadata: {annotations: null}}");
    upgrade_create("again", NEW, "");
    node_await_turn("again", "worker");
}
