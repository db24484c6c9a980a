/* The runner's half of the harness, as Criterion report hooks. It outlives a test that crashes, so the logs of that
 * one are printed too. The tests' processes find the folder through the environment. */
#include "support/internal/run.h"

#include "base/file.h"
#include "base/text.h"
#include "support/fixture.h"
#include <criterion/hooks.h>
#include <criterion/stats.h>
#include <ftw.h>
#include <glob.h>
#include <stdio.h>

enum { LOG_TAIL = 12000 };

static size_t late_failures;

const char *run_folder(void) {
    return text_or(getenv("WATCHBILL_TEST_RUN"), "/nonexistent");
}

const char *run_owner(void) {
    return getenv("WATCHBILL_TEST_RUNNER");
}

static const char *folder_prefix(const struct criterion_test *test) {
    return arena_printf("%s/%s.%s.", run_folder(), test->category, test->name);
}

const char *run_make_test_folder(void) {
    char *folder = arena_printf("%sXXXXXX", folder_prefix(criterion_current_test));
    if (!mkdtemp(folder))
        test_fail("cannot make %s: %s", folder, strerror(errno));
    return folder;
}

void run_fail_late(const char *why) {
    FILE *file = fopen(test_path("teardown.failure"), "ae");
    if (!file)
        abort();
    fprintf(file, "%s\n", why);
    fclose(file);
}

static int remove_entry(const char *path, UNUSED const struct stat *status, UNUSED int type, UNUSED struct FTW *walk) {
    remove(path);
    return 0;
}

void run_remove_folder(const char *path) {
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

/* Prints the end of each of the test's files that match, and then removes it, so none is printed twice. */
static bool print_files(const struct criterion_test *test, const char *pattern) {
    AUTO(globfree) glob_t found = {0};
    if (glob(arena_printf("%s*/%s", folder_prefix(test), pattern), 0, NULL, &found) != 0)
        return false;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char *text;
        size_t size;
        const char *path = found.gl_pathv[i];
        if (file_read(path, INT32_MAX, &text, &size, NULL) >= 0 && size > 0)
            fprintf(stderr, "------ %s::%s: %s\n%s%s", test->category, test->name, basename(path),
                    size > LOG_TAIL ? "..." : "", text + (size > LOG_TAIL ? size - LOG_TAIL : 0));
        remove(path);
    }
    return true;
}

static void report(const struct criterion_test_stats *stats) {
    ARENA_SCOPE(scratch);
    bool failed = stats->test_status == CR_STATUS_FAILED || stats->crashed;
    bool failed_late = print_files(stats->test, "teardown.failure");
    if (failed_late && !failed) {
        fprintf(stderr, "[FAIL] %s::%s: in its teardown\n", stats->test->category, stats->test->name);
        late_failures++;
    }
    if (failed || failed_late)
        print_files(stats->test, "*.log");
}

ReportHook(PRE_ALL)(UNUSED struct criterion_test_set *tests) {
    ARENA_SCOPE(scratch);
    char *folder = arena_printf("%s/watchbill-test.XXXXXX", text_or(getenv("TMPDIR"), "/tmp"));
    if (!mkdtemp(folder)) {
        perror(folder);
        exit(1);
    }
    setenv("WATCHBILL_TEST_RUN", folder, 1);
    setenv("WATCHBILL_TEST_RUNNER", arena_printf("%d", getpid()), 1);
}

ReportHook(POST_FINI)(struct criterion_test_stats *stats) {
    report(stats);
}

ReportHook(TEST_CRASH)(struct criterion_test_stats *stats) {
    report(stats);
}

ReportHook(POST_ALL)(struct criterion_global_stats *stats) {
    stats->tests_failed += late_failures;
    stats->tests_passed -= MIN(late_failures, stats->tests_passed);
    if (getenv("WATCHBILL_TEST_KEEP"))
        fprintf(stderr, "The tests' files are in %s\n", run_folder());
    else
        run_remove_folder(run_folder());
}
