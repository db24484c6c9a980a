/* A control plane from its first Machine to its deletion. */
#include "scene.h"

KCPD_SUITE(life);

static void create_addons(void) {
    static const char pod[] = "selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, spec";
    api_create("{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: kube-proxy, namespace: kube-system}, spec: {%s:"
               " {containers: [{name: kube-proxy, image: 'registry.k8s.io/kube-proxy:" VERSION "'}]}}}}",
               pod);
    api_create(
        "{apiVersion: apps/v1, kind: Deployment, metadata: {name: coredns, namespace: kube-system}, spec: {%s:"
        " {containers: [{name: coredns, image: 'registry.k8s.io/coredns:1.6.7'}],"
        " volumes: [{name: config-volume, configMap: {name: coredns, items: [{key: Corefile, path: Corefile}]}}]}}}}",
        pod);
    api_create(
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: coredns, namespace: kube-system, labels: {mine: kept}},"
        " data: {other: kept, Corefile: \".:53 {\\n  forward . 192.0.2.1 # ours\\n}\\n\"}}");
}

static void check_workload_follows(void) {
    CORE_UNTIL(strstr(api_field("Deployment", "kube-system/coredns", "spec.template.spec.containers"),
                      "coredns/coredns:v1.99.0"),
               "CoreDNS stays");
    cr_assert(api_matches(
        "ConfigMap", "kube-system/coredns",
        "{metadata: {labels: {mine: kept}}, data: {other: kept,"
        " Corefile: \".:53 {\\n  forward . 192.0.2.1 { # ours\\n      max_concurrent 1000\\n  }\\n}\\n\"}}"));
    cr_assert_null(strstr(api_field("Deployment", "kube-system/coredns", "spec.template.spec.volumes"), "backup"));
    cr_assert(strstr(api_field("DaemonSet", "kube-system/kube-proxy", "spec.template.spec.containers"),
                     "kube-proxy:" NEXT_VERSION));
    const cJSON *settings =
        yaml("%s", api_field("ConfigMap", "kube-system/kubeadm-config", "data.ClusterConfiguration"));
    cr_assert(json_contains(
        settings, yaml("{kubernetesVersion: " NEXT_VERSION ", proxy: {disabled: true}, dns: {imageTag: v1.99.0}}")));
    cr_assert(api_get("ClusterRoleBinding", "kubeadm:cluster-admins"));
}

Test(life, three_machines_are_made_rolled_scaled_down_and_deleted) {
    Proxy *proxy = proxy_start();
    Process *daemon = start_kcpd(proxy);
    create_addons();
    bring_up(3);
    cr_assert_eq(cJSON_GetArraySize(etcd_members()), 3);
    static const char *const domains[] = {"a", "b", "c"};
    ARRAY_EACH(domain, domains)
        cr_assert(json_find(core_machines(), "spec.failureDomain", *domain), "no Machine is in %s", *domain);
    for (int i = 0; i < 3; i++)
        CORE_UNTIL(strstr(api_field("KubeadmConfig", machine_key(machine_name(i)), "metadata.annotations"),
                          "certificates-expiry"),
                   "no expiry is noted");
    await_passes(daemon);
    proxy_forget(proxy);
    await_passes(daemon);
    proxy_assert_no_writes(proxy);

    api_patch(KCP, "{spec: {version: " NEXT_VERSION
                   ", kubeadmConfigSpec: {clusterConfiguration: {dns: {imageTag: v1.99.0}}}}}");
    CORE_UNTIL(core_settled(3), "the rollout did not end");
    cr_assert_eq(hosts_started(), 6);
    cr_assert(api_matches(KCP, "{status: {version: " NEXT_VERSION ", versions: [{replicas: 3}]}}"));
    check_workload_follows();

    const char *leader = etcd_leader();
    api_patch("Machine", machine_key(leader), "{metadata: {annotations: {cluster.x-k8s.io/delete-machine: ''}}}");
    api_patch(KCP, "{spec: {replicas: 1}}");
    CORE_UNTIL(core_settled(1), "it did not scale down");
    cr_assert_str_neq(machine_name(0), leader);
    cr_assert_str_eq(etcd_leader(), machine_name(0));
    cr_assert_gt(daemon_metric(daemon, "watchbill_actions_total{action=\"forward-leadership\",result=\"success\"}"), 0);

    api_create("{apiVersion: cluster.x-k8s.io/v1beta2, kind: Machine, metadata: {name: worker, namespace: capi, "
               "labels: {cluster.x-k8s.io/cluster-name: demo}},"
               " spec: {clusterName: demo, bootstrap: {dataSecretName: x}, infrastructureRef: {apiGroup: a.test, kind: "
               "A, name: a}}}");
    api_delete(KCP);
    CORE_UNTIL(says("Deleting", "True/WaitingForWorkersDeletion", "1 other"), "it does not wait for the worker");
    cr_assert_not(is_deleting(machine_name(0)));
    api_delete("Machine", "capi/worker");
    CORE_UNTIL(!api_get(KCP), "it was not deleted");
    cr_assert_eq(api_count("Machine", "capi", NULL), 0);
}

