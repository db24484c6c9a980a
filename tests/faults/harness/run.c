/* A run takes turns: the daemon works until it rests, then the stand-ins move, and so on until the step is done.
 * A rest that is misjudged only gives a stand-in an early turn. What decides is the step's own test, on a journal that
 * has caught up, and at the end the clean run's state. */
#include "faults/harness/run.h"

#include "faults/harness/collector.h"
#include "faults/harness/state.h"
#include "faults/harness/strike.h"
#include <criterion/event.h>
#include <criterion/stats.h>

/* The daemon is asked whether it rests after this long without a request or a change, and then ever more rarely. */
#define FIRST_LOOK (25 * MSEC)
#define SLOWEST_LOOK (250 * MSEC)
#define STATE_DIFFERS "the end state differs:\n"

typedef struct Run {
    const Trial *trial;
    const Subject *subject;
    Arena *arena; /* lasts as long as the run */
    Replicas replicas;
    Journal *journal;
    Strike *strike;  /* NULL during the given steps */
    int64_t began;   /* the revision after those */
    const char *why; /* the step is not over yet */
} Run;

static size_t activity(const Run *run) {
    return journal_count(run->journal) + replicas_requests(&run->replicas);
}

static bool tend(Run *run, bool (*turn)(Strike *strike)) {
    ARENA_USE(run->arena);
    return run->strike && turn(run->strike);
}

static bool not_yet(Run *run, const char *why) {
    ARENA_USE(run->arena);
    run->why = text_equal(run->why, why) ? run->why : arena_strdup(why);
    return false;
}

static bool others_move(Run *run) {
    const World *world = journal_world(run->journal);
    bool moved = collect_garbage(world, run->subject->kinds);
    moved |= run->subject->play && run->subject->play(world);
    return moved || tend(run, strike_at_rest);
}

static bool is_over(Run *run, const Step *step, bool last, DaemonWork work) {
    if (step->done && !step->done(journal_world(run->journal)))
        return not_yet(run, "the daemon did not finish it");
    if (work.pending && !run->subject->polls)
        return !text_after(run->why, STATE_DIFFERS) && not_yet(run, "the daemon does not come to rest");
    if (last && tend(run, strike_at_end))
        return false;
    if (last && run->trial->clean) {
        const char *difference = state_difference(run->trial->clean, state_describe(run->subject, run->journal));
        if (difference)
            return not_yet(run, arena_printf(STATE_DIFFERS "%s", difference));
    }
    size_t before = journal_count(run->journal);
    journal_catch_up(run->journal);
    return journal_count(run->journal) == before;
}

/* Returns once nothing has happened for `quiet`, or the strike has acted. */
static bool stays_quiet(Run *run, uint64_t quiet) {
    size_t before = activity(run);
    uint64_t end = clock_now() + quiet;
    for (uint64_t now; (now = clock_now()) < end;) {
        journal_follow(run->journal, end - now + MSEC);
        if (tend(run, strike_tend) || activity(run) != before)
            return false;
    }
    return true;
}

static void take_step(Run *run, const Step *step, bool last) {
    trace("STEP %s", step->name);
    if (run->strike)
        strike_before_step(run->strike, step);
    if (step->act) {
        step->act();
        journal_catch_up(run->journal); /* or the step could look done by the state before it */
    }
    not_yet(run, "the daemon does not lead, or never rests");
    uint64_t quiet = FIRST_LOOK, changed_at = clock_now(), began = changed_at;
    for (size_t changes = 0;;) {
        ARENA_SCOPE(scratch);
        bool still = stays_quiet(run, quiet);
        if (journal_count(run->journal) != changes) {
            changes = journal_count(run->journal);
            changed_at = clock_now();
        }
        uint64_t patience = text_after(run->why, STATE_DIFFERS) ? run->trial->patience : PATIENCE;
        if (clock_now() > MIN(changed_at + patience, began + 4 * PATIENCE))
            break;
        quiet = still ? MIN(quiet * 3 / 2, SLOWEST_LOOK) : FIRST_LOOK;
        DaemonWork work = still ? replicas_work(&run->replicas) : (DaemonWork){0};
        if (!work.leading || work.busy)
            continue;
        if (others_move(run)) {
            quiet = FIRST_LOOK;
        } else if (is_over(run, step, last, work)) {
            run->why = NULL;
            break;
        } else if (run->strike && quiet == SLOWEST_LOOK) {
            state_check_history(run->subject, run->journal, run->began); /* no need to wait for a run that is lost */
        }
    }
    if (run->strike)
        state_check_history(run->subject, run->journal, run->began);
    if (run->why)
        test_fail("step %s: %s", step->name, run->why);
}

