#include "plan.h"

enum {
    ATTEMPT_LIMIT = 9,
    LONGEST_RETRY_SECONDS = 5 * 60,
    HEALTHY_SECONDS = 10 * 60, /* a pod that lasts this long starts the count again */
};

typedef struct Planner {
    const Scene *scene;
    const Spec *spec;
    Plan plan;
    VEC(Step) candidates; /* disruptive updates that wait for the budget */
    bool app_finish_saved;
} Planner;

static bool has_ended(State state) {
    return state == STATE_SUCC || state == STATE_FAILED;
}

static bool is_killed(const Spec *spec, int id) {
    return id < spec->replicas && spec->killed[id];
}

static bool migrates(const Spec *spec, int id, const Pod *pod) {
    const Template *template = id < spec->replicas ? spec->template_of[id] : NULL;
    Restart restart = template && !template->problem.reason ? template->restart : pod->restart;
    return !spec->never_migrate &&
           (pod->refused || restart == RESTART_ALWAYS || (restart == RESTART_ON_FAILURE && pod->phase == PHASE_FAILED));
}

static State running_state(const Pod *pod) {
    if (pod->replacing || pod->gate == SIGNAL_FALSE)
        return STATE_UPDATING;
    return pod->ready == SIGNAL_FALSE ? STATE_PENDING : STATE_RUNNING;
}

static State state_of(const Scene *scene, int id) {
    const Spec *spec = scene->spec;
    const Pod *pod = scene->instances[id].pod;
    State saved = scene->instances[id].saved.state;
    if (!pod && id >= spec->replicas)
        return STATE_ABSENT;
    if (!pod)
        return is_killed(spec, id) ? STATE_KILLED : has_ended(saved) ? saved : STATE_NOT_CREATED;
    if (has_ended(saved) && (pod->dying || pod_completed(pod)))
        return saved;
    if (pod->dying)
        return STATE_KILLING;
    switch ((Phase)pod->phase) {
    case PHASE_PENDING:
        return STATE_PENDING;
    case PHASE_RUNNING:
        return running_state(pod);
    case PHASE_SUCCEEDED:
        return migrates(spec, id, pod) ? STATE_POD_SUCC : STATE_SUCC;
    case PHASE_FAILED:
        return migrates(spec, id, pod) ? STATE_POD_FAILED : STATE_FAILED;
    default:
        return STATE_UNKNOWN;
    }
}

bool instance_wanted(const Scene *scene, int id) {
    return id < scene->spec->replicas && !is_killed(scene->spec, id) && !has_ended(state_of(scene, id));
}

bool instance_held(const Spec *spec, int id) {
    return spec->paused || (id < spec->partition && spec->template_of[id]->rolling);
}

bool pod_serving(const Pod *pod) {
    return pod && !pod->dying && pod->phase == PHASE_RUNNING && pod->ready == SIGNAL_TRUE &&
           running_state(pod) == STATE_RUNNING && pod->resize == RESIZE_NONE;
}

bool step_disrupts(const Step *step) {
    return step->type == STEP_RECREATE || (step->type == STEP_UPDATE && step->changes != PART_BIT(PART_METADATA));
}

static void add_step(Planner *planner, StepType type, int id) {
    VEC_PUSH(&planner->plan.steps, (Step){type, id});
}

/* Whether `time` has come. If not, the plan asks to be made again then. */
static bool reached(Planner *planner, int64_t time) {
    if (time <= planner->scene->now)
        return true;
    if (planner->plan.wake_at == 0 || time < planner->plan.wake_at)
        planner->plan.wake_at = time;
    return false;
}

static bool is_available(Planner *planner, const Pod *pod) {
    int wait = planner->spec->min_ready_seconds;
    return pod_serving(pod) && (wait == 0 || reached(planner, pod->ready_since + wait));
}

static void report(Planner *planner, const Problem *problem) {
    if (problem && !planner->plan.problem.reason)
        planner->plan.problem = *problem;
}

