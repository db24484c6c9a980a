/* Arenas, vectors, buffers and error texts. */
#include "samples.h"
#include <signal.h>
#include <stdalign.h>

Test(arena, gives_aligned_zeroed_blocks_that_do_not_overlap_also_after_a_reset) {
    ARENA_SCOPE(arena);
    static const size_t sizes[] = {100000, 0, 1, 17, 1000, 1024, 1025, 4096, 3, 16384, 70000};
    for (int round = 0; round < 3; round++) {
        unsigned char *blocks[200];
        for (size_t i = 0; i < COUNT(blocks); i++) {
            size_t size = sizes[i % COUNT(sizes)];
            blocks[i] = arena_alloc(size);
            cr_assert_eq((uintptr_t)blocks[i] % alignof(max_align_t), 0);
            cr_assert(size == 0 || (blocks[i][0] == 0 && blocks[i][size - 1] == 0));
            memset(blocks[i], (int)i, size);
        }
        for (size_t i = 0; i < COUNT(blocks); i++) {
            size_t size = sizes[i % COUNT(sizes)];
            cr_assert(size == 0 || (blocks[i][0] == i && blocks[i][size - 1] == i));
        }
        arena_reset(&arena);
    }
}

Test(arena, holds_trees_and_hands_back_to_the_outer_one_when_its_scope_ends) {
    ARENA_SCOPE(outer);
    {
        ARENA_SCOPE(inner);
        cJSON_CreateString("x");
        cr_expect_not_null(inner.blocks);
        cr_expect_null(outer.blocks);
    }
    expect_text(arena_printf("%0999d", 0), repeated("0", 999), "a long text");
    cr_expect_not_null(outer.blocks);
}

Test(arena, aborts_when_none_is_current, .signal = SIGABRT) {
    close(STDERR_FILENO);
    arena_alloc(1);
}

Test(heap, replaces_a_string_with_a_part_of_itself) {
    char *slot = heap_strdup("old new");
    heap_replace(&slot, slot + 4);
    cr_expect_str_eq(slot, "new");
    heap_replace(&slot, NULL);
    cr_expect_null(slot);
}

Test(strings, split_sort_and_join) {
    ARENA_SCOPE(arena);
    Strings parts = strings_split("e,b,,d,a,", ',');
    strings_add_once(&parts, "b");
    strings_add_once(&parts, "c");
    expect_text(strings_join(&parts, "|"), "e|b||d|a||c", "empty parts stay");
    strings_sort(&parts);
    expect_text(strings_join(&parts, "--"), "----a--b--c--d--e", "sorted");
    cr_expect_eq(strings_split("", ',').count + strings_split(NULL, ',').count, 0);
}

Test(buf, keeps_a_nul_after_its_content_while_it_grows_and_shrinks) {
    ARENA_SCOPE(arena);
    AUTO(buf_release) Buf buf = {0};
    cr_expect_str_eq(buf_text(&buf), "");
    for (int i = 0; i < 1000; i++)
        buf_printf(&buf, "%s", "x");
    buf_puts(&buf, "end");
    expect_text(buf_text(&buf), arena_printf("%send", repeated("x", 1000)), "grown");
    buf_consume(&buf, 999);
    cr_expect_str_eq(buf_text(&buf), "xend");
    buf_consume(&buf, 999);
    cr_expect_str_eq(buf_text(&buf), "");
}

Test(error, gains_context_and_may_quote_itself) {
    Error err;
    cr_expect_eq(error_set(&err, -ENOENT, "open a: %m"), -ENOENT);
    cr_expect_eq(error_wrap(&err, -EIO, "load %s", "b"), -EIO);
    error_write(&err, -EIO, "(%s)", err.text);
    cr_expect_str_eq(err.text, "(load b: open a: No such file or directory)");
    cr_expect_eq(error_wrap(NULL, error_set(NULL, -EIO, "unread"), "unread"), -EIO);
}

Test(error, is_cut_between_characters) {
    ARENA_SCOPE(arena);
    Error err;
    error_write(&err, -EIO, "%s", repeated("é", 600));
    expect_text(err.text, repeated("é", 511), "set");
    error_prefix(&err, "ab");
    expect_text(err.text, arena_printf("ab: %s", repeated("é", 509)), "wrapped");
}
