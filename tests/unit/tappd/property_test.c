/* The planner against a simulated cluster, with seeded edits, failing pods and lost writes. */
#include "samples.h"
#include "support/seeded.h"

PLAIN_SUITE(property);

enum { IDS = 8, SEEDS = 300, WILD_ROUNDS = 60, CALM_ROUNDS = 100, ROUND_SECONDS = 20 };

typedef struct World {
    uint64_t seed, random;
    bool calm; /* nothing fails any more */
    cJSON *source;
    int64_t now;
    Pod pods[IDS];
    bool exists[IDS];
    bool finished[IDS]; /* since it was last killed or scaled away */
    Memory saved[IDS];
} World;

static unsigned roll(World *world, unsigned limit) {
    return seeded_below(&world->random, limit);
}

static bool mishap(World *world, unsigned one_in) {
    return !world->calm && roll(world, one_in) == 0;
}

static cJSON *random_template(World *world) {
    static const char *const policies[] = {"Always", "Always", "OnFailure", "Never"};
    int image = (int)roll(world, 3), cpu = (int)roll(world, 2), note = (int)roll(world, 2);
    return json_make("{'metadata': {'labels': {'app': 'web'}, 'annotations': {'n': %s}}, 'spec': {'restartPolicy': %s,"
                     " 'containers': [{'name': 'app', 'image': %s, 'resources': {'limits': {'cpu': %d}}}]}}",
                     note ? "a" : "b", policies[roll(world, COUNT(policies))], arena_printf("v%d", image), cpu + 1);
}

static cJSON *random_budget(World *world) {
    return roll(world, 2) ? json_new_int(1 + roll(world, 3))
                          : cJSON_CreateString(arena_printf("%u%%", 1 + roll(world, 100)));
}

static void edit(World *world) {
    static const char *const switches[] = {"updateStrategy.paused", "updateStrategy.resizeInPlace", "neverMigrate",
                                           "keepFinishedPods"};
    static const char *const templates[] = {"template", "templatePool.b"};
    static const char *const budgets[] = {"updateStrategy.maxUnavailable", "updateStrategy.forceUpdate.maxUnavailable"};
    cJSON *spec = world->source;
    unsigned pick = roll(world, IDS);
    switch (roll(world, 9)) {
    case 0:
        json_set(spec, "replicas", json_new_int(roll(world, IDS + 1)));
        break;
    case 1:
        json_set_string(spec, arena_printf("templates.%u", pick), roll(world, 2) ? "b" : NULL);
        break;
    case 2:
        json_set_string(spec, arena_printf("statuses.%u", pick), roll(world, 3) ? NULL : "Killed");
        break;
    case 3:
        json_set(spec, budgets[pick % 2], random_budget(world));
        break;
    case 4:
        json_set(spec, switches[pick % 4], cJSON_CreateBool(roll(world, 3) == 0));
        break;
    case 5:
        json_set(spec, pick % 2 ? "updateStrategy.partition" : "minReadySeconds", json_new_int(roll(world, 4)));
        break;
    case 6:
        json_set_string(spec, "defaultTemplateName", pick == 0 ? "missing" : pick % 2 ? "b" : NULL);
        break;
    default:
        json_set(spec, templates[pick % 2], random_template(world));
    }
}

static void run_kubelet(World *world, int id) {
    Pod *pod = &world->pods[id];
    if (!world->exists[id] || mishap(world, 3))
        return;
    if (pod->dying) {
        world->exists[id] = false;
    } else if (mishap(world, 40)) {
        pod->dying = true;
    } else if (!pod_completed(pod)) {
        pod->phase = mishap(world, 25) ? PHASE_SUCCEEDED + roll(world, 2) : PHASE_RUNNING;
        pod->replacing = false;
        pod->resize = RESIZE_NONE;
        bool ready = pod->phase == PHASE_RUNNING && pod->gate == SIGNAL_TRUE && !mishap(world, 15);
        pod->ready_since = ready && pod->ready != SIGNAL_TRUE ? world->now : pod->ready_since;
        pod->ready = ready ? SIGNAL_TRUE : SIGNAL_FALSE;
    }
}

static bool serves(const World *world, const Spec *spec, int id) {
    const Pod *pod = &world->pods[id];
    return world->exists[id] && !pod->dying && pod->phase == PHASE_RUNNING && pod->ready == SIGNAL_TRUE &&
           pod->gate == SIGNAL_TRUE && !pod->replacing && !pod->resize &&
           pod->ready_since + spec->min_ready_seconds <= world->now;
}

