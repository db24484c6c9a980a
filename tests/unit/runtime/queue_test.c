#include "runtime/queue.h"

#include "support/fixture.h"
#include "support/seeded.h"

static Queue *queue;

static void setup(void) {
    test_setup();
    queue = queue_new();
}

static void teardown(void) {
    queue_free(queue);
    test_teardown();
}

TestSuite(queue, .init = setup, .fini = teardown);

static const JobResult finished = {.again = NEVER};

Test(queue, a_burst_of_adds_costs_one_pass) {
    cr_assert(queue_add(queue, "a", 0, 10));
    cr_assert_not(queue_add(queue, "a", 0, 11));
    queue_done(queue, queue_take(queue, 20), finished);
    cr_assert_null(queue_take(queue, 1000));
}

Test(queue, a_key_added_while_it_runs_is_not_handed_out_and_runs_once_more) {
    queue_add(queue, "a", 0, 1);
    const Job *job = queue_take(queue, 1);
    queue_add(queue, "a", 0, 2);
    queue_add(queue, "a", 0, 3);
    cr_assert_null(queue_take(queue, 5));
    queue_done(queue, job, finished);
    job = queue_take(queue, 5);
    cr_assert_str_eq(job->key, "a");
    queue_done(queue, job, finished);
    cr_assert_eq(queue_next(queue), NEVER);
}

Test(queue, a_plain_add_ends_a_back_off_and_keeps_the_count_of_failures) {
    queue_add(queue, "a", 0, 1);
    queue_done(queue, queue_take(queue, 1), (JobResult){.failures = 3, .again = 1000});
    cr_assert_null(queue_take(queue, 999));
    queue_add(queue, "a", 0, 5);
    cr_assert_eq(queue_take(queue, 5)->failures, 3);
}

Test(queue, spacing_holds_back_an_add_but_causes_no_pass) {
    queue_add(queue, "a", 0, 1);
    queue_add(queue, "b", 0, 1);
    queue_done(queue, queue_take(queue, 1), (JobResult){.again = NEVER, .not_before = 100});
    queue_done(queue, queue_take(queue, 1), (JobResult){.again = NEVER, .not_before = 100});
    queue_add(queue, "b", 0, 2);
    cr_assert_null(queue_take(queue, 99));
    cr_assert_str_eq(queue_take(queue, 100)->key, "b");
    cr_assert_null(queue_take(queue, 1000));
}

Test(queue, dropping_a_shard_forgets_its_keys_and_their_retries) {
    queue_add(queue, "running", 1, 1);
    const Job *job = queue_take(queue, 1);
    queue_add(queue, "waiting", 1, 2);
    queue_add(queue, "other", 0, 3);
    queue_drop(queue, shard_bit(1));
    queue_done(queue, job, (JobResult){.failures = 1, .again = 2});
    cr_assert_str_eq(queue_take(queue, 10)->key, "other");
    cr_assert_null(queue_take(queue, 10));
}

enum { KEYS = 40 };

typedef struct Model {
    uint64_t due[KEYS];
    const Job *held[KEYS];
} Model;

static void take_as_the_model_says(Model *model, uint64_t now, uint64_t seed) {
    uint64_t earliest = NEVER;
    for (unsigned key = 0; key < KEYS; key++)
        if (!model->held[key])
            earliest = MIN(earliest, model->due[key]);
    const Job *job = queue_take(queue, now);
    if ((job != NULL) != (earliest <= now))
        cr_assert_fail("seed %lu: a due key was lost, or an early one ran", seed);
    if (!job)
        return;
    long key = strtol(job->key, NULL, 10);
    if (model->held[key] || model->due[key] != earliest)
        cr_assert_fail("seed %lu: key %ld ran twice at once, or out of turn", seed, key);
    model->held[key] = job;
    model->due[key] = NEVER;
}

Test(queue, agrees_with_a_plain_model_under_random_use) {
    for (uint64_t seed = 1; seed <= 30; seed++) {
        ARENA_SCOPE(scratch);
        queue_free(queue);
        queue = queue_new();
        Model model = {0};
        memset(model.due, 0xff, sizeof model.due);
        uint64_t state = seed;
        for (uint64_t now = 1; now < 3000; now++) {
            unsigned key = seeded_below(&state, KEYS), step = seeded_below(&state, 3);
            uint64_t later = now + seeded_below(&state, 60);
            if (step == 0) {
                queue_add(queue, arena_printf("%u", key), 0, later);
                model.due[key] = MIN(model.due[key], later);
            } else if (step == 1) {
                take_as_the_model_says(&model, now, seed);
            } else if (model.held[key]) {
                uint64_t again = seeded_below(&state, 2) ? later : NEVER;
                queue_done(queue, model.held[key], (JobResult){.again = again});
                model.held[key] = NULL;
                model.due[key] = MIN(model.due[key], again);
            }
        }
    }
}
