#include "plan/status.h"

#include "base/clock.h"
#include "base/text.h"

typedef struct Draft {
    const World *world;
    const Plan *plan;
    cJSON *status;
} Draft;

/* The worst of several conditions, with a line for each that is not True. */
typedef struct Summary {
    Truth truth;
    Strings lines;
} Summary;

static void set(const Draft *draft, const char *type, Truth truth, const char *reason, const char *message) {
    condition_set(draft->status, (Condition){type, truth, reason, message},
                  json_int(draft->world->control_plane, "metadata.generation", 0), draft->world->now);
}

/* For a condition whose reason is its type, or that with Not before it. */
static void set_flag(const Draft *draft, const char *type, bool on, const char *message) {
    set(draft, type, on, on ? type : arena_printf("Not%s", type), on ? message : NULL);
}

static void note(Summary *summary, Truth truth, const char *line) {
    if (truth == TRUTH_TRUE)
        return;
    if (summary->truth != TRUTH_FALSE)
        summary->truth = truth;
    VEC_PUSH(&summary->lines, arena_printf("* %s", line));
}

static void set_summary(const Draft *draft, const char *type, const Summary *summary, const char *const reasons[3]) {
    set(draft, type, summary->truth, reasons[summary->truth], strings_join(&summary->lines, "\n"));
}

static int compare_versions(const void *a, const void *b) {
    const char *first = *(const char *const *)a, *second = *(const char *const *)b;
    Version x = {0}, y = {0};
    version_parse(first, &x, NULL);
    version_parse(second, &y, NULL);
    int order = version_compare(&x, &y);
    return order != 0 ? order : strcmp(first, second);
}

static void set_versions(const Draft *draft) {
    const Machines *machines = &draft->world->machines;
    Strings versions = {0};
    VEC_EACH(machine, machines)
        if (*machine_running_version(*machine))
            strings_add_once(&versions, machine_running_version(*machine));
    VEC_SORT(&versions, compare_versions);
    cJSON *list = versions.count > 0 ? cJSON_CreateArray() : NULL;
    VEC_EACH(version, &versions) {
        int count = 0;
        VEC_EACH(machine, machines)
            count += text_equal(machine_running_version(*machine), *version);
        cJSON_AddItemToArray(list, json_make("{'version': %s, 'replicas': %d}", *version, count));
    }
    json_set(draft->status, "versions", list);
    json_set(draft->status, "version", json_copy(json_member(json_first(list), "version")));
}

static void set_counters(const Draft *draft) {
    const World *world = draft->world;
    int ready = 0, available = 0, current = 0;
    Remediation last = remediation_parse(object_annotation(world->control_plane, ANNOTATION_REMEDIATING));
    VEC_EACH(each, &world->machines) {
        const Machine *machine = *each;
        ready += machine_truth(machine, "Ready") == TRUTH_TRUE;
        available += machine_truth(machine, "Available") == TRUTH_TRUE;
        current += machine->checks[CHECK_UP_TO_DATE].status == TRUTH_TRUE;
        Remediation earlier = remediation_parse(object_annotation(machine->object, ANNOTATION_REMEDIATION_FOR));
        if (earlier.time > last.time)
            last = earlier;
    }
    json_merge(
        draft->status,
        json_make(
            "{'replicas': %d, 'readyReplicas': %d, 'availableReplicas': %d, 'upToDateReplicas': %d, 'selector': %s}",
            (int)world->machines.count, ready, available, current, control_plane_selector(world->cluster_name)));
    if (last.machine)
        json_set(draft->status, "lastRemediation",
                 json_make("{'machine': %s, 'time': %s, 'retryCount': %d}", last.machine, time_format(last.time),
                           (int)last.retries));
    if (world->initialized)
        json_set(draft->status, "initialization.controlPlaneInitialized", cJSON_CreateTrue());
    set_versions(draft);
}

