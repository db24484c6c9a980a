/* The test's half of the harness. Each test is a process of its own, so its state is static.
 * A failed assertion jumps out of its scopes, so the teardown trusts neither the current arena nor the stack. */
#include "support/fixture.h"

#include "base/file.h"
#include "support/internal/run.h"
#include <signal.h>
#include <stdio.h>
#include <utlist.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

typedef struct Ending {
    void (*run)(void *context);
    void *context;
    struct Ending *next;
} Ending;

static Arena arena;
static pthread_t test_thread;
static const char *folder;
static Ending *endings[END_MEMORY + 1];
static bool ending;

void test_setup(void) {
    signal(SIGPIPE, SIG_IGN);
    test_thread = pthread_self();
    arena_enter(&arena);
    folder = run_make_test_folder();
}

void test_teardown(void) {
    ending = true;
    arena_enter(&arena);
    ARRAY_EACH(stage, endings) {
        while (*stage) {
            Ending *first = *stage;
            *stage = first->next;
            first->run(first->context);
            free(first);
        }
    }
#ifdef __SANITIZE_ADDRESS__
    if (__lsan_do_recoverable_leak_check())
        run_fail_late("the test's own process leaked memory");
#endif
    arena_enter(NULL);
    arena_release(&arena);
}

void test_at_end(EndStage stage, void (*run)(void *context), void *context) {
    Ending *added = heap_alloc(sizeof *added);
    *added = (Ending){run, context};
    LL_PREPEND(endings[stage], added);
}

const char *test_path(const char *name) {
    return arena_printf("%s/%s", folder, name);
}

const char *test_file(const char *name, const char *format, ...) {
    const char *path = test_path(name), *text = FORMATTED(format);
    Error err;
    if (file_write(path, text, strlen(text), 0700, &err) < 0)
        test_fail("%s", err.text);
    return path;
}

void test_fail(const char *format, ...) {
    static char message[16384];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (pthread_equal(pthread_self(), test_thread) && !ending)
        cr_assert_fail("%s", message);
    ARENA_SCOPE(scratch);
    run_fail_late(message);
    abort();
}

Waiting waiting_begin(uint64_t limit) {
    return (Waiting){.deadline = clock_now() + limit, .pause = 2 * MSEC};
}

bool waiting_pause(Waiting *waiting) {
    if (clock_now() >= waiting->deadline)
        return false;
    usleep((useconds_t)waiting->pause);
    waiting->pause = MIN(waiting->pause * 5 / 4, 100 * MSEC);
    return true;
}