Test(life, crashes_and_a_lagging_watch_make_no_extra_object) {
    Proxy *proxy = proxy_start();
    proxy_lag_watches(proxy, "*/machines", NEVER);
    hosts_boot_next(BOOT_NOT);
    Process *daemon = start_kcpd(proxy);
    crash_after(daemon, proxy, (Fault){.method = "POST", .path = "*/dockermachines"});
    create_control_plane(3);
    CORE_UNTIL(!process_running(daemon), "no infrastructure machine was made");
    cr_assert(strstr(api_field(KCP, "metadata.finalizers"), "kubeadm.controlplane.cluster.x-k8s.io"));
    const char *stale = core_key(json_first(api_list("DockerMachine", "capi", NULL)));

    api_patch(KCP, "{spec: {kubeadmConfigSpec: {preKubeadmCommands: [changed]}}}");
    Rule *hold = proxy_fault(proxy, .method = "POST", .path = "*/kubeadmconfigs", .hold = true, .nth = 1);
    daemon = start_kcpd(proxy);
    EVENTUALLY(proxy_hits(hold) > 0, "no config was made");
    process_kill(daemon);
    proxy_lift(hold);
    cr_assert_null(api_get("DockerMachine", stale), "a part of the old spec stays");
    const char *reserved = core_key(json_first(api_list("DockerMachine", "capi", NULL)));

    daemon = start_kcpd(proxy);
    CORE_UNTIL(api_get("Machine", reserved), "the reserved name was not used");
    await_passes(daemon);
    cr_assert_eq(api_count("Machine", "capi", NULL) + api_count("KubeadmConfig", "capi", NULL) +
                     api_count("DockerMachine", "capi", NULL),
                 3);
    cr_assert(
        api_matches("DockerMachine", reserved, "{metadata: {labels: {size: small}}, spec: {customImage: small}}"));
    cr_assert_null(strstr(api_field(KCP, "metadata.annotations"), "next-machine"));

    proxy_lag_watches(proxy, "*/machines", 0);
    api_delete(KCP);
    CORE_UNTIL(!api_get(KCP), "it was not deleted");
    cr_assert_eq(api_count("Machine", "capi", NULL), 0);
}