static void set_machine_summaries(const Draft *draft) {
    const Machines *machines = &draft->world->machines;
    Summary ready = {TRUTH_TRUE}, current = {TRUTH_TRUE};
    VEC_EACH(each, machines) {
        const Machine *machine = *each;
        const Condition *check = &machine->checks[CHECK_UP_TO_DATE];
        note(&ready, machine_truth(machine, "Ready"), arena_printf("Machine %s is not Ready", machine->name));
        note(&current, check->status,
             arena_printf("Machine %s:\n  %s", machine->name, text_replace(check->message, "\n", "\n  ")));
    }
    bool none = machines->count == 0;
    set_summary(draft, "MachinesReady", &ready,
                (const char *[]){"NotReady", none ? "NoReplicas" : "Ready", "ReadyUnknown"});
    set_summary(draft, "MachinesUpToDate", &current,
                (const char *[]){"NotUpToDate", none ? "NoReplicas" : "UpToDate", "UpToDateUnknown"});
}

static const char *with_cause(const char *progress, const char *cause) {
    return cause ? arena_printf("%s. %s", progress, cause) : progress;
}

static bool is_behind(const Machine *machine) {
    return machine->checks[CHECK_UP_TO_DATE].status == TRUTH_FALSE;
}

static void set_progress(const Draft *draft) {
    const World *world = draft->world;
    const Plan *plan = draft->plan;
    bool deleting = is_deleting(world->control_plane);
    int count = (int)world->machines.count, wanted = deleting ? 0 : world->spec.replicas;
    const char *scaling = with_cause(arena_printf("Scaling from %d to %d replicas", count, wanted), plan->message);
    if (count < wanted || deleting || !world->template_problem)
        set_flag(draft, "ScalingUp", count < wanted, scaling);
    else
        set(draft, "ScalingUp", false, "NotScalingUp",
            with_cause("Scaling up would be blocked", world->template_problem));
    set_flag(draft, "ScalingDown", count > wanted, scaling);

    size_t behind = machines_count(&world->machines, filter_by(is_behind));
    set_flag(draft, "RollingOut", behind > 0,
             with_cause(arena_printf("Rolling out %zu replicas that are not up to date", behind), plan->message));
    Machines marked = machines_filter(&world->machines, filter_by(machine_marked));
    set_flag(draft, "Remediating", marked.count > 0,
             with_cause(arena_printf("Marked as unhealthy: %s", machines_names(&marked)),
                        text_or(plan->refusal_message, plan->message)));
    set(draft, "Deleting", deleting,
        deleting ? text_or(plan->deletion_reason, "WaitingForMachineDeletion") : "NotDeleting",
        deleting ? plan->message : NULL);
}

static Summary summarize_checks(const World *world, Check first, Check last) {
    Summary summary = {TRUTH_TRUE};
    VEC_EACH(each, &world->machines) {
        const Machine *machine = *each;
        for (const Condition *check = machine->checks + first; check <= machine->checks + last; check++)
            if (check->type && (check->status == TRUTH_FALSE || machine->provider_id || machine->node))
                note(&summary, check->status,
                     arena_printf("Machine %s: %s: %s", machine->name, check->type,
                                  text_or(check->message, check->reason)));
    }
    return summary;
}

static bool lacks_node(const Machine *machine) {
    return !machine->node;
}

static bool all_have_nodes(const World *world) {
    return machines_count(&world->machines, filter_by(lacks_node)) == 0;
}

static bool node_has_machine(const World *world, const Node *node) {
    VEC_EACH(machine, &world->machines)
        if (text_equal((*machine)->node, node->name))
            return true;
    return false;
}

