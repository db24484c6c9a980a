/* The planner against a simulated cluster, through random failures, edits and restarts.
 * The simulation knows what really runs, and judges each move by that, not by the planner's own rules. After the
 * failures end, the control plane must settle. WATCHBILL_TEST_SEEDS sets how many seeds run. */
#include "scene.h"

#include "support/seeded.h"

enum { SEEDS = 150, TROUBLED_STEPS = 150, CALM_STEPS = 600, STEP_SECONDS = 10, FIRST_MINOR = 30 };

typedef struct Fate {
    bool first; /* it runs kubeadm init */
    bool lost;  /* its server never comes back, or never gets further */
    int minor;
} Fate;

typedef struct Simulation {
    Scene scene;
    Fate fates[HOST_LIMIT];
    uint64_t random;
    unsigned seed, made, lost_writes; /* the last in percent */
    int minor;
    bool cut_off, has_joined;
    Strings history;
} Simulation;

static unsigned moves_seen[MOVE_REMOVE_FINALIZER + 1];

static bool chance(Simulation *sim, unsigned percent) {
    return seeded_below(&sim->random, 100) < percent;
}

static Fate *fate_of(Simulation *sim, const Host *host) {
    return &sim->fates[host - sim->scene.hosts];
}

static const char *version_for(int minor) {
    return arena_printf("v1.%d.0", minor);
}

static void require(const Simulation *sim, bool holds, const char *promise) {
    if (holds)
        return;
    Strings lines = {0};
    for (size_t i = sim->history.count - MIN(sim->history.count, 15); i < sim->history.count; i++)
        VEC_PUSH(&lines, sim->history.items[i]);
    ARRAY_EACH(host, sim->scene.hosts)
        if (host->name)
            VEC_PUSH(&lines,
                     arena_printf("%s: %s member=%d etcd_down=%d no_machine=%d no_node=%d no_node_ref=%d pods_down=%d "
                                  "deleted=%d marked=%d",
                                  host->name, host->version, host->member, host->etcd_down, host->no_machine,
                                  host->no_node, host->no_node_ref, host->pods_down, host->deleted != 0, host->marked));
    cr_assert_fail("seed %u: %s\n%s", sim->seed, promise, strings_join(&lines, "\n"));
}

/* How things really stand, leaving out the host `without`. */
typedef struct Census {
    int machines, voters, running, lasting, lowest_minor;
} Census;

static Census census(Simulation *sim, const Host *without) {
    Census count = {.lowest_minor = INT32_MAX};
    ARRAY_EACH(host, sim->scene.hosts) {
        if (!host->name || host == without)
            continue;
        count.machines += !host->no_machine;
        count.voters += host->member == VOTER;
        count.running += host->member == VOTER && !host->etcd_down;
        count.lasting += host->member == VOTER && !fate_of(sim, host)->lost;
        if (!host->no_machine)
            count.lowest_minor = MIN(count.lowest_minor, fate_of(sim, host)->minor);
    }
    return count;
}

static Host *host_of(Simulation *sim, const Machine *machine) {
    ARRAY_EACH(host, sim->scene.hosts)
        if (text_equal(host->name, machine->name))
            return host;
    abort();
}

static void delete_machine(const Simulation *sim, Host *host) {
    host->draining |= !host->deleted;
    host->deleted = host->deleted ? host->deleted : sim->scene.now;
}

/* Of kcpd: it dies before a pass's second write. */
static bool crashes(Simulation *sim) {
    return chance(sim, sim->lost_writes);
}

static void create_machine(Simulation *sim, const Plan *plan) {
    Census count = census(sim, NULL);
    bool first = plan->move == MOVE_CREATE_FIRST;
    require(sim, !first || (count.machines == 0 && !sim->has_joined && sim->scene.uninitialized),
            "a second Machine runs kubeadm init");
    require(sim, first || count.voters == 1 || count.running > (count.voters + 1) / 2,
            "a member that fails to start would cost the quorum");
    require(sim, first || sim->minor <= count.lowest_minor + 1, "a Machine skips a minor version");
    sim->has_joined |= !first;
    Host *host = sim->scene.hosts;
    while (host->name)
        require(sim, ++host < sim->scene.hosts + HOST_LIMIT, "there are too many Machines");
    *host = (Host){arena_printf("m%03u", sim->made++),
                   sim->scene.version,
                   .created = sim->scene.now,
                   .no_node = true,
                   .no_node_ref = true,
                   .pods_down = true,
                   .member = NO_MEMBER,
                   .remediation_for = arena_strdup(plan->remediation)};
    *fate_of(sim, host) = (Fate){first, .minor = sim->minor};
    if (!crashes(sim))
        sim->scene.note = NULL;
}

