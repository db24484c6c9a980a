#include "model/world.h"

#include "base/clock.h"
#include "base/text.h"

static const char *endpoint_of(const cJSON *cluster) {
    const char *host = json_string(cluster, "spec.controlPlaneEndpoint.host");
    int port = (int)json_int(cluster, "spec.controlPlaneEndpoint.port", 0);
    if (text_empty(host) || port <= 0)
        return NULL;
    return arena_printf(strchr(host, ':') && host[0] != '[' ? "https://[%s]:%d" : "https://%s:%d", host, port);
}

World world_new(cJSON *control_plane, const cJSON *cluster, int64_t now) {
    World world = {
        .now = now,
        .control_plane = control_plane,
        .namespace = json_string(control_plane, "metadata.namespace"),
        .name = name_of(control_plane),
        .spec = spec_read(control_plane),
        .cluster_name = json_string(owner_of_kind(control_plane, &kind_cluster), "name"),
        .cluster = cluster,
        .paused = json_bool(cluster, "spec.paused", false) || object_annotation(control_plane, ANNOTATION_PAUSED),
        .provisioned = json_bool(cluster, "status.initialization.infrastructureProvisioned", false),
        .endpoint = endpoint_of(cluster),
        .workload.failure = "there is no kubeconfig yet",
        .initialized =
            json_bool(control_plane, STATUS_INITIALIZED, false) || json_bool(cluster, STATUS_INITIALIZED, false),
    };
    const cJSON *chosen = json_get(cluster, "spec.controlPlaneRef");
    world.passed_over = chosen && !(text_equal(json_string(chosen, "kind"), kind_control_plane.name) &&
                                    text_equal(json_string(chosen, "name"), world.name));
    JSON_EACH(domain, json_get(cluster, "status.failureDomains"))
        if (json_bool(domain, "controlPlane", false) && !text_empty(json_string(domain, "name")))
            VEC_PUSH(&world.domains, json_string(domain, "name"));
    return world;
}

Machine *world_add_machine(World *world, cJSON *object) {
    Machine *machine = machine_read(object);
    if (is_controlled_by(object, world->control_plane))
        machines_insert(&world->machines, machine);
    else
        machines_insert(object_controller(object) ? &world->strangers : &world->orphans, machine);
    return machine;
}

const Node *world_node(const World *world, const char *name) {
    VEC_EACH(node, &world->workload.nodes)
        if (name && text_equal(node->name, name))
            return node;
    return NULL;
}

const char *world_node_name(const World *world, const Machine *machine) {
    if (machine->node)
        return machine->node;
    const char *id = text_or(machine->provider_id, json_string(machine->infrastructure, "spec.providerID"));
    VEC_EACH(node, &world->workload.nodes)
        if (!text_empty(id) && text_equal(node->provider_id, id))
            return node->name;
    return NULL;
}

const Member *world_member_of(const World *world, const Machine *machine) {
    return etcd_member_named(&world->etcd, world_node_name(world, machine));
}

const Member *world_member_on(const World *world, const Machine *machine) {
    const char *node = world_node_name(world, machine);
    VEC_EACH(report, &world->workload.reports)
        VEC_EACH(member, &world->etcd.members)
            if (text_equal(report->node, node) && report->member_id == member->id)
                return member;
    return NULL;
}

MemberList world_unclaimed_members(const World *world) {
    MemberList unclaimed = {0};
    VEC_EACH(member, &world->etcd.members) {
        bool claimed = false;
        VEC_EACH(machine, &world->machines)
            claimed |= world_member_of(world, *machine) == member;
        if (!claimed)
            VEC_PUSH(&unclaimed, member);
    }
    return unclaimed;
}

bool world_is_joining(const World *world, const Machine *machine) {
    const Node *node = world_node(world, machine->node);
    return !machine->node || (node && !world_member_of(world, machine) && world->now - node->created < JOIN_GRACE);
}

bool world_connection_down(const World *world) {
    const cJSON *stored = condition_find(json_member(world->control_plane, "status"), CONDITION_REACHABLE);
    return world->workload.failure && text_equal(json_string(stored, "reason"), "Unreachable") &&
           world->now - time_parse(json_string(stored, "lastTransitionTime")) >= CONNECTION_GRACE;
}

static bool has_taint(const cJSON *node, const char *key, const char *effect) {
    JSON_EACH(taint, json_get(node, "spec.taints"))
        if (text_equal(json_string(taint, "key"), key) && text_equal(json_string(taint, "effect"), effect))
            return true;
    return false;
}

Node node_read(const cJSON *node) {
    const char *ready = json_string(condition_find(json_member(node, "status"), "Ready"), "status");
    Node facts = {
        .name = arena_strdup(text_or(name_of(node), "")),
        .provider_id = arena_strdup(json_string(node, "spec.providerID")),
        .created = time_parse(json_string(node, "metadata.creationTimestamp")),
        .control_plane = object_label(node, LABEL_NODE_ROLE) || object_label(node, LABEL_OLD_NODE_ROLE),
        .tainted = has_taint(node, LABEL_NODE_ROLE, "NoSchedule") || has_taint(node, LABEL_OLD_NODE_ROLE, "NoSchedule"),
        .ready = text_equal(ready, "True"),
        .unreachable = text_equal(ready, "Unknown") || has_taint(node, "node.kubernetes.io/unreachable", "NoExecute"),
    };
    ARRAY_EACH(pod, facts.pods)
        *pod = pod_judge(NULL);
    return facts;
}

static bool container_failed(const cJSON *container) {
    return json_get(container, "state.terminated") ||
           (json_get(container, "state.waiting") && json_int(container, "lastState.terminated.exitCode", 0) != 0);
}

/* The texts are literals, so the result outlives `pod`. */
Condition pod_judge(const cJSON *pod) {
    const char *phase = json_string(pod, "status.phase");
    if (!pod)
        return (Condition){NULL, TRUTH_FALSE, "DoesNotExist", "The pod does not exist"};
    if (text_equal(phase, "Unknown"))
        return (Condition){NULL, TRUTH_UNKNOWN, "InspectionFailed", "The pod's phase is Unknown"};
    bool running = text_equal(phase, "Running");
    if (running && condition_truth(json_member(pod, "status"), "Ready") == TRUTH_TRUE)
        return (Condition){NULL, TRUTH_TRUE, "Running"};
    bool failed = text_equal(phase, "Succeeded") || text_equal(phase, "Failed");
    JSON_EACH(container, json_get(pod, "status.containerStatuses"))
        failed |= running && container_failed(container);
    if (failed)
        return (Condition){NULL, TRUTH_FALSE, "Failed", "A container of the pod has ended"};
    return (Condition){NULL, TRUTH_FALSE, "Provisioning", "The pod is not ready yet"};
}
