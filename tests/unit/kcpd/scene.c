#include "scene.h"

#include <inttypes.h>

/* Beyond what a double holds exactly. */
#define FIRST_ID UINT64_C(18446744073709551000)

static cJSON *merged(cJSON *object, const char *patch) {
    if (patch)
        json_merge(object, yaml("{%s}", patch));
    return object;
}

static cJSON *control_plane_of(const Scene *scene) {
    cJSON *spec = json_make("{'replicas': %d, 'version': %s, 'machineTemplate': {'spec': {'infrastructureRef':"
                            " {'apiGroup': 'infra.test', 'kind': 'ServerTemplate', 'name': 'small'}}}}",
                            scene->replicas ? scene->replicas : 3, text_or(scene->version, CURRENT));
    return merged(json_make("{'metadata': {'name': 'cp', 'namespace': 'capi', 'uid': 'cp-uid', 'generation': 4,"
                            " 'finalizers': [%s], 'annotations': {%s: %s}, 'ownerReferences':"
                            " [{'apiVersion': 'cluster.x-k8s.io/v1beta2', 'kind': 'Cluster', 'name': 'demo'}]},"
                            " 'spec': %p, 'status': {'initialization': {'controlPlaneInitialized': %p}}}",
                            CONTROL_PLANE_FINALIZER, ANNOTATION_REMEDIATING, scene->note, merged(spec, scene->spec),
                            cJSON_CreateBool(!scene->uninitialized)),
                  scene->patch);
}

static cJSON *cluster_of(const Scene *scene) {
    return merged(json_make("{'metadata': {'name': 'demo', 'uid': 'demo-uid'},"
                            " 'spec': {'controlPlaneEndpoint': {'host': 'demo.test', 'port': 6443}},"
                            " 'status': {'initialization': {'infrastructureProvisioned': true}}}"),
                  scene->cluster);
}

static cJSON *machine_of(const Host *host, int64_t created) {
    cJSON *status = json_make("{'nodeRef': {'name': %s}}", host->no_node_ref ? NULL : host->name);
    if (host->deleted)
        condition_set(
            status, (Condition){"Deleting", TRUTH_TRUE, host->draining ? "DrainingNode" : "WaitingForPreTerminateHook"},
            0, NOW);
    if (host->marked) {
        condition_set(status, (Condition){"HealthCheckSucceeded", TRUTH_FALSE, "UnhealthyNode"}, 0, NOW);
        condition_set(status, (Condition){"OwnerRemediated", TRUTH_FALSE, "WaitingForRemediation"}, 0, NOW);
    }
    return merged(json_make("{'metadata': {'name': %s, 'creationTimestamp': %s, 'deletionTimestamp': %s,"
                            " 'annotations': {%s: %s, %s: %s}, 'ownerReferences':"
                            " [{'kind': 'KubeadmControlPlane', 'name': 'cp', 'uid': 'cp-uid', 'controller': true}]},"
                            " 'spec': {'version': %s, 'failureDomain': %s, 'providerID': %s,"
                            " 'infrastructureRef': {'kind': 'Server'},"
                            " 'bootstrap': {'configRef': {'kind': 'KubeadmConfig'}}}, 'status': %p}",
                            host->name, time_format(created), host->deleted ? time_format(host->deleted) : NULL,
                            ANNOTATION_HOOK, host->no_hook ? NULL : "", ANNOTATION_REMEDIATION_FOR,
                            host->remediation_for, text_or(host->version, CURRENT), host->domain, host->name, status),
                  host->patch);
}

static Node node_of(const Host *host) {
    Node node = {host->name,
                 host->name,
                 host->node_created,
                 .control_plane = true,
                 .tainted = true,
                 .ready = !host->kubelet_down,
                 .unreachable = host->kubelet_down};
    ARRAY_EACH(pod, node.pods)
        *pod = host->pods_down ? (Condition){NULL, TRUTH_FALSE, "Failed"} : (Condition){NULL, TRUTH_TRUE, "Running"};
    return node;
}

bool scene_has_quorum(const Scene *scene) {
    int voters = 0, running = 0;
    ARRAY_EACH(host, scene->hosts) {
        voters += host->name && host->member == VOTER;
        running += host->name && host->member == VOTER && !host->etcd_down;
    }
    return running > voters / 2;
}

static uint64_t id_of(const Scene *scene, const Host *host) {
    return FIRST_ID + (uint64_t)(host - scene->hosts);
}

size_t host_index(const Member *member) {
    return (size_t)(member->id - FIRST_ID);
}