static void set_health(const Draft *draft) {
    static const char *const reasons[] = {"NotHealthy", "Healthy", "HealthUnknown"};
    const World *world = draft->world;
    Summary pods = summarize_checks(world, CHECK_API_SERVER, CHECK_ETCD_POD);
    VEC_EACH(node, &world->workload.nodes)
        if (node->control_plane && all_have_nodes(world) && !node_has_machine(world, node))
            note(&pods, TRUTH_FALSE, arena_printf("The control plane Node %s has no Machine", node->name));
    set_summary(draft, "ControlPlaneComponentsHealthy", &pods, reasons);
    if (!world->spec.stacked)
        return;
    Summary members = summarize_checks(world, CHECK_MEMBER, CHECK_MEMBER);
    MemberList unclaimed = world_unclaimed_members(world);
    VEC_EACH(member, &unclaimed)
        note(&members, TRUTH_FALSE, arena_printf("The etcd member %s has no Machine", member_title(*member)));
    if (world->etcd.doubt)
        set(draft, "EtcdClusterHealthy", TRUTH_UNKNOWN, "InspectionFailed", world->etcd.doubt);
    else
        set_summary(draft, "EtcdClusterHealthy", &members, reasons);
}

static void set_health_unknown(const Draft *draft, const char *reason, const char *message) {
    set(draft, "ControlPlaneComponentsHealthy", TRUTH_UNKNOWN, reason, message);
    if (draft->world->spec.stacked)
        set(draft, "EtcdClusterHealthy", TRUTH_UNKNOWN, reason, message);
}

static bool serves(const Machine *machine) {
    const Condition *member = &machine->checks[CHECK_MEMBER];
    return machine->pods_run && !machine->deleted && (!member->type || member->status == TRUTH_TRUE);
}

static const char *why_etcd_unavailable(const World *world) {
    if (!etcd_has_quorum(&world->etcd))
        return "etcd has no quorum of healthy members";
    bool joining = false;
    VEC_EACH(each, &world->machines) {
        const Machine *machine = *each;
        joining |= world_is_joining(world, machine);
        if (!machine->deleted && !world_is_joining(world, machine) && !world_member_of(world, machine))
            return arena_printf("The Machine %s has no etcd member", machine->name);
    }
    MemberList unclaimed = world_unclaimed_members(world);
    return unclaimed.count > 0 && !joining
               ? arena_printf("The etcd member %s has no Machine", member_title(unclaimed.items[0]))
               : NULL;
}

static void set_available(const Draft *draft) {
    const World *world = draft->world;
    int64_t since = time_parse(json_string(condition_find(draft->status, "Initialized"), "lastTransitionTime"));
    if (world->etcd.doubt && world->now - since >= JOIN_GRACE) {
        set(draft, "Available", TRUTH_UNKNOWN, "InspectionFailed", world->etcd.doubt);
        return;
    }
    const char *why = text_or(world->certificate_problem, world->etcd.doubt);
    if (!why && world->spec.stacked)
        why = why_etcd_unavailable(world);
    if (!why && machines_count(&world->machines, filter_by(serves)) == 0)
        why = "No Machine has a healthy control plane";
    set(draft, "Available", !why, why ? "NotAvailable" : "Available", why);
}

static void set_workload(const Draft *draft) {
    const World *world = draft->world;
    const char *failure = world->workload.failure;
    if (!world->initialized) {
        const char *message = "Waiting for the control plane to be initialized";
        set(draft, CONDITION_REACHABLE, TRUTH_UNKNOWN, "NotInitialized", with_cause(message, failure));
        set(draft, "Available", false, "NotAvailable", message);
        set_health_unknown(draft, "InspectionFailed", message);
    } else if (failure) {
        set(draft, CONDITION_REACHABLE, false, "Unreachable", failure);
        if (!world_connection_down(world))
            return;
        set(draft, "Available", TRUTH_UNKNOWN, "InspectionFailed", failure);
        set_health_unknown(draft, "ConnectionDown", failure);
    } else {
        int nodes = 0, ready = 0;
        VEC_EACH(node, &world->workload.nodes) {
            nodes += node->control_plane;
            ready += node->control_plane && node->ready;
        }
        set(draft, CONDITION_REACHABLE, true, "Reachable",
            arena_printf("%d of %d control plane Nodes are Ready", ready, nodes));
        set_health(draft);
        set_available(draft);
    }
}

