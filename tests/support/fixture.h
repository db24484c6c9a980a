/* The frame around one test: an arena and a folder that last as long as it does, clean-up, and waiting.
 * Every call in support/ asserts its own success and returns memory of the current arena, and whatever it starts ends
 * with the test. When a test fails, the logs of its processes are printed. */
#pragma once

#include "base/arena.h"
#include "base/clock.h"
#include <criterion/criterion.h>

/* A suite that needs no cluster. A fixture of your own calls these two. */
#define PLAIN_SUITE(name) TestSuite(name, .init = test_setup, .fini = test_teardown)
void test_setup(void);
void test_teardown(void);

/* The path of `name` in the test's own folder. */
const char *test_path(const char *name);
/* Writes or replaces a file there, with mode 0700, and returns its path. */
const char *test_file(const char *name, const char *format, ...) PRINTF(2, 3);

/* Ends the test as failed. Any thread may call it. */
void test_fail(const char *format, ...) PRINTF(1, 2) __attribute__((noreturn));

/* Runs `body` in a child process, as a test of its own whose folder is test_path(name). Returns NULL, or why it
 * failed. The caller must have started no thread, and the body must not use cr_assert. */
const char *test_apart(const char *name, void (*body)(void *context), void *context);

/* Clean-up runs stage by stage, and within a stage the latest first. */
typedef enum EndStage { END_FAULTS, END_PROCESSES, END_SERVERS, END_MEMORY } EndStage;
void test_at_end(EndStage stage, void (*run)(void *context), void *context);

/* Long enough for a loaded machine under sanitizers. A test that passes never waits this long. */
#define PATIENCE (60 * SECOND)

/* Polls until `condition` holds. The message is formatted only on failure, so it may show the last state. */
#define EVENTUALLY(condition, ...) EVENTUALLY_WITHIN(PATIENCE, condition, __VA_ARGS__)
#define EVENTUALLY_WITHIN(limit, condition, ...)                                       \
    do {                                                                               \
        for (Waiting waiting_ = waiting_begin(limit); !(condition);)                   \
            if (!waiting_pause(&waiting_))                                             \
                test_fail("%s:%d: %s", __FILE__, __LINE__, arena_printf(__VA_ARGS__)); \
    } while (0)

typedef struct Waiting {
    uint64_t deadline, pause;
} Waiting;

Waiting waiting_begin(uint64_t limit);
/* Sleeps a little longer each time. Returns false once the limit has passed. */
bool waiting_pause(Waiting *waiting);