static void check_budget(const World *world, const Spec *spec, const Plan *plan) {
    int wanted = 0, down = 0;
    bool is_wanted[IDS] = {0};
    for (int id = 0; id < spec->replicas; id++) {
        State state = plan->memories[id].state;
        is_wanted[id] = !spec->killed[id] && state != STATE_SUCC && state != STATE_FAILED;
        wanted += is_wanted[id];
        down += is_wanted[id] && !serves(world, spec, id);
    }
    VEC_EACH(step, &plan->steps) {
        bool harmless = step->type == STEP_UPDATE && step->changes == PART_BIT(PART_METADATA);
        if (harmless || !is_wanted[step->id] || !serves(world, spec, step->id))
            continue;
        Budget budget = spec->template_of[step->id]->rolling ? spec->rolling_budget : spec->forced_budget;
        if (++down > budget_of(budget, wanted) || spec->paused)
            test_fail("seed %llu: instance %d goes down beyond the budget", (unsigned long long)world->seed, step->id);
    }
}

static void carry_out(World *world, const Spec *spec, const Step *step) {
    Pod *pod = &world->pods[step->id];
    if (step->type == STEP_CREATE) {
        if (world->finished[step->id] || world->exists[step->id])
            test_fail("seed %llu: instance %d runs again", (unsigned long long)world->seed, step->id);
        const Template *template = spec->template_of[step->id];
        *pod = (Pod){template->fingerprint, .created = world->now, .restart = template->restart,
                     .attempt = world->saved[step->id].attempt};
        world->exists[step->id] = true;
    } else if (step->type == STEP_OPEN_GATE || step->type == STEP_CLOSE_GATE) {
        pod->gate = step->type == STEP_OPEN_GATE ? SIGNAL_TRUE : SIGNAL_FALSE;
    } else if (step->type != STEP_UPDATE) {
        pod->dying = true;
    } else {
        bool restarts = step->changes & PART_BIT(PART_IMAGES) && pod->phase == PHASE_RUNNING;
        if (restarts)
            pod->gate = pod->ready = SIGNAL_FALSE;
        if (mishap(world, 6))
            return;
        pod->fingerprint = spec->template_of[step->id]->fingerprint;
        pod->replacing |= restarts;
        pod->resize = step->changes & PART_BIT(PART_RESOURCES) ? RESIZE_UNDER_WAY : pod->resize;
    }
}

static void save_status(World *world, const Spec *spec, const Plan *plan) {
    for (int id = 0; id < IDS; id++) {
        world->saved[id] = plan->memories[id];
        State state = world->saved[id].state;
        world->finished[id] |= state == STATE_SUCC || state == STATE_FAILED;
        if (!world->exists[id] && (id >= spec->replicas || spec->killed[id]))
            world->finished[id] = false;
    }
}

/* Returns whether all was as the spec wants it. */
static bool play_round(World *world) {
    ARENA_SCOPE(scratch);
    Spec spec;
    if (spec_read(world->source, &spec, NULL) < 0)
        test_fail("the spec is invalid");
    Instance instances[IDS];
    bool converged = true;
    for (int id = 0; id < IDS; id++) {
        const Pod *pod = world->exists[id] ? &world->pods[id] : NULL;
        instances[id] = (Instance){pod, pod ? &pod->fingerprint : NULL, .saved = world->saved[id]};
        if (id >= spec.replicas || spec.killed[id])
            converged &= !pod;
        else if (!world->finished[id])
            converged &= serves(world, &spec, id) &&
                         !fingerprint_difference(&world->pods[id].fingerprint, &spec.template_of[id]->fingerprint);
    }
    Plan plan = plan_instances(&(Scene){&spec, instances, IDS, world->now, world->seed % 2});
    check_budget(world, &spec, &plan);
    VEC_EACH(step, &plan.steps)
        if (!mishap(world, 6))
            carry_out(world, &spec, step);
    if (!mishap(world, 6))
        save_status(world, &spec, &plan);
    world->now += world->calm ? ROUND_SECONDS : 1;
    for (int id = 0; id < IDS; id++)
        run_kubelet(world, id);
    return converged && plan.steps.count == 0;
}

Test(property, budgets_hold_finished_instances_stay_finished_and_any_edits_converge) {
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        ARENA_SCOPE(scratch);
        World world = {.seed = seed, .random = seed, .now = NOW};
        world.source = json_make("{'replicas': 6, 'template': %p}", random_template(&world));
        json_set(world.source, "templatePool.b", random_template(&world));
        for (int round = 0; round < WILD_ROUNDS; round++) {
            if (roll(&world, 3) == 0)
                edit(&world);
            play_round(&world);
        }
        world.calm = true;
        json_merge(world.source, yaml("{defaultTemplateName: null, updateStrategy: {paused: null, partition: null}}"));
        int rounds = 0;
        while (rounds < CALM_ROUNDS && !play_round(&world))
            rounds++;
        cr_assert_lt(rounds, CALM_ROUNDS, "seed %llu does not converge", (unsigned long long)seed);
    }
}