/* By default the last voter that runs leads. */
static Report shared_view(const Scene *scene) {
    Report view = {.cluster_id = 7};
    cJSON *members = cJSON_CreateArray(), *alarms = cJSON_CreateArray();
    ARRAY_EACH(host, scene->hosts) {
        if (!host->name || host->member == NO_MEMBER)
            continue;
        const char *id = arena_printf("%" PRIu64, id_of(scene, host));
        const char *name = host->member == UNSTARTED ? NULL : text_or(host->member_name, host->name);
        cJSON_AddItemToArray(members, json_make("{'ID': %s, 'name': %s, 'isLearner': %p}", id, name,
                                                cJSON_CreateBool(host->member != VOTER)));
        cJSON_AddItemToArray(alarms, json_make("{'memberID': %s, 'alarm': %s}", id, host->alarm));
        if (scene->leader ? text_equal(scene->leader, host->name) : host->member == VOTER && !host->etcd_down)
            view.leader = id_of(scene, host);
    }
    if (!scene_has_quorum(scene) || report_read_members(&view, json_make("{'members': %p}", members),
                                                        json_make("{'alarms': %p}", alarms), NULL) < 0)
        view.failure = "it has no leader";
    return view;
}

static void observe(const Scene *scene, World *world) {
    world->workload = (Workload){.kubeadm_config = cJSON_CreateObject()};
    Report view = shared_view(scene);
    ARRAY_EACH(host, scene->hosts) {
        if (!host->name || host->no_node)
            continue;
        VEC_PUSH(&world->workload.nodes, node_of(host));
        Report report = view;
        report.node = host->name;
        report.member_id = id_of(scene, host);
        if (host->member != VOTER || host->etcd_down || host->kubelet_down)
            report = (Report){host->name, "no answer came in time"};
        VEC_PUSH(&world->workload.reports, report);
    }
}

World *scene_world(const Scene *scene) {
    static const Kind server = {"infra.test/v1", "Server", "servers", true};
    World *world = arena_alloc(sizeof *world);
    *world = world_new(control_plane_of(scene), cluster_of(scene), scene->now ? scene->now : NOW);
    world->infrastructure_kind = &server;
    world->template_problem = scene->template_problem;
    world->certificate_problem = scene->certificate_problem;
    world->secrets[SECRET_KUBECONFIG] = cJSON_CreateObject();
    ARRAY_EACH(host, scene->hosts)
        if (host->name && !host->no_machine)
            world_add_machine(
                world, machine_of(host, host->created ? host->created : NOW - DAY_SECONDS + (host - scene->hosts)));
    if (!scene->unreachable)
        observe(scene, world);
    world_assess(world);
    return world;
}

Spec spec_with(const char *patch) {
    return spec_read(control_plane_of(&(Scene){.spec = patch}));
}

const char *remediation_note(const char *machine, int64_t time, int retries) {
    return json_print(
        json_make("{'machine': %s, 'timestamp': %s, 'retryCount': %d}", machine, time_format(time), retries));
}

const char *plan_describe(const Plan *plan) {
    static const char *const verbs[] = {
        [MOVE_ADD_FINALIZER] = "add finalizer",
        [MOVE_ADOPT] = "adopt",
        [MOVE_CREATE_FIRST] = "init",
        [MOVE_CREATE_JOINING] = "join",
        [MOVE_DELETE] = "delete",
        [MOVE_REMEDIATE] = "remediate",
        [MOVE_FORWARD_LEADERSHIP] = "lead to",
        [MOVE_REMOVE_MEMBER] = "remove member",
        [MOVE_RELEASE_HOOK] = "release",
        [MOVE_DELETE_ALL] = "delete all",
        [MOVE_REMOVE_FINALIZER] = "remove finalizer",
    };
    const char *verb = verbs[plan->move];
    if (plan->move == MOVE_NONE && plan->unremediated)
        return arena_printf("keep %s %s", plan->unremediated->name, plan->refusal_reason);
    if (plan->move == MOVE_NONE)
        return plan->reason ? arena_printf("wait %s", plan->reason) : "nothing";
    if (plan->move == MOVE_FORWARD_LEADERSHIP)
        return arena_printf("%s %s", verb, plan->successors.items[0]->name);
    if (plan->move == MOVE_REMOVE_MEMBER)
        return arena_printf("%s %s", verb, text_or(plan->member->name, "unnamed"));
    if (plan->failure_domain)
        return arena_printf("%s in %s", verb, plan->failure_domain);
    return plan->machine ? arena_printf("%s %s", verb, plan->machine->name) : verb;
}

void check_plans(const Case *cases, size_t count) {
    for (const Case *each = cases; each < cases + count; each++) {
        Plan plan = plan_make(scene_world(&each->scene));
        cr_expect_str_eq(plan_describe(&plan), each->want, "%s: the plan is \"%s\" (%s)", each->why,
                         plan_describe(&plan), text_or(plan.message, text_or(plan.refusal_message, "")));
    }
}
