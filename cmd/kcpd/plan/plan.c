/* The order of the planner's steps, and those for scaling, rollout, adoption and deletion. */
#include "plan/steps.h"

#include "base/text.h"

bool plan_wait(Plan *plan, Objection objection) {
    plan->reason = objection.reason;
    plan->message = objection.message;
    return true;
}

bool plan_move(Plan *plan, Move move, Machine *machine) {
    plan->move = move;
    plan->machine = machine;
    return true;
}

void plan_wake_at(const World *world, Plan *plan, int64_t time) {
    if (time > world->now && (!plan->wake_at || time < plan->wake_at))
        plan->wake_at = time;
}

static bool step_delete_all(const World *world, Plan *plan) {
    /* The garbage collector is about to cut the Machines loose. */
    if (has_finalizer(world->control_plane, "orphan"))
        return plan_wait(plan, objection("Orphaning", "Waiting for the Machines to be orphaned"));
    if (world->machines.count == 0) {
        plan->deletion_reason = "DeletionCompleted";
        return plan_move(
            plan, has_finalizer(world->control_plane, CONTROL_PLANE_FINALIZER) ? MOVE_REMOVE_FINALIZER : MOVE_NONE,
            NULL);
    }
    if (world->workers > 0) {
        plan->deletion_reason = "WaitingForWorkersDeletion";
        return plan_wait(plan, objection("WorkersRemain",
                                         "Waiting for the cluster's %zu other Machines and MachinePools to be deleted",
                                         world->workers));
    }
    plan->deletion_reason = "WaitingForMachineDeletion";
    if (machines_count(&world->machines, filter_or(filter_not(filter_deleting()), filter_annotated(ANNOTATION_HOOK))) >
        0)
        return plan_move(plan, MOVE_DELETE_ALL, NULL);
    return plan_wait(
        plan, objection("MachineDeleting", "Waiting for the Machines %s to go", machines_names(&world->machines)));
}

static Objection rule_adoptable(const World *world, const Machine *machine) {
    if (machine->deleted)
        return objection("MachineDeleting", "Waiting for the Machine %s, which has no controller, to go",
                         machine->name);
    if (!text_equal(json_string(machine->object, "spec.bootstrap.configRef.kind"), kind_kubeadm_config.name))
        return objection("AdoptionFailed", "The Machine %s cannot be adopted: it uses no KubeadmConfig", machine->name);
    Version version;
    const Version *wanted = &world->spec.release;
    if (version_parse(machine->version, &version, NULL) < 0 || version.major != wanted->major ||
        abs(version.minor - wanted->minor) > 1)
        return objection("AdoptionFailed",
                         "The Machine %s cannot be adopted: its version \"%s\" is not within one minor version of %s",
                         machine->name, machine->version, world->spec.version);
    return (Objection){0};
}

static bool step_adopt(const World *world, Plan *plan) {
    if (world->strangers.count > 0) {
        bool namesake = machines_count(&world->strangers, filter_controlled_by(world->name)) > 0;
        return plan_wait(
            plan,
            objection(
                "ForeignMachines",
                "The control plane Machines %s are controlled by %s; remove that owner reference to have them adopted",
                machines_names(&world->strangers), namesake ? "an earlier object of this name" : "another object"));
    }
    VEC_EACH(orphan, &world->orphans) {
        Objection against = rule_adoptable(world, *orphan);
        if (against.reason)
            return plan_wait(plan, against);
    }
    return world->orphans.count > 0 && plan_move(plan, MOVE_ADOPT, NULL);
}

static bool step_await_cluster(const World *world, Plan *plan) {
    if (!world->provisioned)
        return plan_wait(
            plan, objection("WaitingForInfrastructure", "Waiting for the Cluster's infrastructure to be provisioned"));
    if (!world->endpoint)
        return plan_wait(plan, objection("WaitingForEndpoint", "Waiting for the Cluster's spec.controlPlaneEndpoint"));
    if (world->initialized && world->workload.failure && world->machines.count > 0)
        return plan_wait(plan, objection("WorkloadUnreachable", "The workload cluster cannot be inspected: %s",
                                         world->workload.failure));
    Objection against = rule_members_named(world);
    return against.reason && plan_wait(plan, against);
}

/* No Machine is being deleted here: the hook's step has ended the plan if one is. */
static Objection rule_all_healthy(const World *world, const Machine *leaving) {
    if (!world->initialized)
        return objection("NotInitialized", "Waiting for the control plane to be initialized");
    VEC_EACH(each, &world->machines) {
        const Machine *machine = *each;
        if (machine == leaving)
            continue;
        if (!machine->node)
            return objection("MachineJoining", "Waiting for the Node of the Machine %s", machine->name);
        if (world->etcd.doubt)
            return objection("EtcdInDoubt", "%s", world->etcd.doubt);
        for (const Condition *check = machine->checks; check < machine->checks + CHECK_NODE; check++)
            if (check->type && check->status != TRUTH_TRUE)
                return objection("ControlPlaneUnhealthy", "Waiting for %s of the Machine %s: %s", check->type,
                                 machine->name, text_or(check->message, check->reason));
    }
    return (Objection){0};
}

static void place_new_machine(const World *world, Plan *plan, Move move) {
    Machines current =
        machines_filter(&world->machines, filter_and(filter_not(filter_outdated()), filter_not(filter_deleting())));
    plan->failure_domain = domain_with_fewest(&world->domains, &current, &world->machines);
    plan_move(plan, move, NULL);
}

