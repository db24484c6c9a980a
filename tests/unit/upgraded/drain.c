/* Which pods a drain takes. */
#include "samples.h"

PLAIN_SUITE(drain);

#define OWNED_BY(kind) "ownerReferences: [{kind: " kind ", controller: true}]"

static size_t count_leaving(const char *pods, const Nodes *nodes) {
    return drain_select(yaml("[%s]", pods), nodes->items, NOW, nodes, (OwnPod){"system", "self"}).count;
}

Test(drain, pods_that_belong_to_the_node_or_have_ended_stay) {
    static const struct {
        const char *pod;
        size_t leaves;
    } rows[] = {
        {"{metadata: {name: p, " OWNED_BY("ReplicaSet") "}}", 1},
        {"{metadata: {name: p}}", 1},
        {"{metadata: {name: self, namespace: other}}", 1},
        {"{metadata: {name: p, " OWNED_BY("DaemonSet") "}}", 0},
        {"{metadata: {name: p, annotations: {kubernetes.io/config.mirror: x}}}", 0},
        {"{metadata: {name: p}, status: {phase: Succeeded}}", 0},
        {"{metadata: {name: p, creationTimestamp: '2020-01-01T00:00:00Z'}, spec: {tolerations: [{operator: Exists}]}}",
         1},
        {"{metadata: {name: p, creationTimestamp: '2030-01-01T00:00:00Z'}, spec: {tolerations: [{operator: Exists}]}}",
         0},
        {"{metadata: {name: p, creationTimestamp: '2030-01-01T00:00:00Z'}}", 1},
    };
    Nodes nodes = sample_nodes("a");
    ARRAY_EACH(row, rows)
        cr_expect_eq(count_leaving(row->pod, &nodes), row->leaves, "%s", row->pod);
}

Test(drain, our_own_pod_leaves_last_and_only_for_a_node_that_can_host_it) {
    static const char taint[] = "[{\"key\":\"k\",\"effect\":\"NoSchedule\"}]";
    static const struct {
        const char *why, *spec;
        Node other;
        size_t leaves;
    } rows[] = {
        {"a free node", "", {.ready = true}, 1},
        {"not Ready", "", {.down = true}, 0},
        {"cordoned", "", {.ready = true, .unschedulable = true}, 0},
        {"tainted", "", {.ready = true, .taints = taint}, 0},
        {"tolerated", "tolerations: [{key: k, operator: Exists}]", {.ready = true, .taints = taint}, 1},
        {"not selected", "nodeSelector: {role: ''}", {.ready = true}, 0},
        {"selected", "nodeSelector: {role: ''}", {.ready = true, .labels = "{\"role\":\"\"}"}, 1},
        {"only the scheduler knows",
         "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {}}}",
         {.ready = true},
         0},
    };
    ARRAY_EACH(row, rows) {
        Nodes nodes = sample_nodes("a");
        const char *own = arena_printf(
            "{metadata: {name: self, namespace: system, " OWNED_BY("ReplicaSet") "}, spec: {%s}}", row->spec);
        cr_expect_eq(count_leaving(own, &nodes), 0, "%s: there is no other node", row->why);
        VEC_PUSH(&nodes, row->other);
        cr_expect_eq(count_leaving(own, &nodes), row->leaves, "%s", row->why);
        cr_expect_eq(count_leaving(arena_printf("%s, {metadata: {name: p}}", own), &nodes), 1, "%s", row->why);
    }
    Nodes nodes = sample_nodes("a b");
    cr_expect_eq(count_leaving("{metadata: {name: self, namespace: system}}", &nodes), 0, "nothing would replace it");
}
