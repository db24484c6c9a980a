/* All six daemons under watchbilld, for $WATCHBILL_SOAK_DURATION, with kills and restarts of the API server.
 * Each fault strikes just after a round's changes are made, and the round must still converge.
 * A kill resets what is being measured, so kills keep to the start and the end, and leave a long life between. */
#include "churn.h"
#include "wear.h"

#include "base/text.h"
#include <stdio.h>

#define ROUND_PACE (4 * SECOND)
enum { KILLS_UNTIL_PERCENT = 15, KILLS_FROM_PERCENT = 90, RESTARTS = 5, ROLLOUTS = 8 };

static const char *const daemons[] = {"registryd", "tappd", "upgraded", "cloudsyncd", "kcpd", "onecloudd"};

typedef struct Soak {
    Process *supervisor;
    uint64_t start, duration, slowest_round;
    int rounds, kills, restarts, rollouts;
    Wear wear[COUNT(daemons) + 1]; /* the supervisor's is the last */
} Soak;

static pid_t pid_of(const Soak *soak, const char *daemon) {
    ARENA_SCOPE(scratch);
    const char *announcement = arena_printf("started %s (pid ", daemon), *last = NULL;
    for (const char *at = process_log(soak->supervisor); (at = strstr(at, announcement)); at++)
        last = at;
    pid_t pid = last ? (pid_t)strtol(last + strlen(announcement), NULL, 10) : 0;
    if (pid <= 0)
        test_fail("%s was never started", daemon);
    return pid;
}

static uint64_t percent_done(const Soak *soak) {
    return 100 * (clock_now() - soak->start) / soak->duration;
}

/* Whether the next of `total` evenly spread events is due. */
static bool is_due(const Soak *soak, int done, int total) {
    return done < total && percent_done(soak) * (unsigned)(total + 1) >= 100U * (unsigned)(done + 1);
}

static void strike(Soak *soak) {
    uint64_t percent = percent_done(soak);
    if (percent < KILLS_UNTIL_PERCENT || percent >= KILLS_FROM_PERCENT)
        cr_assert_eq(kill(pid_of(soak, daemons[(size_t)soak->kills++ % COUNT(daemons)]), SIGKILL), 0);
    if (is_due(soak, soak->restarts, RESTARTS)) {
        cluster_stop_apiserver();
        cluster_start_apiserver();
        soak->restarts++;
    }
}

static bool has_recovered(const Soak *soak) {
    ARENA_SCOPE(scratch);
    double restarts = daemon_metric(soak->supervisor, "watchbill_child_restarts_total");
    cr_assert_leq(restarts, soak->kills, "a daemon ended that was not killed");
    return restarts == soak->kills && daemon_get(soak->supervisor, "/readyz", NULL) == 200;
}

static void converge(const Soak *soak, int round) {
    const char *behind;
    uint64_t deadline = clock_now() + 5 * PATIENCE;
    while ((behind = churn_step(round)) || !has_recovered(soak)) {
        cr_assert_lt(clock_now(), deadline, "round %d does not converge: %s is behind", round,
                     text_or(behind, "watchbilld"));
        usleep(300 * MSEC);
    }
}

/* Round 1 installs everything, before the clock starts. */
static void run_round(Soak *soak) {
    ARENA_SCOPE(scratch);
    int round = ++soak->rounds;
    bool roll = round > 1 && is_due(soak, soak->rollouts, ROLLOUTS);
    soak->rollouts += roll;
    churn_begin(round, roll);
    if (round > 1)
        strike(soak);
    uint64_t struck = clock_now();
    converge(soak, round);
    if (round > 1)
        soak->slowest_round = MAX(soak->slowest_round, clock_now() - struck);
    churn_end(round);
}

static void read_wear(Soak *soak) {
    for (size_t i = 0; i < COUNT(soak->wear); i++) {
        bool is_daemon = i < COUNT(daemons);
        soak->wear[i].program = is_daemon ? daemons[i] : "watchbilld";
        wear_read(&soak->wear[i], is_daemon ? pid_of(soak, daemons[i]) : process_pid(soak->supervisor));
    }
}

CLUSTER_SUITE(soak);

Test(soak, every_round_converges_and_no_program_grows) {
    Soak soak = {0};
    Error err;
    if (duration_parse(text_or(getenv("WATCHBILL_SOAK_DURATION"), "20m"), &soak.duration, &err) < 0)
        test_fail("the soak's duration: %s", err.text);
    cr_assert_gt(soak.duration, 0, "the soak's duration must be above 0");
    soak.supervisor = daemon_start("watchbilld", .admin = true, .args = ARGS("--config", churn_setup()));
    run_round(&soak);
    for (soak.start = clock_now(); percent_done(&soak) < 100;) {
        uint64_t next = clock_now() + ROUND_PACE;
        run_round(&soak);
        EVENTUALLY(clock_now() >= next, "the clock stands still");
        read_wear(&soak);
    }

    printf("soak: %d rounds, %d kills, %d restarts of the API server, %d rollouts; the slowest round took %s\n",
           soak.rounds, soak.kills, soak.restarts, soak.rollouts,
           duration_format(soak.slowest_round / SECOND * SECOND));
    ARRAY_EACH(wear, soak.wear) {
        const char *figures;
        bool flat = wear_is_flat(wear, &figures);
        printf("soak: %s\n", figures);
        cr_expect(flat, "not flat: %s", figures);
    }
    fflush(stdout);
}

PLAIN_SUITE(judge);

Test(judge, a_leak_is_found_although_a_restart_follows_it) {
    for (int leaking = 0; leaking <= WEAR_MEASURES; leaking++) {
        Wear wear = {"example"};
        for (long i = 0; i < 40; i++) {
            Reading reading = {i < 30 ? 1 : 2, {2000, 10, 10}};
            if (leaking < WEAR_MEASURES && i < 30)
                reading.values[leaking] += leaking == WEAR_MEMORY ? 100 * i : i;
            VEC_PUSH(&wear.readings, reading);
        }
        const char *figures;
        bool flat = wear_is_flat(&wear, &figures);
        cr_expect_eq(flat, leaking == WEAR_MEASURES, "%s", figures);
    }
}
