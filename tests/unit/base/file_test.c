/* Whole files. */
#include "base/file.h"
#include "samples.h"
#include <sys/stat.h>

Test(file, is_replaced_whole_with_its_mode_and_leaves_nothing_else) {
    ARENA_SCOPE(arena);
    const char *root = mkdtemp(arena_strdup("/tmp/watchbill-file-XXXXXX"));
    cr_assert_not_null(root);
    const char *outer = arena_printf("%s/a", root), *folder = arena_printf("%s/b", outer),
               *path = arena_printf("%s/f", folder);
    cr_assert_eq(file_make_folder(arena_printf("%s//b/", outer), 0700, NULL), 0);
    cr_expect_eq(file_make_folder(folder, 0700, NULL), 0);
    cr_expect_eq(file_write(path, "a longer text", 13, 0600, NULL), 0);
    cr_expect_eq(file_write(path, "a\0b", 3, 0640, NULL), 0);
    char *content;
    size_t size;
    cr_assert_eq(file_read(path, 3, &content, &size, NULL), 0);
    cr_expect(size == 3 && memcmp(content, "a\0b", 4) == 0);
    struct stat status;
    cr_expect(stat(path, &status) == 0 && (status.st_mode & 0777) == 0640);
    cr_expect_eq(file_make_folder(path, 0700, NULL), -ENOTDIR);
    cr_expect_eq(file_write(folder, "x", 1, 0600, NULL), -EISDIR);
    cr_expect(unlink(path) == 0 && rmdir(folder) == 0 && rmdir(outer) == 0 && rmdir(root) == 0,
              "a temporary file was left");
}

Test(file, reading_names_a_missing_file_and_stops_at_the_limit) {
    ARENA_SCOPE(arena);
    char *content;
    Error err = {0};
    cr_expect_eq(file_read("/no/such/file", 10, &content, NULL, &err), -ENOENT);
    cr_expect_str_eq(err.text, "open /no/such/file: No such file or directory");
    cr_expect_eq(file_read("/dev/zero", 100000, &content, NULL, NULL), -EFBIG);
}
