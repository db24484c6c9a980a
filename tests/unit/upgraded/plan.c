/* The controller's decisions. An object goes through the plan and both of its writes, as it does in a pass. */
#include "samples.h"

PLAIN_SUITE(plan);

#define STARTED "currentStartTime: 'Tue Jan  2 03:04:05 UTC 2024'"
#define AT(node) \
    "status: {clusterStatus: InProgress, currentNode: " node ", " STARTED ", nodeStatuses: {" node ": InProgress}}"

static Plan plan_of(const cJSON *object, Nodes nodes, int64_t now, NodeDetail detail) {
    Upgrade upgrade = upgrade_read(object);
    Situation situation = {.upgrade = &upgrade, .progress = progress_read(object), .now = now, .nodes = nodes};
    VEC_PUSH(&situation.details, detail);
    return plan_upgrade(&situation);
}

static Plan step(cJSON *object, Nodes nodes, int64_t now, NodeDetail detail) {
    Plan plan = plan_of(json_copy(object), nodes, now, detail);
    cJSON *spec_status = progress_spec_status(&plan.progress, object);
    json_set(object, "status", progress_status(&plan.progress, object, now));
    if (spec_status)
        json_set(object, "spec.status", spec_status);
    return plan;
}

static const char *outcome(const cJSON *object) {
    Strings words = {0};
    VEC_PUSH(&words, arena_printf("%s/%s", json_string(object, "status.phase"), json_string(object, "status.reason")));
    JSON_EACH(node, json_get(object, "spec.status.nodeStatuses"))
        VEC_PUSH(&words, arena_printf("%s=%s", node->string, node->valuestring));
    return strings_join(&words, " ");
}

Test(plan, one_step_from_each_state) {
    static const struct {
        const char *why, *spec, *nodes;
        int elapsed;
        ScriptState script;
        const char *wanted;
    } rows[] = {
        {"the control plane first, alone", "workerConcurrency: 3", "a c1 c2", 0, 0,
         "InProgress/Upgrading c1=InProgress"},
        {"workers together, by name", "workerConcurrency: 2", "a b d", 0, 0,
         "InProgress/Upgrading a=InProgress b=InProgress"},
        {"no worker beside a control plane node", "workerConcurrency: 2, " AT("c1"), "a c1", 0, 0,
         "InProgress/Upgrading c1=InProgress"},
        {"nothing to do", "", "a=" NEW, 0, 0, "Success/Upgraded"},
        {"a node at the target is passed over", "", "a=" NEW " b", 0, 0, "InProgress/Upgrading b=InProgress"},
        {"success, and the next", AT("a"), "a=" NEW " b", 5, 0, "InProgress/Upgrading a=Success b=InProgress"},
        {"just before the deadline", AT("a"), "a", 1799, 0, "InProgress/Upgrading a=InProgress"},
        {"on the deadline", AT("a"), "a", 1800, 0, "Failed/NodesFailed a=Failed"},
        {"at the target but never Ready", AT("a"), "a=" NEW "!", 1800, 0, "Failed/NodesFailed a=Failed"},
        {"done while we were down", AT("a"), "a=" NEW, 9999, 0, "Success/Upgraded a=Success"},
        {"a failed worker stops nothing", AT("a"), "a b", 1800, 0, "InProgress/Upgrading a=Failed b=InProgress"},
        {"unless there is a limit", "maxFailedWorkers: 0, " AT("a"), "a b", 1800, 0, "Failed/TooManyFailures a=Failed"},
        {"within the limit", "maxFailedWorkers: 1, " AT("a"), "a b", 1800, 0,
         "InProgress/Upgrading a=Failed b=InProgress"},
        {"a failed control plane node halts", AT("c1"), "a c1 c2", 1800, 0, "Failed/ControlPlaneFailed c1=Failed"},
        {"a deleted worker", AT("a"), "b", 5, 0, "InProgress/Upgrading b=InProgress"},
        {"a failed script", AT("a"), "a=" NEW, 5, SCRIPT_FAILED, "Failed/NodesFailed a=Failed"},
        {"a script's word is no success", AT("a"), "a", 5, SCRIPT_SUCCEEDED, "InProgress/Upgrading a=InProgress"},
        {"a running script is awaited", AT("a"), "a=" NEW, 5, SCRIPT_STARTED, "InProgress/Upgrading a=InProgress"},
        {"but not past the deadline", AT("a"), "a=" NEW, 1800, SCRIPT_STARTED, "Success/Upgraded a=Success"},
        {"a script may reboot", AT("a"), "a=" NEW, 5, SCRIPT_INTERRUPTED, "Success/Upgraded a=Success"},
        {"no script", AT("a"), "a", 5, SCRIPT_MISSING, "InProgress/ScriptMissing a=InProgress"},
        {"no script, but other means", AT("a"), "a=" NEW, 5, SCRIPT_MISSING, "Success/Upgraded a=Success"},
        {"paused: the node finishes", "paused: true, " AT("a"), "a=" NEW " b", 5, 0, "InProgress/Paused a=Success"},
        {"the window limits only starts", "window: {start: '22:00', end: '23:00'}, " AT("a"), "a=" NEW " b", 5, 0,
         "InProgress/OutsideWindow a=Success"},
        {"a bad edit holds a running upgrade", "workerConcurrency: -1, " AT("a"), "a=" NEW " b", 5, 0,
         "InProgress/InvalidSpec a=Success"},
        {"another control plane node is down", "", "c1 c2!", 0, 0, "Pending/ControlPlaneNotReady"},
        {"forced past it", "force: true", "c1 c2!", 0, 0, "InProgress/Upgrading c1=InProgress"},
        {"an unreadable start time counts from now",
         "status: {clusterStatus: InProgress, currentNode: a, currentStartTime: x, nodeStatuses: {a: InProgress}}", "a",
         9999, 0, "InProgress/Upgrading a=InProgress"},
    };
    ARRAY_EACH(row, rows) {
        cJSON *object = sample_object(row->spec);
        step(object, sample_nodes(row->nodes), NOW + row->elapsed, (NodeDetail){"a", {row->script, "words"}});
        cr_expect_str_eq(outcome(object), row->wanted, "%s: %s", row->why, outcome(object));
    }
}

