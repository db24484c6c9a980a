/* When kcpd must keep still: a kubeconfig that is unsafe or hangs, no Cluster API, or upstream's controller. */
#include "scene.h"

KCPD_SUITE(guards);

static MockReply hang(UNUSED const Exchange *request, UNUSED void *context) {
    return (MockReply){.hang = true};
}

Test(guards, a_kubeconfig_runs_no_program_and_a_hung_server_delays_no_deletion) {
    Mock *server = mock_start_tls(hang, NULL);
    const char *cluster = arena_printf("{server: '%s', insecure-skip-tls-verify: true}", mock_url(server));
    core_supply_kubeconfig(
        cluster,
        arena_printf(
            "{exec: {apiVersion: client.authentication.k8s.io/v1, interactiveMode: Never, command: touch, args: [%s]}}",
            test_path("ran")));
    hosts_boot_next(BOOT_NOT);
    Process *daemon = daemon_start(
        "kcpd", .args = ARGS(NO_ELECTION, "--retry-interval=200ms", "--workload-timeout=1h", "--workers=1"));
    create_control_plane(1);
    CORE_UNTIL(says("WorkloadReachable", "Unknown/NotInitialized", "Secret demo-kubeconfig") && machine_name(0),
               "the kubeconfig is not refused");
    cr_assert_neq(access(test_path("ran"), F_OK), 0);
    cr_assert_eq(mock_count(server, NULL, NULL), 0);

    core_supply_kubeconfig(cluster, "{token: a}");
    EVENTUALLY(mock_count(server, NULL, NULL) > 0, "the workload cluster is not asked");
    api_create("{apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlane, metadata: {name: other, "
               "namespace: capi}, spec: %s}",
               api_field(KCP, "spec"));
    EVENTUALLY(text_equal(api_condition("KubeadmControlPlane", "capi/other", "Blocked"), "True/WaitingForCluster"),
               "another control plane is held up");
    api_delete(KCP);
    CORE_UNTIL(!api_get(KCP), "the deletion is held up");
    process_kill(daemon);
}

#ifndef UPSTREAM_CRDS
Test(guards, a_call_to_a_hung_member_ends_and_is_reported) {
    start_kcpd(NULL);
    bring_up(1);
    host_freeze(machine_name(0));
    CORE_UNTIL(says("EtcdClusterHealthy", "Unknown/InspectionFailed", "no answer came in time"),
               "the call does not end");
    api_delete(KCP);
    CORE_UNTIL(!api_get(KCP), "the deletion is held up");
}

Test(guards, no_keys_are_made_for_a_machine_that_the_watch_has_not_shown) {
    Proxy *proxy = proxy_start();
    proxy_lag_watches(proxy, "*/machines", NEVER);
    wait_until_idle(start_kcpd(proxy));
    api_create("{apiVersion: cluster.x-k8s.io/v1beta2, kind: Machine, metadata: {name: restored, namespace: capi,"
               " labels: {cluster.x-k8s.io/cluster-name: demo, cluster.x-k8s.io/control-plane: ''}}}");
    create_control_plane(1);
    EVENTUALLY(says("CertificatesAvailable", "False/NotAvailable", "restore it"), "the loss is not reported");
    cr_assert_eq(api_count("Secret", "capi", NULL), 1);
}

Test(guards, a_refused_machine_leaves_no_parts_and_is_tried_with_back_off) {
    Proxy *proxy = proxy_start();
    proxy_fault(proxy, .method = "PATCH", .path = "*/machines/*", .status = 403);
    Process *daemon = daemon_start("kcpd", .proxy = proxy, .args = ARGS(NO_ELECTION, "--retry-interval=1m"));
    create_control_plane(1);
    EVENTUALLY(says("Blocked", "True/ActionFailed", "") && api_event(KCP, "FailedInitialization"),
               "the refusal is not reported");
    wait_until_idle(daemon);
    EVENTUALLY(api_count("KubeadmConfig", "capi", NULL) + api_count("DockerMachine", "capi", NULL) == 0,
               "its parts stay");
}

Test(guards, it_idles_beside_the_original_and_without_cluster_api) {
    api_namespace("capi-kubeadm-control-plane-system");
    api_create("{apiVersion: apps/v1, kind: Deployment, metadata: {name: "
               "capi-kubeadm-control-plane-controller-manager, namespace: capi-kubeadm-control-plane-system},"
               " spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: "
               "[{name: a, image: a}]}}}}");
    create_control_plane(1);
    Proxy *proxy = proxy_start();
    Process *daemon = start_kcpd(proxy);
    process_await(daemon, "of the original controller has replicas");
    api_remove_crd("kubeadmconfigs.bootstrap.cluster.x-k8s.io");
    api_delete("Deployment", "capi-kubeadm-control-plane-system/capi-kubeadm-control-plane-controller-manager");
    process_await(daemon, "the CRD kubeadmconfigs.bootstrap.cluster.x-k8s.io is not installed");
    proxy_assert_no_writes(proxy);
}

Test(guards, the_crds_refuse_unsafe_edits_and_keep_unknown_fields) {
    check_admission_rules();
    api_patch(KCP, "{spec: {future: {a: 1}, kubeadmConfigSpec: {clusterConfiguration: {future: 2}}}}");
    cr_assert(api_matches(KCP, "{spec: {future: {a: 1}, kubeadmConfigSpec: {clusterConfiguration: {future: 2}}}}"));
}
#endif
