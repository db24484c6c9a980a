/* What a daemon's fault tests are written with. docs/faults.md is the guide.
 * The harness calls these functions on one thread, in a process of the run's own, so their state may be static. */
#pragma once

#include "faults/harness/world.h"
#include "support/harness.h"

/* An object with this label is somebody else's. It must never change. */
#define BYSTANDER "bystander"

/* How the daemon is started in one run. */
typedef struct Launch {
    Proxy *proxy;       /* given: it leads to the API server */
    const cJSON *saved; /* given: what `save` returned after the given steps; NULL while those are taken */
    Strings args, env;
    Proxy *other; /* may be set to one before another server, whose writes are then struck too */
} Launch;

/* Returns NULL, or what is wrong. `world` is the cluster just after the change. */
typedef const char *Invariant(const World *world, const Change *change);

/* A daemon and its surroundings. Only the first two are needed. */
typedef struct Subject {
    const char *daemon;
    const char *const *kinds; /* ARGS(...): what is recorded and compared */
    const char *program;      /* runs in the daemon's place */
    bool polls;               /* it always has a pass due within a second */

    void (*prepare)(void);        /* once: CRDs, namespaces and bystanders */
    void (*open)(Launch *launch); /* in each run: mocks, flags and environment */
    /* The stand-ins for kubelets and other controllers take a turn, and say whether they did anything. They get one
     * only while the daemon rests, so a daemon that should wait for them has every chance not to. */
    bool (*play)(const World *world);
    Invariant *invariant;

    /* The title of a write through `other`; NULL for a read. */
    const char *(*other_write)(const Exchange *request);

    /* The given steps are taken once, and each run starts from a copy of etcd. Mocks can add their state to that.
     * Where they cannot, each run repeats the steps. */
    cJSON *(*save)(void);
    bool repeats_given;

    /* For the end state. UIDs, versions and times are dealt with already. */
    const char *random;                          /* an extended regular expression for the random names of objects */
    cJSON *(*random_values)(const World *world); /* passwords and the like, each under a name for it */
    void (*scrub)(cJSON *object);                /* removes what else differs between any two runs */
    cJSON *(*outside)(void);                     /* what other servers hold */
} Subject;

/* A user's action, and how to see that the daemon has dealt with it. */
typedef struct Step {
    const char *name;
    void (*act)(void);
    bool (*done)(const World *world);
} Step;

enum { STEP_LIMIT = 4 };

typedef struct Scenario {
    const char *name;
    const Subject *subject;
    const Step *given[STEP_LIMIT]; /* these meet no fault */
    const Step *steps[STEP_LIMIT];
} Scenario;

/* Runs the scenario without faults, and then once for each case that the environment selects. */
void scenario_sweep(const Scenario *scenario);
/* Runs it without faults, and then the one case that matches a shell pattern. Returns why that failed, or NULL.
 * An end state that differs is given `patience` to mend. */
const char *scenario_try(const Scenario *scenario, const char *pattern, uint64_t patience);

/* SCENARIO(tappd, change, .given = {&create}, .steps = {&new_image}) in a CLUSTER_SUITE(tappd) with `tappd_subject`. */
#define SCENARIO(daemon, title, ...)                                                            \
    Test(daemon, title) {                                                                       \
        scenario_sweep(&(Scenario){.name = #title, .subject = &daemon##_subject, __VA_ARGS__}); \
    }