static void require_quorum_without(Simulation *sim, const Host *host) {
    Census count = census(sim, host);
    require(sim, count.voters > 0, "the last member goes");
    require(sim, count.running > count.voters / 2, "the quorum is lost");
}

static void make_move(Simulation *sim, const Plan *plan) {
    Scene *scene = &sim->scene;
    Host *host = plan->machine ? host_of(sim, plan->machine) : NULL;
    bool never_began = scene->uninitialized && !sim->has_joined;
    moves_seen[plan->move]++;
    if (plan->move == MOVE_CREATE_FIRST || plan->move == MOVE_CREATE_JOINING) {
        create_machine(sim, plan);
    } else if (plan->move == MOVE_FORWARD_LEADERSHIP) {
        const Host *successor = &scene->hosts[host_index(plan->successors.items[0])];
        require(sim, successor->member == VOTER && !successor->etcd_down && !successor->deleted,
                "the new leader is unfit");
        scene->leader = successor->name;
    } else if (plan->move == MOVE_REMOVE_MEMBER) {
        host = &scene->hosts[host_index(plan->member)];
        require_quorum_without(sim, host);
        require(sim, host->no_machine || host->deleted || host->member == UNSTARTED,
                "a Machine that stays loses its member");
        host->member = NO_MEMBER;
        fate_of(sim, host)->lost = true;
    } else if (host && plan->move == MOVE_RELEASE_HOOK) {
        require(sim, never_began || host->member == NO_MEMBER, "a server is let go while its member is listed");
        host->no_hook = fate_of(sim, host)->lost = true;
    } else if (host) {
        if (!never_began)
            require_quorum_without(sim, host);
        if (plan->move == MOVE_REMEDIATE)
            scene->note = arena_strdup(plan->remediation);
        if (plan->move == MOVE_DELETE || !crashes(sim))
            delete_machine(sim, host);
    }
}

/* Returns whether the control plane is settled and well. */
static bool run_pass(Simulation *sim) {
    Scene *scene = &sim->scene;
    scene->unreachable = sim->cut_off || !scene_has_quorum(scene);
    Arena *outer = arena_enter(NULL);
    arena_enter(outer);
    ARENA_SCOPE(scratch);
    const World *world = scene_world(scene);
    Plan plan = plan_make(world);
    ARENA_USE(outer);
    const char *line = arena_strdup(plan_describe(&plan));
    if (sim->history.count == 0 || !text_equal(line, sim->history.items[sim->history.count - 1]))
        VEC_PUSH(&sim->history, line);
    make_move(sim, &plan);
    if (!crashes(sim)) {
        scene->uninitialized = !world->initialized;
        if (plan.forget_remediation)
            scene->note = NULL;
    }
    Census count = census(sim, NULL);
    return plan.settled && !plan.unremediated && count.running == scene->replicas && count.voters == count.running;
}

static bool has_learner(const Scene *scene) {
    ARRAY_EACH(host, scene->hosts)
        if (host->name && (host->member == UNSTARTED || host->member == LEARNER))
            return true;
    return false;
}

/* One step of kubeadm, the kubelet or Cluster API's core. The Node may come before the member, or after it. */
static void boot(Simulation *sim, Host *host) {
    bool first = fate_of(sim, host)->first, served = scene_has_quorum(&sim->scene);
    if (host->no_node && served && chance(sim, 40)) {
        host->no_node = false;
        host->node_created = sim->scene.now;
    } else if (host->no_node_ref && !host->no_node && !host->deleted && chance(sim, 60)) {
        host->no_node_ref = false;
    } else if (host->member == NO_MEMBER && (first || (served && !has_learner(&sim->scene)))) {
        host->member = first ? VOTER : UNSTARTED;
    } else if (host->member == UNSTARTED && served) {
        host->member = LEARNER;
    } else if (host->member == LEARNER && served && !host->etcd_down) {
        host->member = VOTER;
    } else if (host->member == VOTER) {
        host->pods_down = false;
    }
}

static void run_hosts(Simulation *sim) {
    Scene *scene = &sim->scene;
    bool led = false;
    ARRAY_EACH(host, scene->hosts) {
        if (!host->name || chance(sim, 30))
            continue;
        host->draining = false;
        if (host->deleted && host->no_hook)
            *host = (Host){0};
        else if (!fate_of(sim, host)->lost)
            boot(sim, host);
    }
    ARRAY_EACH(host, scene->hosts) {
        if (host->no_machine && host->member == NO_MEMBER)
            *host = (Host){0};
        led |= host->name && text_equal(host->name, scene->leader) && host->member == VOTER && !host->etcd_down;
    }
    if (!led)
        scene->leader = NULL;
    scene->now += STEP_SECONDS;
}

