/* The test's half of the harness. Each test is a process of its own, so its state is static.
 * A failed assertion jumps out of its scopes, so the teardown trusts neither the current arena nor the stack. */
#include "support/fixture.h"

#include "base/file.h"
#include "support/internal/fetch.h"
#include "support/internal/run.h"
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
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
static bool ending, apart;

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
    if (pthread_equal(pthread_self(), test_thread) && !ending && !apart)
        cr_assert_fail("%s", message);
    ARENA_SCOPE(scratch);
    run_fail_late(message);
    if (apart)
        _exit(1);
    abort();
}

const char *test_apart(const char *name, void (*body)(void *context), void *context) {
    const char *own_folder = test_path(name);
    fetch_disconnect();
    pid_t child = mkdir(own_folder, 0700) < 0 ? -1 : fork();
    if (child < 0)
        test_fail("cannot run a test in %s: %s", own_folder, strerror(errno));
    if (child == 0) {
        UNUSED static Ending *volatile inherited[COUNT(endings)]; /* the parent's to run, and no leak */
        for (size_t i = 0; i < COUNT(endings); i++) {
            inherited[i] = endings[i];
            endings[i] = NULL;
        }
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        alarm(10 * PATIENCE / SECOND);
        apart = true;
        folder = own_folder;
        body(context);
        test_teardown();
        _exit(0);
    }
    int status = 0;
    char *failure;
    waitpid(child, &status, 0);
    if (file_read(arena_printf("%s/teardown.failure", own_folder), 1 << 20, &failure, NULL, NULL) >= 0)
        return failure;
    return status == 0 ? NULL : arena_printf("its process ended with the wait status %#x\n", (unsigned)status);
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
