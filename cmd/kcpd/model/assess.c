/* Draws conclusions from what was observed: the state of etcd, and each Machine's health and whether it is up to date.
 * Decisions rest on these fresh results, never on the conditions that are stored on a Machine. */
#include "model/world.h"

#include "base/text.h"
#include "model/bootstrap.h"

static const Condition being_deleted = {NULL, TRUTH_FALSE, "Deleting", "The Machine is being deleted"};

static Condition unknown(const char *message) {
    return (Condition){NULL, TRUTH_UNKNOWN, "InspectionFailed", message};
}

/* Why nothing can be said about the Machine's Node, or NULL. */
static const char *node_obstacle(const Machine *machine, const Node *node) {
    if (!machine->node && !node)
        return "Waiting for the Machine's Node";
    if (!node)
        return arena_printf("The Node %s does not exist", machine->node);
    return node->unreachable ? arena_printf("The Node %s is unreachable", machine->node) : NULL;
}

static Condition judge_member(const World *world, const Machine *machine) {
    if (machine->deleted)
        return being_deleted;
    if (!machine->node)
        return unknown("Waiting for the Machine's Node");
    if (world->etcd.doubt)
        return unknown(world->etcd.doubt);
    const Member *member = world_member_of(world, machine);
    if (!member)
        return (Condition){NULL, TRUTH_FALSE, "NotHealthy", arena_printf("etcd has no member named %s", machine->node)};
    if (!member->problem)
        return (Condition){NULL, TRUTH_TRUE, "Healthy"};
    const char *message = arena_printf("The etcd member %s: %s", member->name, member->problem);
    bool silent = !member->answers && !member->learner && !member->alarm;
    return silent ? unknown(message) : (Condition){NULL, TRUTH_FALSE, "NotHealthy", message};
}

static bool wants_taint(const Machine *machine) {
    const cJSON *listed = json_member(bootstrap_node_registration(json_member(machine->config, "spec")), "taints");
    const cJSON *lists[] = {listed, json_get(machine->object, "spec.taints")};
    ARRAY_EACH(list, lists)
        JSON_EACH(taint, *list)
            if (text_equal(json_string(taint, "key"), LABEL_NODE_ROLE) &&
                text_equal(json_string(taint, "effect"), "NoSchedule"))
                return true;
    return machine->config && !listed;
}

static Condition judge_node(const Machine *machine, const Node *node) {
    if (!node && machine->deleted)
        return being_deleted;
    if (!node || node->unreachable)
        return unknown(node_obstacle(machine, node));
    if (!node->control_plane)
        return (Condition){NULL, TRUTH_FALSE, "NotSet", "The Node lacks the label " LABEL_NODE_ROLE};
    if (!node->tainted && wants_taint(machine))
        return (Condition){NULL, TRUTH_FALSE, "NotSet", "The Node lacks the taint " LABEL_NODE_ROLE ":NoSchedule"};
    return (Condition){NULL, TRUTH_TRUE, "Set"};
}

static Condition judge_unseen(const World *world, const Machine *machine, Check check) {
    if (!world->initialized)
        return unknown("Waiting for the control plane to be initialized");
    if (world_connection_down(world))
        return (Condition){NULL, TRUTH_UNKNOWN, "ConnectionDown", "The workload cluster cannot be reached"};
    const cJSON *stored = condition_find(json_member(machine->object, "status"), check_types[check]);
    if (!stored)
        return unknown("The workload cluster cannot be reached");
    return (Condition){NULL, machine_truth(machine, check_types[check]), json_string(stored, "reason"),
                       json_string(stored, "message")};
}

static void judge_health(const World *world, Machine *machine) {
    /* A deleted Machine never gets a nodeRef, and may still be what serves the cluster. */
    const Node *node = world_node(world, machine->deleted ? world_node_name(world, machine) : machine->node);
    const char *obstacle = node_obstacle(machine, node);
    bool seen = world->initialized && !world->workload.failure;
    machine->pods_run = seen;
    for (Check check = 0; check < CHECK_UP_TO_DATE; check++) {
        if (!world->spec.stacked && (check == CHECK_ETCD_POD || check == CHECK_MEMBER))
            continue;
        Condition *result = &machine->checks[check];
        if (!seen) {
            *result = judge_unseen(world, machine, check);
        } else if (check == CHECK_MEMBER) {
            *result = judge_member(world, machine);
        } else if (check == CHECK_NODE) {
            *result = judge_node(machine, node);
        } else {
            *result = node && !obstacle ? node->pods[check] : unknown(obstacle);
            machine->pods_run &= result->status == TRUTH_TRUE;
            if (machine->deleted)
                *result = being_deleted;
        }
        result->type = check_types[check];
    }
}