static void summarize(Planner *planner) {
    const Scene *scene = planner->scene;
    Plan *plan = &planner->plan;
    int counts[STATE_COUNT] = {0};
    bool saved = true;
    for (int id = 0; id < scene->count; id++) {
        State state = state_of(scene, id);
        plan->memories[id].state = state;
        counts[state]++;
        saved &= !has_ended(state) || state == scene->instances[id].saved.state;
    }
    int entries = scene->count - counts[STATE_ABSENT];
    bool finished = entries > 0 && entries == counts[STATE_KILLED] + counts[STATE_FAILED] + counts[STATE_SUCC];
    plan->present = entries - counts[STATE_NOT_CREATED];
    plan->ready = counts[STATE_RUNNING];
    if (finished)
        plan->app_state = counts[STATE_FAILED] ? STATE_FAILED : counts[STATE_SUCC] ? STATE_SUCC : STATE_KILLED;
    else
        plan->app_state = entries > 0 ? STATE_RUNNING : STATE_PENDING;
    planner->app_finish_saved = finished && saved;
}

static bool lacks_wiring(const Spec *spec, const Pod *pod) {
    VEC_EACH(claim, &spec->claims)
        if (!pod_mounts(pod, claim->name))
            return true;
    return spec->service_name && pod->subdomain != name_digest(spec->service_name);
}

/* What a wanted instance's pod lacks. PART_FIXED stands for all that needs a new pod. */
static Parts changes_of(const Spec *spec, int id, const Instance *instance) {
    if (!instance->fingerprint)
        return 0;
    Parts changes = fingerprint_difference(instance->fingerprint, &spec->template_of[id]->fingerprint);
    bool resized = changes & PART_BIT(PART_RESOURCES);
    if ((changes & PART_BIT(PART_WIRING) && lacks_wiring(spec, instance->pod)) ||
        (resized ? !spec->resize_in_place : instance->pod->resize == RESIZE_INFEASIBLE))
        changes |= PART_BIT(PART_FIXED);
    return changes & ~PART_BIT(PART_WIRING);
}

static void tend_gate(Planner *planner, int id) {
    const Pod *pod = planner->scene->instances[id].pod;
    Signal wanted = pod->phase == PHASE_RUNNING && pod->replacing ? SIGNAL_FALSE : SIGNAL_TRUE;
    if (pod->gate != wanted)
        add_step(planner, wanted == SIGNAL_TRUE ? STEP_OPEN_GATE : STEP_CLOSE_GATE, id);
}

/* A completed pod stays, with its logs, until its successor is due. The count of attempts passes from one pod to the
 * next through the status. */
static void plan_migration(Planner *planner, int id) {
    const Instance *instance = &planner->scene->instances[id];
    const Pod *pod = instance->pod;
    bool fresh_start = planner->scene->now - pod->created >= HEALTHY_SECONDS ||
                       (changes_of(planner->spec, id, instance) && !instance_held(planner->spec, id));
    int attempt = fresh_start ? 0 : MIN(pod->attempt + 1, ATTEMPT_LIMIT);
    int64_t pause = attempt <= 1 ? 0 : MIN(1 << attempt, LONGEST_RETRY_SECONDS);
    planner->plan.memories[id].attempt = (uint8_t)attempt;
    if (!planner->spec->template_of[id]->problem.reason && instance->saved.attempt == attempt &&
        (pause == 0 || reached(planner, pod->created + pause)))
        add_step(planner, STEP_DELETE, id);
}