static void set_blocked(const Draft *draft, const char *failure) {
    const Plan *plan = draft->plan;
    const char *invalid = is_deleting(draft->world->control_plane) ? NULL : draft->world->spec.invalid;
    if (invalid)
        set(draft, CONDITION_BLOCKED, true, "InvalidSpec", invalid);
    else if (failure)
        set(draft, CONDITION_BLOCKED, true, "ActionFailed", failure);
    else if (plan->reason)
        set(draft, CONDITION_BLOCKED, true, plan->reason, plan->message);
    else if (plan->unremediated)
        set(draft, CONDITION_BLOCKED, true, plan->refusal_reason,
            arena_printf("Machine %s: %s", plan->unremediated->name, plan->refusal_message));
    else
        set(draft, CONDITION_BLOCKED, false, "NotBlocked", NULL);
}

static cJSON *copy_status(const cJSON *object) {
    const cJSON *status = json_member(object, "status");
    return status ? json_copy(status) : cJSON_CreateObject();
}

cJSON *status_of_control_plane(const World *world, const Plan *plan, const char *failure) {
    Draft draft = {world, plan, copy_status(world->control_plane)};
    bool deleting = is_deleting(world->control_plane);
    set_flag(&draft, "Paused", world->paused, NULL);
    if (world->paused)
        return draft.status;
    set_blocked(&draft, failure);
    if (!world->cluster_name || (!world->cluster && !deleting))
        return draft.status;

    set_counters(&draft);
    set_machine_summaries(&draft);
    set_progress(&draft);
    set(&draft, "Initialized", world->initialized, world->initialized ? "Initialized" : "NotInitialized", NULL);
    if (deleting) {
        set(&draft, "Available", false, "NotAvailable", "The control plane is being deleted");
        if (failure)
            set(&draft, "Deleting", true, "InternalError", failure);
    } else {
        const char *problem = world->certificate_problem;
        set(&draft, "CertificatesAvailable", !problem, problem ? "NotAvailable" : "Available", problem);
        set_workload(&draft);
    }
    if (!failure)
        json_set(draft.status, "observedGeneration", json_copy(json_get(world->control_plane, "metadata.generation")));
    return draft.status;
}

cJSON *status_of_machine(const World *world, const Plan *plan, const Machine *machine) {
    cJSON *status = copy_status(machine->object);
    int64_t generation = json_int(machine->object, "metadata.generation", 0);
    bool changed = false;
    ARRAY_EACH(check, machine->checks)
        if (check->type)
            changed |= condition_set(status, *check, generation, world->now);
    Condition remediated = {"OwnerRemediated", TRUTH_FALSE, plan->refusal_reason, plan->refusal_message};
    if (machine->deleted)
        remediated = (Condition){"OwnerRemediated", TRUTH_FALSE, "MachineDeleting", "The Machine is being deleted"};
    if (machine_marked(machine) && (machine->deleted || machine == plan->unremediated))
        changed |= condition_set(status, remediated, generation, world->now);
    else if (!machine->deleted && machine_truth(machine, "HealthCheckSucceeded") == TRUTH_TRUE &&
             machine_truth(machine, "OwnerRemediated") == TRUTH_FALSE)
        changed |= condition_remove(status, "OwnerRemediated");
    return changed ? json_member(status, "conditions") : NULL;
}

bool status_is_settled(const cJSON *control_plane) {
    static const char *const signs[] = {CONDITION_BLOCKED, "RollingOut", "ScalingUp", "ScalingDown", "Remediating"};
    const cJSON *status = json_member(control_plane, "status");
    ARRAY_EACH(type, signs)
        if (condition_truth(status, *type) != TRUTH_FALSE)
            return false;
    return json_equal(json_member(status, "observedGeneration"), json_get(control_plane, "metadata.generation"));
}
