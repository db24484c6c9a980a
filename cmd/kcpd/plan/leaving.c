/* How members leave etcd: strays, the pre-terminate hook, and leadership.
 * The hook keeps a deleted Machine's server running. It is released only once the Machine's member is gone from the
 * list, so every way of deleting a Machine passes the same checks. */
#include "plan/steps.h"

#include "base/text.h"

static int succession_rank(const Machine *machine) {
    return 2 * (machine_truth(machine, "HealthCheckSucceeded") != TRUTH_FALSE) + (machine->outdated.count == 0);
}

static int compare_successors(const void *a, const void *b) {
    const Machine *first = *(Machine *const *)a, *second = *(Machine *const *)b;
    if (succession_rank(first) != succession_rank(second))
        return succession_rank(second) - succession_rank(first);
    if (first->created != second->created)
        return first->created > second->created ? -1 : 1;
    return strcmp(first->name, second->name);
}

bool step_forward_leadership(const World *world, Plan *plan, const Member *leaving) {
    if (!leaving || leaving->id != world->etcd.leader || !leaving->answers)
        return false;
    Machines candidates = machines_filter(&world->machines, filter_not(filter_deleting()));
    VEC_SORT(&candidates, compare_successors);
    VEC_EACH(machine, &candidates) {
        const Member *member = world_member_of(world, *machine);
        if (member && member != leaving && !member->problem)
            VEC_PUSH(&plan->successors, member);
    }
    if (plan->successors.count == 0)
        return plan_wait(
            plan,
            objection("QuorumAtRisk", "The etcd member %s leads, and no healthy member can take over", leaving->name));
    plan->member = leaving;
    plan->move = MOVE_FORWARD_LEADERSHIP;
    return true;
}

/* An unstarted member never helps a quorum, so it may always go. */
static const char *removal_risk(const World *world, const Member *member) {
    return member->name ? etcd_quorum_risk(&world->etcd, &(MemberList){&member, 1, 1}, false) : NULL;
}

static bool remove_member(const World *world, Plan *plan, const Member *member) {
    if (step_forward_leadership(world, plan, member))
        return true;
    plan->member = member;
    plan->move = MOVE_REMOVE_MEMBER;
    return true;
}

bool step_remove_stray(const World *world, Plan *plan) {
    bool anchored = false, joining = false;
    VEC_EACH(machine, &world->machines) {
        const Member *member = world_member_of(world, *machine);
        /* A deleted Machine never gets a nodeRef, but may be known by its provider id. */
        if (!(*machine)->node && !((*machine)->deleted && member))
            return false;
        /* With no hook, its server may stop at any moment, and its member with it. */
        if ((*machine)->deleted && !machine_has_hook(*machine))
            return false;
        anchored |= member && !member->problem;
        joining |= !(*machine)->deleted && world_is_joining(world, *machine);
    }
    MemberList strays = world_unclaimed_members(world);
    VEC_EACH(stray, &strays)
        if (anchored && ((*stray)->name || !joining) && !removal_risk(world, *stray))
            return remove_member(world, plan, *stray);
    return false;
}

static const char *other_hook(const Machine *machine) {
    JSON_EACH(annotation, json_get(machine->object, "metadata.annotations"))
        if (text_after(annotation->string, HOOK_PREFIX) && !text_equal(annotation->string, ANNOTATION_HOOK))
            return annotation->string;
    return NULL;
}

static Objection rule_at_hook(const World *world, const Machine *machine) {
    /* From 1.31 a kubelet talks to its own API server, which other hooks may need. */
    const char *hook = spec_at_least(&world->spec, 31) ? other_hook(machine) : NULL;
    if (hook)
        return objection("MachineDeleting", "Waiting for the hook %s of the Machine %s", hook, machine->name);
    if (machine_truth(machine, "Deleting") != TRUTH_TRUE ||
        !text_equal(machine_reason(machine, "Deleting"), "WaitingForPreTerminateHook"))
        return objection("MachineDeleting", "Waiting for the Machine %s to be drained", machine->name);
    return (Objection){0};
}

