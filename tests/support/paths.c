/* Finds the outside data that some tests use when it is there. */
#include "support/paths.h"

#include <criterion/criterion.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

const char *shared_path(const char *relative) {
    static char path[PATH_MAX];
    const char *root = getenv("WATCHBILL_SHARED");
    snprintf(path, sizeof path, "%s/%s", root ? root : SOURCE_DIR "/../shared", relative);
    if (access(path, R_OK) < 0)
        cr_skip_test("%s is absent, so this test of outside data is skipped", path);
    return path;
}