bool step_join(const World *world, Plan *plan, Objection objection) {
    Objection against = rule_can_create(world);
    if (against.reason || objection.reason)
        return plan_wait(plan, against.reason ? against : objection);
    /* Otherwise a successor that cannot reach the cluster might take it for one that never began. */
    if (!json_bool(world->control_plane, STATUS_INITIALIZED, false)) {
        plan_wake_at(world, plan, world->now + 1);
        return plan_wait(plan, (Objection){"NotInitialized", "Waiting for the status to record the initialization"});
    }
    /* Also with no rollout: one may have been called off, or the Machines of the old spec may be gone already. */
    plan->prepare_workload = true;
    place_new_machine(world, plan, MOVE_CREATE_JOINING);
    return true;
}

static bool step_create_first(const World *world, Plan *plan) {
    if (world->passed_over)
        return plan_wait(plan, objection("WaitingForCluster",
                                         "The Cluster %s names another object in its spec.controlPlaneRef",
                                         world->cluster_name));
    if (world->initialized && world->spec.stacked)
        return plan_wait(
            plan, objection("EtcdLost",
                            "The control plane was initialized and has no Machine left. A new one would start an empty "
                            "cluster; restore the Machines, or delete and create the Cluster to start over"));
    Objection against = rule_can_create(world);
    if (against.reason)
        return plan_wait(plan, against);
    if (!world->secrets[SECRET_KUBECONFIG])
        return plan_wait(
            plan, objection("WaitingForKubeconfig", "Waiting for the Secret %s-kubeconfig", world->cluster_name));
    place_new_machine(world, plan, MOVE_CREATE_FIRST);
    return true;
}

static bool step_scale_up(const World *world, Plan *plan) {
    Objection against = rule_topology(world);
    if (!against.reason)
        against = plan->remediation ? rule_components(world, NULL) : rule_all_healthy(world, NULL);
    return step_join(world, plan, against.reason ? against : rule_quorum_with_new_member(world));
}

static bool has_failed_check(const Machine *machine) {
    for (const Condition *check = machine->checks; check < machine->checks + CHECK_NODE; check++)
        if (check->type && check->status == TRUTH_FALSE)
            return true;
    return false;
}

static Machine *choose_machine_to_delete(const World *world) {
    const Filter *asked = filter_annotated(ANNOTATION_DELETE_MACHINE), *old = filter_outdated();
    const Filter *preferences[] = {filter_and(old, asked), asked, filter_and(old, filter_by(has_failed_check)), old};
    Machines eligible = world->machines;
    ARRAY_EACH(preference, preferences)
        if (machines_count(&eligible, *preference) > 0) {
            eligible = machines_filter(&eligible, *preference);
            break;
        }
    Machines chosen = machines_filter(&eligible, filter_not(filter_in_domains(world->domains)));
    if (chosen.count == 0) {
        const char *fullest = domain_with_most(&world->domains, &eligible, &world->machines);
        chosen = machines_filter(&eligible, filter_in_domains((Strings){&fullest, 1, 1}));
    }
    return machines_oldest(&chosen);
}

static bool step_scale_down(const World *world, Plan *plan) {
    Machine *machine = choose_machine_to_delete(world);
    bool needs_replacement = (int)world->machines.count <= world->spec.replicas;
    Objection against = needs_replacement ? rule_can_create(world) : (Objection){0};
    if (!against.reason)
        against = rule_topology(world);
    if (!against.reason)
        against = rule_all_healthy(world, machine);
    if (!against.reason)
        against = rule_quorum_without(world, machine);
    if (!against.reason && !machine_has_hook(machine))
        against =
            objection("HookMissing", "Waiting for the pre-terminate hook of the Machine %s to be set", machine->name);
    if (against.reason)
        return plan_wait(plan, against);
    return step_forward_leadership(world, plan, world_member_of(world, machine)) ||
           plan_move(plan, MOVE_DELETE, machine);
}

static bool step_scale(const World *world, Plan *plan) {
    const Spec *spec = &world->spec;
    int count = (int)world->machines.count;
    if (spec->invalid)
        return plan_wait(plan, objection("InvalidSpec", "%s", spec->invalid));
    if (count == 0)
        return step_create_first(world, plan);
    if (machines_count(&world->machines, filter_outdated()) > 0) {
        plan->prepare_workload = world->initialized && !rule_can_create(world).reason;
        return count < spec->replicas + spec->max_surge ? step_scale_up(world, plan) : step_scale_down(world, plan);
    }
    if (count != spec->replicas)
        return count < spec->replicas ? step_scale_up(world, plan) : step_scale_down(world, plan);
    plan->settled = world->initialized;
    return true;
}

static void set_timers(const World *world, Plan *plan) {
    plan_wake_at(world, plan, world->spec.rollout_after);
    VEC_EACH(machine, &world->machines)
        if (world->spec.expiry_days > 0 && !world->spec.invalid)
            plan_wake_at(world, plan, (*machine)->certificates_expiry - world->spec.expiry_days * DAY_SECONDS + 1);
}

Plan plan_make(const World *world) {
    static bool (*const steps[])(const World *, Plan *) = {step_adopt,      step_await_cluster, step_remove_stray,
                                                           step_serve_hook, step_remediate,     step_scale};
    Plan plan = {0};
    if (is_deleting(world->control_plane)) {
        if (!world->paused)
            step_delete_all(world, &plan);
    } else if (!world->cluster) {
        plan_wait(&plan, objection("WaitingForCluster",
                                   "Waiting for a Cluster to name this object in its spec.controlPlaneRef"));
    } else if (!has_finalizer(world->control_plane, CONTROL_PLANE_FINALIZER)) {
        plan_move(&plan, MOVE_ADD_FINALIZER, NULL);
    } else if (!world->paused) {
        set_timers(world, &plan);
        ARRAY_EACH(step, steps)
            if ((*step)(world, &plan))
                break;
    }
    return plan;
}
