/* A drain of real pods, on a cluster of one node. The node is never upgraded: no agent runs. */
#include "scene.h"

CLUSTER_SUITE(drain);

/* Returns the key of its one pod, once that is Ready. */
static const char *run_workload(const char *namespace, const char *kind, const char *name) {
    api_create("{apiVersion: apps/v1, kind: %s, metadata: {name: %s, namespace: %s},"
               " spec: {selector: {matchLabels: {app: %s}}, template: {metadata: {labels: {app: %s}},"
               "  spec: {containers: [{name: app, image: '" LAB_IMAGE "'}]}}}}",
               kind, name, namespace, name, name);
    const cJSON *pod;
    EVENTUALLY((pod = json_first(api_list("Pod", namespace, arena_printf("app=%s", name)))), "%s has no pod", name);
    const char *key = arena_printf("%s/%s", namespace, json_string(pod, "metadata.name"));
    EVENTUALLY(text_after(api_condition("Pod", key, "Ready"), "True"), "%s is not Ready", key);
    return key;
}

static bool runs(const char *pod) {
    return api_is("Pod", pod, "status.phase", "Running") && api_is("Pod", pod, "metadata.deletionTimestamp", "");
}

Test(drain, real_pods_leave_a_blocking_budget_is_named_and_our_own_pod_stays) {
    const char *namespace = lab_namespace("drain");
    const char *plain = run_workload(namespace, "Deployment", "plain");
    const char *guarded = run_workload(namespace, "Deployment", "guarded");
    const char *own = run_workload(namespace, "Deployment", "own"); /* the daemon is told that it runs in this one */
    const char *per_node = run_workload(namespace, "DaemonSet", "per-node");
    const char *budget = arena_printf("%s/keep-one", namespace);
    api_create("{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: keep-one, namespace: %s},"
               " spec: {minAvailable: 1, selector: {matchLabels: {app: guarded}}}}",
               namespace);

    borrow_node();
    daemon_start("upgraded", .env = ARGS(arena_printf("POD_NAMESPACE=%s", namespace),
                                         arena_printf("POD_NAME=%s", strchr(own, '/') + 1)));
    upgrade_create(NODE_UPGRADE, "v1.99.0", "force: true, drain: {}");
    const char *blocked =
        arena_printf("node h1: pod %s cannot be evicted: The disruption budget keep-one needs 1", guarded);
    EVENTUALLY(text_after(upgrade_field(NODE_UPGRADE, "status.message"), blocked), "the budget is not named: %s",
               upgrade_field(NODE_UPGRADE, "status"));
    EVENTUALLY(!api_get("Pod", plain), "%s was not evicted", plain);
    cr_expect(runs(guarded));
    cr_expect_str_eq(upgrade_field(NODE_UPGRADE, "spec.status.currentNode"), "");

    api_delete("PodDisruptionBudget", budget);
    upgrade_await(NODE_UPGRADE, "{spec: {status: {currentNode: h1}}}");
    cr_expect_not(api_is("Pod", guarded, "status.phase", "Running"), "the node was told to start before its pod ended");
    EVENTUALLY(!api_get("Pod", guarded), "%s was not evicted", guarded);
    cr_expect(runs(own) && runs(per_node));

    api_delete("ClusterUpgrade", upgrade_key(NODE_UPGRADE));
    EVENTUALLY(api_is("Deployment", arena_printf("%s/guarded", namespace), "status.availableReplicas", "1") &&
                   api_is("Node", "h1", "spec.unschedulable", ""),
               "the pods did not come back");
}
