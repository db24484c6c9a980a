/* upgraded under faults, with one control plane node and two workers. The operator has cordoned worker-b. */
#include "faults/harness/scenario.h"
#include "support/upgraded/scene.h"

#define OLD "v1.33.4"
#define NEW "v1.34.3"
#define UPGRADE "ClusterUpgrade"
#define UP HOME_NAMESPACE "/up"
#define CORDON "watchbill.dev/cordoned-for"
/* The script of a Node with this label does not end. */
#define HANGS "hangs"

static void create_node(const char *name, const char *labels, const char *spec) {
    api_create("{apiVersion: v1, kind: Node, metadata: {name: %s, labels: {%s}}, spec: {%s},"
               " status: {nodeInfo: {kubeletVersion: " OLD "}, conditions: [{type: Ready, status: 'True'}]}}",
               name, labels, spec);
}

static void prepare(void) {
    upgrades_install();
    create_node("z-control", MANAGED_LABEL ": 'true', node-role.kubernetes.io/control-plane: ''", "");
    create_node("worker-a", MANAGED_LABEL ": 'true'", "");
    create_node("worker-b", MANAGED_LABEL ": 'true'", "unschedulable: true");
    create_node("unmanaged", BYSTANDER ": a", "");
    api_create("{apiVersion: v1, kind: Pod, metadata: {name: app},"
               " spec: {nodeName: worker-a, terminationGracePeriodSeconds: 0, containers: [{name: app, image: app}]}}");
    api_create("{apiVersion: v1, kind: Pod, metadata: {name: agent, labels: {" BYSTANDER ": a}, ownerReferences:"
               " [{apiVersion: apps/v1, kind: DaemonSet, name: agent, uid: a, controller: true}]},"
               " spec: {nodeName: worker-a, containers: [{name: agent, image: agent}]}}");
}

static const char *turn_of(const cJSON *upgrade, const char *node) {
    return json_member_string(json_get(upgrade, "spec.status.nodeStatuses"), node);
}

static bool is_told_to_start(const World *world, const char *node) {
    Objects upgrades = world_list(world, UPGRADE);
    VEC_EACH(upgrade, &upgrades)
        if (text_equal(turn_of(*upgrade, node), "InProgress"))
            return true;
    return false;
}

static bool is_upgraded(const cJSON *node) {
    return text_equal(json_string(node, "status.nodeInfo.kubeletVersion"), NEW) &&
           object_condition_is(node, "Ready", "True");
}

/* A node that is told to start first reports the new version and is not Ready, and then is. */
static bool play(const World *world) {
    bool moved = false;
    Objects nodes = world_list(world, "Node");
    VEC_EACH(node, &nodes) {
        if (!is_told_to_start(world, object_name(*node)) || is_upgraded(*node) || object_label(*node, HANGS))
            continue;
        object_patch(*node, "status",
                     yaml("{status: {nodeInfo: {kubeletVersion: " NEW "}, conditions: [{type: Ready, status: '%s'}]}}",
                          object_condition_is(*node, "Ready", "True") ? "False" : "True"));
        moved = true;
    }
    return moved;
}

static const char *check_start(const World *world, const cJSON *upgrade, const char *name) {
    if (text_after(name, "worker-") && !is_upgraded(world_get(world, "Node", "z-control")))
        return "a worker starts before the control plane is done";
    if (!json_get(upgrade, "spec.drain"))
        return NULL;
    if (!json_bool(world_get(world, "Node", name), "spec.unschedulable", false))
        return "a node starts without its cordon";
    return text_equal(name, "worker-a") && world_get(world, "Pod", "default/app") ? "a node starts undrained" : NULL;
}

static const char *check_turns(const World *world, const Change *change) {
    JSON_EACH(entry, json_get(change->after, "spec.status.nodeStatuses")) {
        const char *name = entry->string, *before = turn_of(change->before, name), *after = entry->valuestring;
        if (text_equal(before, after))
            continue;
        if (text_equal(before, "Success"))
            return "a node's result was taken back";
        if (text_equal(after, "Success") && !is_upgraded(world_get(world, "Node", name)))
            return "a node counts as upgraded, and is not";
        const char *broken = text_equal(after, "InProgress") ? check_start(world, change->after, name) : NULL;
        if (broken)
            return broken;
    }
    return NULL;
}