Test(life, labels_follow_the_template_and_a_pause_or_a_bad_spec_stops_all) {
    Process *daemon = start_kcpd(NULL);
    bring_up(1);
    static const char *const kinds[] = {"Machine", "KubeadmConfig", "DockerMachine"};
    const char *key = machine_key(machine_name(0));
    api_patch(
        KCP,
        "{spec: {machineTemplate: {metadata: {labels: {team: a}}, spec: {deletion: {nodeDrainTimeoutSeconds: 7}}}}}");
    ARRAY_EACH(kind, kinds) {
        CORE_UNTIL(api_is(*kind, key, "metadata.labels.team", "a"), *kind);
        api_patch(*kind, key, "{metadata: {labels: {other: kept}}}");
    }
    cr_assert(api_is("Machine", key, "spec.deletion.nodeDrainTimeoutSeconds", "7"));
    api_patch(KCP, "{spec: {machineTemplate: {metadata: null, spec: {deletion: null}}}}");
    ARRAY_EACH(kind, kinds) {
        CORE_UNTIL(api_is(*kind, key, "metadata.labels.team", ""), *kind);
        cr_assert(api_is(*kind, key, "metadata.labels.other", "kept"));
    }
    cr_assert(api_is("Machine", key, "spec.deletion", ""));

    api_patch(CLUSTER, "{spec: {paused: true}}");
    CORE_UNTIL(says("Paused", "True/Paused", ""), "it is not paused");
    api_patch(KCP, "{spec: {replicas: 3, machineNaming: {template: '{{ .zone }}-{{ .random }}'}}}");
    api_patch(CLUSTER, "{spec: {paused: false}}");
    CORE_UNTIL(says("Blocked", "True/InvalidSpec", ".zone") && api_event(KCP, "InvalidSpec"),
               "the bad spec is not reported");
    api_delete("DockerMachineTemplate", "capi/small");
    api_patch(KCP, "{spec: {machineNaming: null}}");
    CORE_UNTIL(says("ScalingUp", "True/ScalingUp", "DockerMachineTemplate small does not exist"),
               "the missing template is not reported");
    await_passes(daemon);
    cr_assert_eq(api_count("Machine", "capi", NULL), 1);
}

Test(life, a_running_cluster_is_adopted_without_a_rollout_and_a_timer_starts_one) {
    Process *daemon = start_kcpd(NULL);
    bring_up(1);
    process_stop(daemon);
    const char *key = machine_key(machine_name(0));
    api_patch("Machine", key, "{metadata: {ownerReferences: null, annotations: {" HOOK ": null}}}");
    api_patch("KubeadmConfig", key,
              "{spec: {format: cloud-config, initConfiguration: {nodeRegistration: {imagePullPolicy: IfNotPresent}}}}");
    api_patch("Secret", "capi/demo-sa",
              "{metadata: {ownerReferences: [{apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfig, "
              "name: x, uid: '%s'}]}}",
              api_field("KubeadmConfig", key, "metadata.uid"));
    const char *moved = text_replace(core_secret("demo-kubeconfig", "value"), cluster_server(), "https://127.0.0.1:1");
    api_patch("Secret", "capi/demo-kubeconfig", "{metadata: {ownerReferences: null}, data: {value: %s}}",
              base64_encode(moved, strlen(moved)));

    daemon_start("kcpd", .args = ARGS(NO_ELECTION, "--health-interval=1h", "--retry-interval=1h"));
    CORE_UNTIL(strstr(api_field("Machine", key, "metadata.annotations"), HOOK), "the Machine was not adopted");
    CORE_UNTIL(strstr(core_secret("demo-kubeconfig", "value"), cluster_server()) && core_settled(1),
               "the kubeconfig does not follow the endpoint");
    cr_assert(api_matches("Secret", "capi/demo-sa", "{metadata: {ownerReferences: [{kind: KubeadmControlPlane}]}}"));
    cr_assert(api_is("Secret", "capi/demo-ca", "metadata.ownerReferences", ""), "the user's Secret was adopted");
    cr_assert_eq(hosts_started(), 1);

    hosts_boot_next(BOOT_NOT);
    api_patch(KCP, "{spec: {rollout: {after: '%s'}}}", time_format(clock_wall() + 2));
    CORE_UNTIL(api_count("Machine", "capi", NULL) == 2, "the rollout did not start");
}
