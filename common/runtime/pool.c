#include "runtime/pool.h"

#include "base/arena.h"
#include "base/clock.h"
#include "base/log.h"
#include "net/caller.h"
#include <stdio.h>

#define IDLE_LIFE (5 * SECOND)

struct Pool {
    pthread_mutex_t lock;
    pthread_cond_t work, ended;
    Queue *queue;
    char name[16];
    PoolFn *run;
    void *context;
    unsigned workers;
    unsigned threads;
    unsigned idle;    /* of those, how many hold no key */
    unsigned waiting; /* and how many wait on another server */
    bool stopping;
    bool calmed;
    bool has_unjoined; /* each thread that ends joins the one that ended before it */
    pthread_t unjoined;
};

static void *work(void *context);

/* Sees to it that some thread is looking at the queue, if the limits allow. */
static void attend(Pool *pool) {
    if (pool->stopping || queue_next(pool->queue) == NEVER)
        return;
    if (pool->idle > 0) {
        pthread_cond_signal(&pool->work);
        return;
    }
    if (pool->threads - pool->waiting >= pool->workers || pool->threads >= POOL_THREAD_LIMIT)
        return;
    pthread_t thread;
    int r = pthread_create(&thread, NULL, work, pool);
    if (r != 0) {
        log_warn("start a worker of %s: %s; raise the limit on processes or memory", pool->name, strerror(r));
        return;
    }
    pool->threads++;
    pool->idle++;
}

static void on_wait(void *context, bool waiting) {
    Pool *pool = context;
    LOCK(&pool->lock);
    if (waiting) {
        pool->waiting++;
        attend(pool);
    } else {
        pool->waiting--;
    }
}

/* With the lock held. NULL means that this thread should end. */
static const Job *await_job(Pool *pool) {
    uint64_t retire_at = clock_now() + IDLE_LIFE;
    while (!pool->stopping) {
        uint64_t now = clock_now();
        bool has_room = pool->threads - pool->idle - pool->waiting < pool->workers;
        const Job *job = has_room ? queue_take(pool->queue, now) : NULL;
        if (job)
            return job;
        uint64_t next = has_room ? queue_next(pool->queue) : NEVER;
        if (now >= retire_at && (pool->idle > 1 || next == NEVER))
            break;
        clock_wait(&pool->work, &pool->lock, now < retire_at ? MIN(next, retire_at) : next);
    }
    return NULL;
}

static void join_ended(Pool *pool) {
    if (pool->has_unjoined)
        pthread_join(pool->unjoined, NULL);
    pool->has_unjoined = false;
}

static void *work(void *context) {
    Pool *pool = context;
    pthread_setname_np(pthread_self(), pool->name);
    *caller_current() = (Caller){.waits = on_wait, .context = pool};
    LOCK(&pool->lock);
    for (const Job *job; (job = await_job(pool));) {
        pool->idle--;
        attend(pool);
        pthread_mutex_unlock(&pool->lock);
        JobResult result = pool->run(pool->context, job);
        pthread_mutex_lock(&pool->lock);
        queue_done(pool->queue, job, result);
        pool->idle++;
    }
    pool->idle--;
    pool->threads--;
    join_ended(pool);
    pool->unjoined = pthread_self();
    pool->has_unjoined = true;
    pool->calmed = pool->threads <= 1;
    attend(pool);
    pthread_cond_signal(&pool->ended);
    return NULL;
}

Pool *pool_new(const char *name, unsigned workers, PoolFn *run, void *context) {
    Pool *pool = heap_alloc(sizeof *pool);
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->work, NULL);
    pthread_cond_init(&pool->ended, NULL);
    snprintf(pool->name, sizeof pool->name, "%s", name);
    pool->queue = queue_new();
    pool->workers = workers;
    pool->run = run;
    pool->context = context;
    return pool;
}

bool pool_stop(Pool *pool, uint64_t deadline) {
    LOCK(&pool->lock);
    pool->stopping = true;
    pthread_cond_broadcast(&pool->work);
    while (pool->threads > 0 && clock_wait(&pool->ended, &pool->lock, deadline))
        continue;
    join_ended(pool);
    return pool->threads == 0;
}

void pool_free(Pool *pool) {
    queue_free(pool->queue);
    free(pool);
}

bool pool_add(Pool *pool, const char *key, unsigned shard, uint64_t due) {
    LOCK(&pool->lock);
    bool sooner = queue_add(pool->queue, key, shard, due);
    if (sooner)
        attend(pool);
    return sooner;
}

void pool_drop(Pool *pool, ShardSet shards) {
    LOCK(&pool->lock);
    queue_drop(pool->queue, shards);
}

bool pool_has_calmed(Pool *pool) {
    LOCK(&pool->lock);
    bool calmed = pool->calmed;
    pool->calmed = false;
    return calmed;
}

QueueStats pool_stats(Pool *pool) {
    LOCK(&pool->lock);
    return queue_stats(pool->queue, clock_now());
}