static bool let_member_go(const World *world, Plan *plan, Machine *machine) {
    MemberList leaving = members_leaving_with(world, machine);
    if (!world->etcd.doubt && leaving.count == 0)
        return plan_move(plan, MOVE_RELEASE_HOOK, machine);
    Objection against = rule_quorum_without(world, machine);
    if (against.reason || leaving.count == 0)
        return plan_wait(plan, against);
    const Member *member = leaving.items[0];
    VEC_EACH(each, &leaving)
        if ((*each)->learner && member->name) /* no voter can leave before it */
            member = *each;
    if (member != world_member_of(world, machine))
        VEC_EACH(other, &world->machines)
            if (!(*other)->deleted && !machine_marked(*other) && world_is_joining(world, *other))
                return plan_wait(plan,
                                 objection("EtcdInDoubt", "The etcd member %s may belong to the Machine %s or to %s",
                                           member_title(member), machine->name, (*other)->name));
    const char *risk = removal_risk(world, member);
    if (risk)
        return plan_wait(plan,
                         objection("QuorumAtRisk", "The etcd member %s cannot leave: %s", member_title(member), risk));
    plan->machine = machine;
    return remove_member(world, plan, member);
}

static bool serve_hook(const World *world, Plan *plan, Machine *machine, bool nothing_to_lose) {
    Objection against = rule_at_hook(world, machine);
    if (!against.reason && !nothing_to_lose)
        against = rule_components(world, machine);
    if (against.reason)
        return plan_wait(plan, against);
    if (nothing_to_lose || !world->spec.stacked)
        return plan_move(plan, MOVE_RELEASE_HOOK, machine);
    return let_member_go(world, plan, machine);
}

static bool take_if_it_moves(Plan *plan, const Plan *attempt) {
    if (attempt->move == MOVE_NONE)
        return false;
    *plan = *attempt;
    plan_wait(plan, (Objection){0});
    return true;
}

static bool carries_cluster(const World *world, const Machine *machine) {
    const Member *member = world_member_of(world, machine);
    return !world->spec.stacked || (member && !member->problem);
}

/* Every Machine was deleted while the control plane stays. The hooks hold them until another has joined, except for
 * those with no healthy member, which would only keep it from joining. */
static bool replace_last_machine(const World *world, Plan *plan) {
    bool served = false;
    VEC_EACH(machine, &world->machines)
        served |= (*machine)->pods_run && carries_cluster(world, *machine);
    VEC_EACH(machine, &world->machines) {
        Plan attempt = *plan;
        if (served && !carries_cluster(world, *machine) && !rule_at_hook(world, *machine).reason)
            let_member_go(world, &attempt, *machine);
        if (take_if_it_moves(plan, &attempt))
            return true;
    }
    step_join(world, plan, rule_quorum_with_new_member(world));
    if (plan->reason)
        plan->message = arena_printf("Every Machine is being deleted, and none is let go until another has joined. %s",
                                     plan->message);
    return true;
}

static int compare_deletion_times(const void *a, const void *b) {
    const Machine *first = *(Machine *const *)a, *second = *(Machine *const *)b;
    if (first->deleted != second->deleted)
        return first->deleted < second->deleted ? -1 : 1;
    return strcmp(first->name, second->name);
}

bool step_serve_hook(const World *world, Plan *plan) {
    Machines deleting = machines_filter(&world->machines, filter_deleting());
    if (deleting.count == 0)
        return false;
    VEC_EACH(machine, &deleting)
        if (!machine_has_hook(*machine))
            return plan_wait(plan, objection("MachineDeleting", "Waiting for the Machine %s to go", (*machine)->name));
    bool nothing_to_lose = world->machines.count == 1 && !world->initialized;
    if (!nothing_to_lose && deleting.count == world->machines.count)
        return replace_last_machine(world, plan);

    /* The first may be needed for the quorum only because a later one is broken, which must then go before it. */
    VEC_SORT(&deleting, compare_deletion_times);
    serve_hook(world, plan, deleting.items[0], nothing_to_lose);
    for (size_t i = 1; i < deleting.count && text_equal(plan->reason, "QuorumAtRisk"); i++) {
        Plan attempt = *plan;
        serve_hook(world, &attempt, deleting.items[i], false);
        take_if_it_moves(plan, &attempt);
    }
    return true;
}
