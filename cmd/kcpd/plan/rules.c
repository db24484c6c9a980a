/* The rules that a move must pass. */
#include "plan/steps.h"

#include "base/text.h"

Objection objection(const char *reason, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Objection result = {reason, arena_vprintf(format, arguments)};
    va_end(arguments);
    return result;
}

Objection rule_topology(const World *world) {
    const char *wanted = json_string(world->cluster, "spec.topology.version"), *version = world->spec.version;
    if (!wanted || text_equal(wanted, version) ||
        text_equal(object_annotation(world->cluster, ANNOTATION_UPGRADE_STEP), version))
        return (Objection){0};
    return objection("TopologyPending", "Waiting for the Cluster's topology to bring spec.version to %s", wanted);
}

static Objection rule_version_skew(const World *world) {
    const Version *wanted = &world->spec.release;
    VEC_EACH(machine, &world->machines) {
        Version running;
        if (version_parse(machine_running_version(*machine), &running, NULL) >= 0 &&
            (wanted->major != running.major || wanted->minor - 1 > running.minor))
            return objection("VersionSkew",
                             "The Machine %s runs %s, more than one minor version below %s; set spec.version to a "
                             "v%d.%d release until all Machines run it",
                             (*machine)->name, machine_running_version(*machine), world->spec.version, running.major,
                             running.minor + 1);
    }
    return (Objection){0};
}

Objection rule_can_create(const World *world) {
    if (world->spec.invalid)
        return objection("InvalidSpec", "%s", world->spec.invalid);
    if (world->certificate_problem)
        return objection("CertificatesNotAvailable", "%s", world->certificate_problem);
    if (world->template_problem)
        return objection("TemplateNotAvailable", "%s", world->template_problem);
    return rule_version_skew(world);
}

Objection rule_components(const World *world, const Machine *leaving) {
    VEC_EACH(machine, &world->machines)
        if (*machine != leaving && !(*machine)->deleted && (*machine)->pods_run)
            return (Objection){0};
    return objection("ControlPlaneUnhealthy", "No %sMachine runs all of the control plane's pods",
                     leaving ? "other " : "");
}

MemberList members_leaving_with(const World *world, const Machine *machine) {
    MemberList leaving = {0};
    const Member *own = world_member_of(world, machine);
    if (own) {
        VEC_PUSH(&leaving, own);
        return leaving;
    }
    MemberList unclaimed = world_unclaimed_members(world);
    VEC_EACH(member, &unclaimed)
        if (!(*member)->name || !world_node_name(world, machine))
            VEC_PUSH(&leaving, *member);
    return leaving;
}

Objection rule_members_named(const World *world) {
    VEC_EACH(machine, &world->machines) {
        const Member *member = world_member_on(world, *machine);
        if (member && member->name && member != world_member_of(world, *machine))
            return objection("EtcdInDoubt",
                             "The etcd member on the Machine %s is named %s, and must be named after its Node %s",
                             (*machine)->name, member->name, world_node_name(world, *machine));
    }
    return (Objection){0};
}

static Objection etcd_objection(const World *world, const char *move, const char *risk) {
    if (!risk)
        return (Objection){0};
    return objection(world->etcd.doubt ? "EtcdInDoubt" : "QuorumAtRisk", "%s: %s", move, risk);
}

Objection rule_quorum_without(const World *world, const Machine *leaving) {
    if (!world->spec.stacked)
        return (Objection){0};
    MemberList members = members_leaving_with(world, leaving);
    return etcd_objection(world, arena_printf("The Machine %s cannot leave", leaving->name),
                          etcd_quorum_risk(&world->etcd, &members, false));
}

Objection rule_quorum_with_new_member(const World *world) {
    if (!world->spec.stacked)
        return (Objection){0};
    MemberList unclaimed = world_unclaimed_members(world);
    const char *risk = unclaimed.count > 0
                           ? arena_printf("the etcd member %s has no Machine", member_title(unclaimed.items[0]))
                           : etcd_quorum_risk(&world->etcd, &(MemberList){0}, true);
    return etcd_objection(world, "No Machine can join", risk);
}