static const char *invariant(const World *world, const Change *change) {
    int out = 0, cordoned = 0;
    Objects nodes = world_list(world, "Node");
    VEC_EACH(node, &nodes) {
        cordoned += object_annotation(*node, CORDON) != NULL;
        out += !object_condition_is(*node, "Ready", "True") ||
               (is_told_to_start(world, object_name(*node)) && !is_upgraded(*node));
    }
    if (out > 1 || cordoned > 1)
        return out > 1 ? "more than one node is out" : "more than one node is cordoned";
    if (!world_matches(world, "Node", "worker-b", "{spec: {unschedulable: true}}"))
        return "the operator's cordon is lifted";
    if (text_equal(change->kind, "Pod") && !world_matches(world, "Node", "worker-a", "{spec: {unschedulable: true}}"))
        return "a pod is evicted from a node that is not cordoned";
    return text_equal(change->kind, UPGRADE) ? check_turns(world, change) : NULL;
}

static void scrub(cJSON *object) {
    if (!text_empty(json_string(object, "spec.status.currentStartTime")))
        json_set_string(object, "spec.status.currentStartTime", "a time");
}

static const Subject upgraded_subject = {
    .daemon = "upgraded",
    .kinds = ARGS(UPGRADE, "Node", "Pod"),
    .prepare = prepare,
    .play = play,
    .invariant = invariant,
    .scrub = scrub,
};

static bool has_no_cordon(const World *world) {
    Objects nodes = world_list(world, "Node");
    VEC_EACH(node, &nodes)
        if (object_annotation(*node, CORDON))
            return false;
    return true;
}

static bool has_status(const World *world, const char *key, const char *pattern) {
    return object_observed(world_get(world, UPGRADE, key)) && world_matches(world, UPGRADE, key, pattern);
}

static bool has_ended(const World *world, const char *key) {
    return has_no_cordon(world) &&
           has_status(world, key, "{status: {phase: Success}, spec: {status: {clusterStatus: Success}}}");
}

static bool up_has_ended(const World *world) {
    return has_ended(world, UP);
}

static bool next_has_ended(const World *world) {
    return has_ended(world, HOME_NAMESPACE "/up-next");
}

static bool up_hangs(const World *world) {
    return has_status(world, UP, "{spec: {status: {currentNode: z-control}}}");
}

static bool up_is_paused(const World *world) {
    return has_no_cordon(world) &&
           has_status(world, UP, "{status: {reason: Paused}, spec: {status: {nodeStatuses: {z-control: Success}}}}");
}

static void create_upgrade(void) {
    upgrade_create("up", NEW, "drain: {}");
}

static void create_hanging_upgrade(void) {
    api_patch("Node", "z-control", "{metadata: {labels: {" HANGS ": a}}}");
    create_upgrade();
}

static void end_hang(void) {
    api_patch("Node", "z-control", "{metadata: {labels: {" HANGS ": null}}}");
}

static void pause_upgrade(void) {
    api_patch(UPGRADE, UP, "{spec: {paused: true}}");
    end_hang();
}

static void resume_without_drain(void) {
    api_patch(UPGRADE, UP, "{spec: {paused: false, drain: null}}");
}

static void delete_upgrade(void) {
    api_delete(UPGRADE, UP);
}

static void create_next_upgrade(void) {
    end_hang();
    upgrade_create("up-next", NEW, "labelSelector: [{label: node-role.kubernetes.io/control-plane, operator: exists}]");
}

static const Step create = {"create", create_upgrade, up_has_ended};
static const Step hang = {"create", create_hanging_upgrade, up_hangs};
static const Step hold = {"pause", pause_upgrade, up_is_paused};
static const Step resume = {"resume", resume_without_drain, up_has_ended};
static const Step removal = {"delete", delete_upgrade, has_no_cordon};
static const Step next = {"create-next", create_next_upgrade, next_has_ended};

CLUSTER_SUITE(upgraded);

SCENARIO(upgraded, create, .steps = {&create})
SCENARIO(upgraded, change, .given = {&hang}, .steps = {&hold, &resume})
SCENARIO(upgraded, delete, .given = {&hang}, .steps = {&removal, &next})