/* Only if the others that last are a majority: beyond that, nothing could save etcd. */
static void destroy(Simulation *sim, Host *host) {
    Census others = census(sim, host);
    if (host->member == VOTER && others.lasting <= (others.voters + 1) / 2)
        return;
    host->etcd_down = host->kubelet_down = fate_of(sim, host)->lost = true;
    if (others.voters > 0 && chance(sim, 20)) /* and somebody forces its Machine away */
        host->no_machine = host->no_node = true;
}

static void trouble_host(Simulation *sim, Host *host) {
    switch (seeded_below(&sim->random, 9)) {
    case 0:
        host->etcd_down = true;
        break;
    case 1:
        host->kubelet_down = true;
        break;
    case 2:
        host->pods_down = true;
        break;
    case 3:
        host->alarm = "NOSPACE";
        break;
    case 4:
        host->no_node = true;
        break;
    case 5:
        host->marked = true;
        break;
    case 6:
        delete_machine(sim, host);
        break;
    default:
        destroy(sim, host);
    }
}

static void set_minor(Simulation *sim, int minor) {
    sim->minor = minor;
    sim->scene.version = version_for(minor);
}

static void edit(Simulation *sim) {
    static const int replicas[] = {1, 2, 3, 3, 3, 5};
    if (chance(sim, 40))
        sim->scene.replicas = replicas[seeded_below(&sim->random, COUNT(replicas))];
    else if (chance(sim, 70))
        set_minor(sim, sim->minor + (chance(sim, 70) ? 1 : -1));
    else
        sim->scene.spec = sim->scene.spec ? NULL : "rollout: {strategy: {rollingUpdate: {maxSurge: 0}}}";
}

/* What is not lost recovers, and a health check marks what is. */
static void heal(Simulation *sim, Host *host) {
    host->alarm = NULL;
    host->marked = fate_of(sim, host)->lost || (host->marked && chance(sim, 70));
    if (!fate_of(sim, host)->lost)
        host->etcd_down = host->kubelet_down = false;
}

static void make_trouble(Simulation *sim) {
    ARRAY_EACH(host, sim->scene.hosts) {
        if (host->name && !host->no_machine && chance(sim, 3))
            trouble_host(sim, host);
        else if (host->name && chance(sim, 20))
            heal(sim, host);
    }
    if (chance(sim, 4))
        edit(sim);
    sim->cut_off = chance(sim, 3);
}

/* Does what the condition Blocked would ask of an operator. */
static void operate(Simulation *sim) {
    Census count = census(sim, NULL);
    sim->scene.replicas |= 1;
    if (count.machines > 0 && sim->minor > count.lowest_minor + 1)
        set_minor(sim, count.lowest_minor + 1);
    /* No Machine is remediated while another is being deleted, so a broken one that holds that up is deleted by hand.
     */
    bool deleting = false;
    ARRAY_EACH(host, sim->scene.hosts)
        deleting |= host->deleted && !host->no_hook;
    bool stuck = deleting && text_after(sim->history.items[sim->history.count - 1], "wait ");
    ARRAY_EACH(host, sim->scene.hosts) {
        if (host->name)
            heal(sim, host);
        if (host->name && stuck && fate_of(sim, host)->lost)
            delete_machine(sim, host);
    }
}

static void simulate(unsigned seed) {
    ARENA_SCOPE(arena);
    Simulation sim = {.scene = {.replicas = 3, .uninitialized = true, .now = NOW},
                      .random = seed,
                      .seed = seed,
                      .lost_writes = seed % 2 ? 50 : 10};
    set_minor(&sim, FIRST_MINOR);
    for (int step = 0; step < TROUBLED_STEPS; step++) {
        make_trouble(&sim);
        run_hosts(&sim);
        run_pass(&sim);
    }
    sim.cut_off = false;
    bool settled = false;
    for (int step = 0; step < CALM_STEPS && !settled; step++) {
        operate(&sim);
        run_hosts(&sim);
        settled = run_pass(&sim);
    }
    require(&sim, settled, "it does not settle");
}

PLAIN_SUITE(property);

Test(property, no_move_costs_the_quorum_or_the_last_member_or_runs_init_twice) {
    int64_t seeds = SEEDS;
    text_to_int(text_or(getenv("WATCHBILL_TEST_SEEDS"), ""), &seeds);
    for (unsigned seed = 0; seed < seeds; seed++)
        simulate(seed);
    for (Move move = MOVE_CREATE_FIRST; move <= MOVE_RELEASE_HOOK; move++)
        cr_expect_geq(moves_seen[move], seeds / 2, "move %d was made only %u times", move, moves_seen[move]);
}