static void plan_live_pod(Planner *planner, int id) {
    const Spec *spec = planner->spec;
    const Instance *instance = &planner->scene->instances[id];
    Plan *plan = &planner->plan;
    Parts changes = changes_of(spec, id, instance);
    bool held = changes && instance_held(spec, id);
    plan->available += is_available(planner, instance->pod);
    plan->updated += instance->fingerprint && !changes;
    plan->outdated += changes != 0;
    plan->held += held;

    Step step = {changes & PART_BIT(PART_FIXED) ? STEP_RECREATE : STEP_UPDATE, id, changes};
    bool obstructed = step.type == STEP_RECREATE && instance->obstacle;
    if (obstructed)
        report(planner, instance->obstacle);
    if (!changes || held || obstructed || spec->template_of[id]->problem.reason) {
        tend_gate(planner, id);
    } else if (step_disrupts(&step)) {
        VEC_PUSH(&planner->candidates, step);
    } else {
        size_t before = plan->steps.count;
        tend_gate(planner, id); /* first, so that a refused label cannot keep a pod out of service */
        if (plan->steps.count == before)
            VEC_PUSH(&plan->steps, step);
    }
}

static void plan_wanted(Planner *planner, int id) {
    const Instance *instance = &planner->scene->instances[id];
    const Problem *fault = &planner->spec->template_of[id]->problem;
    Plan *plan = &planner->plan;
    plan->wanted++;
    report(planner, fault);
    if (instance->pod && !instance->pod->dying && !pod_completed(instance->pod)) {
        plan_live_pod(planner, id);
        return;
    }
    plan->held_missing += instance_held(planner->spec, id);
    plan->memories[id].attempt = instance->saved.attempt;
    if (!instance->pod) {
        report(planner, instance->obstacle);
        if (!fault->reason && !instance->obstacle)
            add_step(planner, STEP_CREATE, id);
    } else if (!instance->pod->dying) {
        plan_migration(planner, id);
    }
}

static void plan_unwanted(Planner *planner, int id) {
    const Spec *spec = planner->spec;
    const Instance *instance = &planner->scene->instances[id];
    bool dismissed = id >= spec->replicas || is_killed(spec, id);
    bool cleared = !spec->keep_finished && has_ended(instance->saved.state) &&
                   (planner->app_finish_saved || !planner->scene->delete_after_app_finish);
    planner->plan.leaving += dismissed;
    if (!instance->pod->dying && (dismissed || cleared))
        add_step(planner, STEP_DELETE, id);
}

/* Takes the candidates of one kind of update in the order of their ids. A pod that is down anyway costs nothing. */
static void spend_budget(Planner *planner, bool rolling, int *available) {
    const Spec *spec = planner->spec;
    bool readable = spec->forced_budget.amount > 0 && (!rolling || spec->rolling_budget.amount > 0);
    int wanted = planner->plan.wanted;
    int floor = wanted - budget_of(rolling ? spec->rolling_budget : spec->forced_budget, wanted);
    VEC_EACH(step, &planner->candidates) {
        if (spec->template_of[step->id]->rolling != rolling)
            continue;
        bool costs = is_available(planner, planner->scene->instances[step->id].pod);
        if (!readable || (costs && *available <= floor)) {
            tend_gate(planner, step->id);
            continue;
        }
        *available -= costs;
        VEC_PUSH(&planner->plan.steps, *step);
    }
}

Plan plan_instances(const Scene *scene) {
    const Spec *spec = scene->spec;
    Planner planner = {scene, spec, {.memories = arena_array((size_t)scene->count, sizeof(Memory))}};
    summarize(&planner);
    for (int id = 0; id < scene->count; id++) {
        const Instance *instance = &scene->instances[id];
        const Pod *pod = instance->pod;
        if (pod && pod->dying && !pod->forced && spec->force_delete && instance->node_lost)
            add_step(&planner, STEP_FORCE_DELETE, id);
        if (instance_wanted(scene, id))
            plan_wanted(&planner, id);
        else if (pod)
            plan_unwanted(&planner, id);
    }
    int available = planner.plan.available;
    spend_budget(&planner, false, &available);
    spend_budget(&planner, true, &available);
    if (spec->forced_budget.amount == 0 || spec->rolling_budget.amount == 0)
        problem_note(
            &planner.plan.problem, "InvalidBudget",
            "spec.updateStrategy.%smaxUnavailable must be 1 or more, or 1%% to 100%%; updates wait until it is",
            spec->forced_budget.amount == 0 ? "forceUpdate." : "");
    return planner.plan;
}
