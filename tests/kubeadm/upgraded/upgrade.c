/* A real kubeadm cluster, upgraded by the shipped example script. Lab hosts have no systemd, so a loop that calls the
 * shipped runner stands in for the path unit. */
#include "support/lab.h"
#include "support/upgraded/scene.h"

PLAIN_SUITE(kubeadm_upgrade);

static void prepare_host(int number, const char *kubeconfig) {
    const char *flags = arena_printf("--patches %s --ignore-preflight-errors=%s", lab_path("patches"),
                                     "SystemVerification,CoreDNSUnsupportedPlugins,CoreDNSMigration");
    lab_shell(number,
              "echo 'KUBEADM_FLAGS=(%s)' >/etc/default/watchbill-upgrade\n"
              "echo 'exec %s --agent --node-name h%d --listen-address= --kubeconfig %s' >/etc/lab/agent\n"
              "echo 'exec %s' >/etc/lab/runner\n"
              "systemctl start agent; systemctl start runner",
              flags, BIN_DIR "/upgraded", number, kubeconfig, UPGRADE_RUNNER);
    api_patch("Node", arena_printf("h%d", number), "{metadata: {labels: {" MANAGED_LABEL ": 'true'}}}");
}

/* The only API server restarts on the way, so a request may fail. */
static bool has_ended(const char *path) {
    ARENA_SCOPE(scratch);
    cJSON *upgrade = NULL;
    api_request("GET", path, NULL, &upgrade);
    const char *phase = json_string(upgrade, "spec.status.clusterStatus");
    return text_equal(phase, "Success") || text_equal(phase, "Failed");
}

static const char *time_of(const char *reason, const char *node) {
    JSON_EACH(event, api_events("ClusterUpgrade", upgrade_key("real"), reason))
        if (text_equal(json_string(event, "source.host"), node))
            return json_string(event, "firstTimestamp");
    test_fail("the agent of %s did not report %s", node, reason);
}

static const char *running_since(const char *pod) {
    cJSON *object = api_get("Pod", arena_printf("kube-system/%s", pod));
    return json_string(json_first(json_get(object, "status.containerStatuses")), "state.running.startedAt");
}

/* The new kubelet recreates them, and the next node must not start before that. */
static void expect_restarted_within_the_script(const char *pod) {
    const char *since;
    EVENTUALLY((since = running_since(pod)), "%s does not run", pod);
    cr_expect_leq(strcmp(since, time_of("ScriptSucceeded", "h1")), 0, "%s started at %s", pod, since);
}

Test(kubeadm_upgrade, one_cluster_upgrade_takes_a_control_plane_and_a_worker_to_the_next_minor_release) {
    lab_up("up-kubeadm", "1.33");
    lab("join", "2", "worker");
    lab("stage", "1", "1.34");
    const char *target = strrchr(text_trim(lab("stage", "2", "1.34")), 'v');
    cr_assert(text_after(api_field("Node", "h2", "status.nodeInfo.kubeletVersion"), "v1.33."));

    upgrades_install();
    upgrades_grant_agent();
    const char *kubeconfig = cluster_kubeconfig_for(NULL, NULL, cluster_account_token(AGENT_ACCOUNT));
    prepare_host(1, kubeconfig);
    prepare_host(2, kubeconfig);
    api_apply_file("manifests/examples/cluster-upgrade.yaml");
    daemon_start("upgraded");

    const char *path = api_path("ClusterUpgrade", upgrade_key("real"));
    upgrade_create("real", target, "scriptRef: {name: example-kubeadm-upgrade}, drain: {}, nodeTimeoutSeconds: 1200");
    EVENTUALLY_WITHIN(45 * MINUTE, has_ended(path), "the upgrade did not end: %s", upgrade_field("real", "status"));
    cr_log_info("%s", kubectl("describe", "clusterupgrade", "real", "--namespace", HOME_NAMESPACE));
    cr_assert_str_eq(upgrade_field("real", "status.phase"), "Success", "%s", upgrade_field("real", "status.message"));

    upgrade_await("real", "{spec: {status: {nodeStatuses: {h1: Success, h2: Success}}}}");
    cr_expect_leq(strcmp(time_of("ScriptSucceeded", "h1"), time_of("ScriptSucceeded", "h2")), 0);
    expect_restarted_within_the_script("kube-apiserver-h1");
    expect_restarted_within_the_script("etcd-h1");
    cJSON *version;
    cr_assert_eq(api_request("GET", "/version", NULL, &version), 200);
    cr_expect_str_eq(json_string(version, "gitVersion"), target);
    for (int number = 1; number <= 2; number++) {
        const char *node = arena_printf("h%d", number);
        cr_expect_str_eq(api_field("Node", node, "status.nodeInfo.kubeletVersion"), target);
        EVENTUALLY(api_is("Node", node, "spec.unschedulable", ""), "%s stayed cordoned", node);
        cr_expect_str_eq(lab_shell(number, "cat /etc/containership/scripts/upgrade/runs/*/exit"), "0\n");
    }
}