Test(plan, the_start_time_has_the_originals_form_and_sets_the_next_look) {
    cJSON *object = sample_object("nodeTimeoutSeconds: 60");
    cr_expect_eq(step(object, sample_nodes("a"), NOW, (NodeDetail){0}).again, NOW + 60);
    cr_expect(json_equal(json_get(object, "spec.status"), json_get(yaml("{" AT("a") "}"), "status")));
    cJSON *before = json_copy(object);
    cr_expect_eq(step(object, sample_nodes("a"), NOW + 30, (NodeDetail){0}).again, NOW + 60);
    cr_expect(json_equal(before, object), "time alone changes nothing");
}

Test(plan, a_deleted_control_plane_node_halts) {
    cJSON *object = sample_object("");
    step(object, sample_nodes("c1 c2"), NOW, (NodeDetail){0});
    step(object, sample_nodes("c2"), NOW, (NodeDetail){0});
    cr_expect_str_eq(outcome(object), "Failed/ControlPlaneFailed c1=Failed");
}

Test(plan, a_control_plane_node_needs_its_pods_at_the_target_and_ready) {
    static const struct {
        Component component;
        const char *wanted;
    } rows[] = {
        {{"kube-scheduler", OLD}, "InProgress"},
        {{"kube-apiserver", NEW, true}, "InProgress"},
        {{"etcd", NULL, true}, "InProgress"},
        {{"kube-apiserver", NEW "+vendor"}, "Success"},
    };
    ARRAY_EACH(row, rows) {
        Nodes nodes = sample_nodes("c1=" NEW);
        VEC_PUSH(&nodes.items->components, row->component);
        cJSON *object = sample_object(AT("c1"));
        step(object, nodes, NOW, (NodeDetail){0});
        cr_expect_str_eq(json_string(object, "status.phase"), row->wanted, "%s", row->component.name);
    }
}

Test(plan, a_crash_between_the_two_writes_costs_the_node_no_time_and_repeats_no_event) {
    cJSON *object = sample_object("");
    step(object, sample_nodes("a b"), NOW, (NodeDetail){0});
    json_set(object, "spec.status", NULL);
    cr_expect_eq(step(object, sample_nodes("a b"), NOW + 5000, (NodeDetail){0}).notices.count, 0);
    cr_expect_str_eq(outcome(object), "InProgress/Upgrading a=InProgress");
    cr_expect_eq(start_time_parse(json_string(object, "spec.status.currentStartTime")), NOW + 5000);

    cJSON *behind = json_copy(json_get(object, "spec.status"));
    step(object, sample_nodes("a=" NEW " b"), NOW + 5001, (NodeDetail){0});
    json_set(object, "spec.status", behind);
    cr_expect_eq(step(object, sample_nodes("a=" NEW " b"), NOW + 5002, (NodeDetail){0}).finished.count, 0);
    cr_expect_str_eq(outcome(object), "InProgress/Upgrading a=Success b=InProgress");
}

