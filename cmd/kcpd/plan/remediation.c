/* Replaces the Machines that a health check has marked, one at a time.
 * The note on the control plane is written before the Machine is deleted and passes to its replacement, so the count of
 * retries survives a restart at any point. */
#include "plan/steps.h"

#include "base/clock.h"
#include "base/text.h"

#define DEFERRED "RemediationDeferred"
#define REFUSED "CannotBeRemediated"

Remediation remediation_parse(const char *text) {
    const cJSON *note = text ? json_from((JsonText){text, strlen(text)}) : NULL;
    Remediation result = {text_or(json_string(note, "machine"), NULL), time_parse(json_string(note, "timestamp")),
                          MAX(0, MIN(json_int(note, "retryCount", 0), INT32_MAX - 1))};
    return result.time ? result : (Remediation){0};
}

/* Higher goes first. */
static unsigned urgency(const Machine *machine) {
    static const Check order[] = {CHECK_MEMBER,    CHECK_ETCD_POD, CHECK_API_SERVER, CHECK_CONTROLLER_MANAGER,
                                  CHECK_SCHEDULER, CHECK_NODE};
    unsigned rank = 2U * (object_annotation(machine->object, ANNOTATION_REMEDIATE_MACHINE) != NULL) + !machine->node;
    ARRAY_EACH(check, order)
        rank = 2 * rank + (machine->checks[*check].type && machine->checks[*check].status != TRUTH_TRUE);
    return rank;
}

static int compare_urgency(const void *a, const void *b) {
    const Machine *first = *(Machine *const *)a, *second = *(Machine *const *)b;
    if (urgency(first) != urgency(second))
        return urgency(first) > urgency(second) ? -1 : 1;
    if (first->created != second->created)
        return first->created < second->created ? -1 : 1;
    return strcmp(first->name, second->name);
}

/* Whether the note still waits for a replacement, or for its Machine to go. */
static bool in_progress(const World *world, const char *text) {
    Remediation note = remediation_parse(text);
    if (!note.machine)
        return false;
    const Machine *subject = machines_find(&world->machines, note.machine);
    if (subject)
        return subject->deleted != 0;
    VEC_EACH(machine, &world->machines)
        if (text_equal(object_annotation((*machine)->object, ANNOTATION_REMEDIATION_FOR), text))
            return false;
    if (machines_count(&world->machines, filter_not(filter_created_before(note.time + 1))) > 0)
        return false;
    int surge = machines_count(&world->machines, filter_outdated()) > 0 ? world->spec.max_surge : 0;
    return (int)world->machines.count < world->spec.replicas + surge;
}

static Objection rule_retries(const World *world, Plan *plan, const Machine *machine, int64_t *retries) {
    const Spec *spec = &world->spec;
    Remediation last = remediation_parse(object_annotation(machine->object, ANNOTATION_REMEDIATION_FOR));
    if (!last.machine || world->now - last.time >= spec->min_healthy_period)
        return (Objection){0};
    *retries = last.retries + 1;
    if (world->now - last.time < spec->retry_period) {
        plan_wake_at(world, plan, last.time + spec->retry_period);
        return objection(DEFERRED, "Waiting for spec.remediation.retryPeriodSeconds to pass");
    }
    if (last.retries >= spec->max_retry)
        return objection(REFUSED, "spec.remediation.maxRetry is used up");
    return (Objection){0};
}

static Objection rule_cluster_survives(const World *world, const Machine *machine) {
    if (world->machines.count == 1)
        return world->initialized ? objection(REFUSED, "It is the only control plane Machine") : (Objection){0};
    VEC_EACH(other, &world->machines)
        if (!(*other)->node && machine_truth(*other, "HealthCheckSucceeded") != TRUTH_FALSE)
            return objection(DEFERRED, "Waiting for the Node of the Machine %s", (*other)->name);
    if (world->etcd.doubt || world->workload.failure)
        return objection(DEFERRED, "The control plane cannot be inspected: %s",
                         text_or(world->etcd.doubt, world->workload.failure));
    if (!machine_has_hook(machine))
        return objection(DEFERRED, "Waiting for its pre-terminate hook to be set");
    Objection against = rule_components(world, machine);
    if (!against.reason)
        against = rule_quorum_without(world, machine);
    return (Objection){against.reason ? REFUSED : NULL, against.message};
}

static Objection rule_remediation(const World *world, Plan *plan, const Machine *machine, int64_t *retries) {
    Objection against = rule_topology(world);
    if (!against.reason)
        against = rule_can_create(world);
    if (against.reason)
        return (Objection){DEFERRED, against.message};
    against = rule_retries(world, plan, machine, retries);
    return against.reason ? against : rule_cluster_survives(world, machine);
}

bool step_remediate(const World *world, Plan *plan) {
    const char *note = object_annotation(world->control_plane, ANNOTATION_REMEDIATING);
    if (in_progress(world, note))
        plan->remediation = note;
    plan->forget_remediation = note && !plan->remediation;
    /* The replacement comes first, unless etcd cannot take it in until another broken member has left. */
    if (plan->remediation && !text_equal(rule_quorum_with_new_member(world).reason, "QuorumAtRisk"))
        return false;
    Machines marked = machines_filter(&world->machines, filter_by(machine_marked));
    if (marked.count == 0)
        return false;

    /* The most urgent, unless etcd needs it only because another of them is broken. */
    VEC_SORT(&marked, compare_urgency);
    Machine *machine = marked.items[0];
    VEC_EACH(each, &marked)
        if (!rule_quorum_without(world, *each).reason) {
            machine = *each;
            break;
        }

    int64_t retries = 0;
    Objection against = rule_remediation(world, plan, machine, &retries);
    if (against.reason) {
        plan->unremediated = machine;
        plan->refusal_reason = against.reason;
        plan->refusal_message = against.message;
        return false;
    }
    plan->machine = machine;
    if (world->initialized && step_forward_leadership(world, plan, world_member_of(world, machine)))
        return true;
    plan->forget_remediation = false;
    plan->remediation = json_print(json_make("{'machine': %s, 'timestamp': %s, 'retryCount': %d}", machine->name,
                                             time_format(world->now), (int)retries));
    return plan_move(plan, MOVE_REMEDIATE, machine);
}
