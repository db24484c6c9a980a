#include "runtime/pool.h"

#include "net/caller.h"
#include "support/fixture.h"
#include <semaphore.h>
#include <stdatomic.h>

PLAIN_SUITE(pool);

static atomic_int running, most_running, hanging, done;
static sem_t release;

/* Keys that start with "hang" wait on another server. */
static JobResult run(UNUSED void *context, const Job *job) {
    if (job->key[0] == 'h') {
        CALLER_WAITS();
        hanging++;
        sem_wait(&release);
    } else {
        int now = ++running;
        for (int most = most_running; now > most && !atomic_compare_exchange_weak(&most_running, &most, now);)
            continue;
        sched_yield();
        running--;
    }
    done++;
    return (JobResult){.again = NEVER};
}

static void stop(Pool *pool) {
    cr_assert(pool_stop(pool, clock_now() + PATIENCE));
    pool_free(pool);
}

Test(pool, every_key_of_a_flood_runs_within_the_limit_on_workers) {
    Pool *pool = pool_new("test", 3, run, NULL);
    for (int i = 0; i < 2000; i++)
        pool_add(pool, arena_printf("%d", i), 0, 0);
    EVENTUALLY(done == 2000, "%d keys ran", done);
    cr_assert_leq(most_running, 3);
    stop(pool);
}

Test(pool, workers_that_wait_on_other_servers_starve_nobody) {
    sem_init(&release, 0, 0);
    Pool *pool = pool_new("test", 1, run, NULL);
    for (int i = 0; i < 20; i++)
        pool_add(pool, arena_printf("hang-%d", i), 0, 0);
    EVENTUALLY(hanging == 20, "%d keys hang", hanging);
    pool_add(pool, "quick", 0, 0);
    EVENTUALLY(done == 1, "the quick key did not run");
    for (int i = 0; i < 20; i++)
        sem_post(&release);
    stop(pool);
}

Test(pool, tells_once_that_its_workers_have_ended) {
    Pool *pool = pool_new("test", 2, run, NULL);
    cr_assert_not(pool_has_calmed(pool));
    pool_add(pool, "key", 0, 0);
    EVENTUALLY(pool_has_calmed(pool), "the idle worker did not end");
    cr_assert_eq(done, 1);
    cr_assert_not(pool_has_calmed(pool));
    stop(pool);
}

Test(pool, stopping_wakes_a_worker_that_waits_for_a_distant_key) {
    Pool *pool = pool_new("test", 2, run, NULL);
    pool_add(pool, "later", 0, clock_now() + HOUR);
    pool_add(pool, "soon", 0, clock_now() + MSEC);
    EVENTUALLY(done == 1, "the near key did not run");
    stop(pool);
    cr_assert_eq(done, 1);
}