static bool cloned_from_other_template(const Spec *spec, const cJSON *clone) {
    const char *name = object_annotation(clone, ANNOTATION_CLONED_NAME),
               *kind = object_annotation(clone, ANNOTATION_CLONED_KIND);
    const cJSON *reference = spec->template_reference;
    const char *wanted = arena_printf("%s.%s", text_or(json_string(reference, "kind"), ""),
                                      text_or(json_string(reference, "apiGroup"), ""));
    return name && kind && !(text_equal(name, json_string(reference, "name")) && text_equal(kind, wanted));
}

static void judge_currency(const World *world, Machine *machine) {
    const Spec *spec = &world->spec;
    Strings *why = &machine->outdated;
    if (!text_equal(machine->version, spec->version))
        VEC_PUSH(why, arena_printf("* Version %s, %s required", machine->version, spec->version));
    if (cloned_from_other_template(spec, machine->infrastructure))
        VEC_PUSH(why, arena_printf("* %s is not up-to-date",
                                   text_or(json_string(machine->object, "spec.infrastructureRef.kind"), "")));
    if (machine->config && !bootstrap_matches(spec, json_member(machine->config, "spec")))
        VEC_PUSH(why, "* KubeadmConfig is not up-to-date");
    if (machine->created < spec->rollout_after && spec->rollout_after <= world->now)
        VEC_PUSH(why, "* KubeadmControlPlane spec.rolloutAfter expired");
    if (spec->expiry_days > 0 && machine->certificates_expiry &&
        (machine->certificates_expiry - world->now) / DAY_SECONDS < spec->expiry_days)
        VEC_PUSH(why, "* Certificates will expire soon");

    Condition *result = &machine->checks[CHECK_UP_TO_DATE];
    if (why->count > 0)
        *result = (Condition){NULL, TRUTH_FALSE, "NotUpToDate", strings_join(why, "\n")};
    else if (!text_equal(machine_running_version(machine), machine->version))
        *result = (Condition){NULL, TRUTH_FALSE, "Updating",
                              arena_printf("* The kubelet is at %s", machine->kubelet_version)};
    else
        *result = (Condition){NULL, TRUTH_TRUE, "UpToDate"};
    result->type = check_types[CHECK_UP_TO_DATE];
}

/* Admission may not have stopped an edit of a fixed field, so the Machines are the witnesses. etcd stays where they
 * say it is. */
static void check_fixed_fields(World *world, const Machine *machine) {
    Spec *spec = &world->spec;
    const cJSON *stored = json_get(machine->config, "spec.clusterConfiguration");
    bool has_member = machine_reason(machine, check_types[CHECK_MEMBER]) != NULL;
    bool stacked = !json_get(stored, "etcd.external");
    if ((stored || has_member) && stacked != spec->stacked) {
        spec->stacked |= stacked;
        spec->invalid = arena_printf("etcd cannot change between local and external; it is %s on the Machine %s",
                                     stacked ? "local" : "external", machine->name);
    }
    static const char *const fixed[] = {"certificatesDir", "caCertificateValidityPeriodDays", "controlPlaneEndpoint"};
    ARRAY_EACH(field, fixed) {
        const cJSON *was = json_member(stored, *field), *is = json_member(spec->cluster_configuration, *field);
        if (was && is && !json_equal(was, is))
            spec->invalid = arena_printf("clusterConfiguration.%s cannot change; it is %s on the Machine %s", *field,
                                         json_print(was), machine->name);
    }
}

static bool first_machine_is_going(const Machines *machines) {
    return machines->count == 1 && (machines->items[0]->deleted || machine_marked(machines->items[0]));
}

/* A move or a restore loses the status. A Machine joins, and has its expiry noted, only once the cluster is up. */
static bool shows_initialization(const World *world, const Machine *machine) {
    const cJSON *config = json_member(machine->config, "spec");
    bool joined = json_get(config, "joinConfiguration.controlPlane") && !json_member(config, "initConfiguration");
    return joined || (object_annotation(machine->config, ANNOTATION_EXPIRY) &&
                      !json_member(json_member(world->spec.machine_metadata, "annotations"), ANNOTATION_EXPIRY));
}

void world_assess(World *world) {
    VEC_EACH(machine, &world->machines) {
        check_fixed_fields(world, *machine);
        world->initialized |= shows_initialization(world, *machine);
    }
    if (!world->workload.failure && world->workload.kubeadm_config && !first_machine_is_going(&world->machines))
        world->initialized = true;
    if (world->spec.stacked)
        world->etcd = world->workload.failure ? (Etcd){.doubt = "the workload cluster cannot be reached"}
                                              : etcd_judge(&world->workload.reports);
    VEC_EACH(machine, &world->machines) {
        judge_health(world, *machine);
        judge_currency(world, *machine);
    }
}