Test(plan, a_result_written_into_spec_status_ends_the_upgrade) {
    cJSON *object = sample_object("");
    step(object, sample_nodes("a b"), NOW, (NodeDetail){0});
    json_set_string(object, "spec.status.clusterStatus", "Failed");
    step(object, sample_nodes("a=" NEW " b"), NOW, (NodeDetail){0});
    cr_expect_str_eq(outcome(object), "Failed/Recorded a=InProgress");
    cr_expect_str_eq(json_string(object, "status.nodes.a.reason"), "Abandoned");
}

Test(plan, a_drain_cordons_then_evicts_and_only_then_tells_the_node) {
    cJSON *object = sample_object("drain: {timeoutSeconds: 60}");
    Nodes nodes = sample_nodes("a");
    Plan plan = step(object, nodes, NOW, (NodeDetail){0});
    cr_expect(plan.cordon.count == 1 && plan.evict.count == 0);
    cr_expect_str_eq(outcome(object), "InProgress/Draining");

    nodes.items->unschedulable = true;
    NodeDetail detail = {.name = "a", .pods_listed = true};
    VEC_PUSH(&detail.pods, (LeavingPod){"n", "going", "1", .terminating = true});
    VEC_PUSH(&detail.pods, (LeavingPod){"n", "free", "2"});
    VEC_PUSH(&detail.pods, (LeavingPod){"n", "held", "3", .refusal = "budget web"});
    plan = step(object, nodes, NOW + 1, detail);
    cr_assert(plan.cordon.count == 0 && plan.evict.count == 1);
    cr_expect_str_eq(plan.evict.items->name, "free");
    cr_expect_str_eq(json_string(object, "status.message"), "node a: pod n/held cannot be evicted: budget web");

    cJSON *late = json_copy(object);
    cr_expect_eq(step(late, nodes, NOW + 60, detail).evict.count, 0);
    cr_expect_str_eq(outcome(late), "Failed/NodesFailed a=Failed");
    step(object, nodes, NOW + 2, (NodeDetail){.name = "a", .list_failure = "refused"});
    cr_expect_str_eq(outcome(object), "InProgress/Draining", "pods that could not be listed have not left");
    step(object, nodes, NOW + 3, (NodeDetail){.name = "a", .pods_listed = true});
    cr_expect_str_eq(outcome(object), "InProgress/Upgrading a=InProgress");
}

Test(plan, a_halt_waits_for_the_workers_that_have_started) {
    cJSON *object = sample_object("workerConcurrency: 2, maxFailedWorkers: 0");
    step(object, sample_nodes("a b d"), NOW, (NodeDetail){0});
    step(object, sample_nodes("a b d"), NOW + 1, (NodeDetail){"a", {SCRIPT_FAILED, "status 1"}});
    cr_expect_str_eq(outcome(object), "InProgress/Upgrading a=Failed b=InProgress");
    cr_expect_str_eq(json_string(object, "spec.status.currentNode"), "b");
    step(object, sample_nodes("a b=" NEW " d"), NOW + 2, (NodeDetail){0});
    cr_expect_str_eq(outcome(object), "Failed/TooManyFailures a=Failed b=Success");
}

Test(plan, a_drained_control_plane_node_is_not_told_to_start_if_another_has_failed_meanwhile) {
    cJSON *object = sample_object("drain: {timeoutSeconds: 60}");
    step(object, sample_nodes("c1 c2 c3"), NOW, (NodeDetail){0});
    Nodes nodes = sample_nodes("c1 c2 c3!");
    nodes.items->unschedulable = true;
    const NodeDetail drained = {.name = "c1", .pods_listed = true};
    step(object, nodes, NOW + 1, drained);
    cr_expect_str_eq(outcome(object), "InProgress/ControlPlaneNotReady");

    cJSON *late = json_copy(object);
    step(late, nodes, NOW + 60, drained);
    cr_expect_str_eq(outcome(late), "Failed/ControlPlaneFailed c1=Failed");
    nodes.items[2].ready = true;
    step(object, nodes, NOW + 2, drained);
    cr_expect_str_eq(outcome(object), "InProgress/Upgrading c1=InProgress");
}
