/* One run of a test program. Criterion starts a process for each test; the runner that starts them owns a folder in
 * which each test has its own, prints a failed test's logs from there, and removes it at the end. */
#pragma once

#include <stdarg.h>

const char *run_folder(void);
/* The runner's pid, as text. */
const char *run_owner(void);
/* Makes the current test's folder, and returns its path in the current arena. */
const char *run_make_test_folder(void);
void run_remove_folder(const char *path);
/* Fails the test from its teardown, where Criterion would only warn. */
void run_fail_late(const char *why);

/* The formatted text of a function whose last named parameter is `format`. */
#define FORMATTED(format)                                \
    ({                                                   \
        va_list arguments_;                              \
        va_start(arguments_, format);                    \
        char *text_ = arena_vprintf(format, arguments_); \
        va_end(arguments_);                              \
        text_;                                           \
    })
