#include "net/loop.h"

#include "base/arena.h"
#include "base/clock.h"
#include "base/log.h"
#include <semaphore.h>
#include <sys/eventfd.h>
#include <utlist.h>

typedef struct Letter {
    LoopFn *fn;
    void *context;
    struct Letter *prev, *next;
} Letter;

struct Loop {
    sd_event *event;
    sd_event_source *bell_source;
    int bell;
    pthread_t thread;
    pthread_mutex_t lock;
    Letter *letters;
};

struct Timer {
    sd_event_source *source;
    LoopFn *fn;
    void *context;
};

static _Thread_local const Loop *current_loop;

static void run_with_arena(LoopFn *fn, void *context) {
    ARENA_SCOPE(scratch);
    fn(context);
}

static Letter *take_letters(Loop *loop) {
    LOCK(&loop->lock);
    Letter *letters = loop->letters;
    loop->letters = NULL;
    return letters;
}

static int on_bell(UNUSED sd_event_source *source, int fd, UNUSED uint32_t events, void *context) {
    eventfd_t rings;
    eventfd_read(fd, &rings);
    for (Letter *letter = take_letters(context), *next; letter; letter = next) {
        next = letter->next;
        run_with_arena(letter->fn, letter->context);
        free(letter);
    }
    return 0;
}

static void *run_loop(void *context) {
    Loop *loop = context;
    current_loop = loop;
    int r = sd_event_loop(loop->event);
    if (r < 0) {
        log_error("the event loop failed: %s", strerror(-r));
        _exit(1);
    }
    on_bell(NULL, loop->bell, 0, loop);
    return NULL;
}

static void destroy(Loop *loop) {
    sd_event_source_unref(loop->bell_source);
    sd_event_unref(loop->event);
    fd_release(&loop->bell);
    free(loop);
}

int loop_new(const char *thread_name, Loop **out, Error *err) {
    Loop *loop = heap_alloc(sizeof *loop);
    pthread_mutex_init(&loop->lock, NULL);
    loop->bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    int r = loop->bell < 0 ? -errno : sd_event_new(&loop->event);
    if (r >= 0)
        r = sd_event_add_io(loop->event, &loop->bell_source, loop->bell, EPOLLIN, on_bell, loop);
    if (r >= 0)
        r = -pthread_create(&loop->thread, NULL, run_loop, loop);
    if (r < 0) {
        destroy(loop);
        return error_set(err, r, "start the %s thread: %m", thread_name);
    }
    pthread_setname_np(loop->thread, thread_name);
    *out = loop;
    return 0;
}

static void leave(void *context) {
    Loop *loop = context;
    sd_event_exit(loop->event, 0);
}

void loop_free(Loop *loop) {
    if (!loop)
        return;
    loop_post(loop, leave, loop);
    pthread_join(loop->thread, NULL);
    destroy(loop);
}

void loop_post(Loop *loop, LoopFn *fn, void *context) {
    Letter *letter = heap_alloc(sizeof *letter);
    letter->fn = fn;
    letter->context = context;
    LOCK(&loop->lock);
    if (!loop->letters)
        eventfd_write(loop->bell, 1);
    DL_APPEND(loop->letters, letter);
}

typedef struct Errand {
    LoopFn *fn;
    void *context;
    sem_t done;
} Errand;

static void run_errand(void *context) {
    Errand *errand = context;
    errand->fn(errand->context);
    sem_post(&errand->done);
}

void loop_call(Loop *loop, LoopFn *fn, void *context) {
    if (loop_is_current(loop)) {
        fn(context);
        return;
    }
    Errand errand = {.fn = fn, .context = context};
    sem_init(&errand.done, 0, 0);
    loop_post(loop, run_errand, &errand);
    while (sem_wait(&errand.done) < 0)
        continue;
    sem_destroy(&errand.done);
}

bool loop_is_current(const Loop *loop) {
    return current_loop == loop;
}

sd_event *loop_event(Loop *loop) {
    return loop->event;
}

static int on_timer(UNUSED sd_event_source *source, UNUSED uint64_t now, void *context) {
    const Timer *timer = context;
    run_with_arena(timer->fn, timer->context);
    return 0;
}

Timer *loop_timer_new(Loop *loop, LoopFn *fn, void *context) {
    Timer *timer = heap_alloc(sizeof *timer);
    timer->fn = fn;
    timer->context = context;
    /* An accuracy of 0 would mean 250 ms. */
    int r = sd_event_add_time(loop->event, &timer->source, CLOCK_BOOTTIME, NEVER, 1, on_timer, timer);
    if (r < 0) {
        log_error("make a timer: %s", strerror(-r));
        _exit(1);
    }
    return timer;
}

void loop_timer_set(Timer *timer, uint64_t deadline) {
    sd_event_source_set_time(timer->source, deadline);
    sd_event_source_set_enabled(timer->source, deadline == NEVER ? SD_EVENT_OFF : SD_EVENT_ONESHOT);
}

void loop_timer_free(Timer *timer) {
    if (!timer)
        return;
    sd_event_source_disable_unref(timer->source);
    free(timer);
}