/* The stand-ins that other suites share use cr_assert, and Criterion's runner does not know a run's process. So the
 * linker's --wrap sends their failures here. */
static bool is_run;
__typeof__(criterion_send_assert) __real_criterion_send_assert, __wrap_criterion_send_assert;

void __wrap_criterion_send_assert(struct criterion_assert_stats *stats) {
    if (!is_run)
        __real_criterion_send_assert(stats);
    else if (!stats->passed)
        test_fail("%s:%u: %s", stats->file, stats->line, stats->message);
}

static Run *open_run(const Trial *trial) {
    is_run = true;
    Run *run = arena_alloc(sizeof *run);
    const Subject *subject = trial->scenario->subject;
    *run = (Run){trial, subject, arena_enter(NULL), .replicas = {subject, trial->token}};
    arena_enter(run->arena);
    Launch *launch = &run->replicas.launch;
    *launch = (Launch){proxy_start(), trial->saved};
    VEC_PUSH(&launch->args, "-v=1");
    strike_add_flags(trial->item, &launch->args);
    if (subject->open)
        subject->open(launch);
    replicas_start(&run->replicas);
    run->journal = journal_open(subject->kinds);
    take_step(run, &(Step){"start"}, false);
    return run;
}

static size_t count_steps(const Step *const *steps) {
    size_t count = 0;
    while (count < STEP_LIMIT && steps[count])
        count++;
    return count;
}

static void take_given_steps(Run *run) {
    const Step *const *given = run->trial->scenario->given;
    for (size_t i = 0; i < count_steps(given); i++)
        take_step(run, given[i], false);
}

void run_given(void *trial) {
    Run *run = open_run(trial);
    take_given_steps(run);
    const cJSON *saved = run->subject->save ? run->subject->save() : NULL;
    test_file(RUN_RESULT, "%s", json_print(json_make("{'saved': %p}", (const void *)saved)));
}

/* Those of `resources` that the daemon watched at that time. */
static Strings watched_at(const Run *run, const Strings *resources, uint64_t time) {
    Exchanges watches = proxy_requests(run->replicas.launch.proxy, "WATCH", NULL);
    Strings watched = {0};
    VEC_EACH(watch, &watches)
        if (watch->time < time && strings_contain(resources, basename(watch->path)))
            strings_add_once(&watched, basename(watch->path));
    return watched;
}

/* A watch that carries no event cannot be late with one, so it gets no fault. */
static cJSON *list_points(const Run *run, const uint64_t *step_times) {
    const Step *const *steps = run->trial->scenario->steps;
    Strings changed = journal_changed_since(run->journal, run->began);
    cJSON *points = cJSON_CreateArray();
    for (size_t i = 0; i < count_steps(steps); i++) {
        Strings watched = watched_at(run, &changed, step_times[i]);
        points_add_step(points, steps[i]->name, &watched);
    }
    Exchanges writes = proxy_requests(run->replicas.launch.proxy, "WRITE", NULL);
    VEC_EACH(write, &writes) {
        const char *title = write->time > step_times[0] ? write_title(run->subject, write) : NULL;
        Strings watched = watched_at(run, &changed, write->time);
        if (title)
            points_add_write(points, title, &watched);
    }
    Proxy *other = run->replicas.launch.other;
    writes = other ? proxy_requests(other, "WRITE", NULL) : (Exchanges){0};
    VEC_EACH(write, &writes) {
        const char *title = write->time > step_times[0] ? run->subject->other_write(write) : NULL;
        if (title)
            points_add_other_write(points, title);
    }
    return points;
}

void run_steps(void *trial) {
    Run *run = open_run(trial);
    if (run->subject->repeats_given)
        take_given_steps(run);
    run->began = journal_revision(run->journal);
    run->strike = strike_arm(run->trial->item, &run->replicas, run->journal);

    const Step *const *steps = run->trial->scenario->steps;
    uint64_t step_times[STEP_LIMIT] = {0};
    for (size_t i = 0, count = count_steps(steps); i < count; i++) {
        step_times[i] = clock_now();
        take_step(run, steps[i], i + 1 == count);
    }
    replicas_check_fence(&run->replicas);

    cJSON *result = json_make("{'hit': %c}", (int)strike_has_hit(run->strike));
    if (!run->trial->clean) {
        json_set(result, "state", state_describe(run->subject, run->journal));
        json_set(result, "points", list_points(run, step_times));
    }
    test_file(RUN_RESULT, "%s", json_print(result));
}
