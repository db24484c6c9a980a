/* Inputs and checks that the tests of base/ share. */
#pragma once

#include "base/json.h"
#include "base/text.h"
#include "support/texts.h"
#include <criterion/criterion.h>

/* NULL equals only NULL. */
static inline void expect_text(const char *got, const char *want, const char *why) {
    cr_expect(!got == !want && text_equal(got, want), "%s: got <%s>, want <%s>", why, got ? got : "NULL",
              want ? want : "NULL");
}

/* In a block of its own with no NUL after it, so that ASan sees a read past its end. */
static inline JsonText exact_bytes(const char *bytes, size_t size) {
    return (JsonText){memcpy(arena_take(size), bytes, size), size};
}

/* Here ' stands for ". */
static inline JsonText sample_text(const char *text) {
    return exact_bytes(text_replace(text, "'", "\""), strlen(text));
}

static inline cJSON *sample_tree(const char *text) {
    cJSON *tree = json_from(sample_text(text));
    cr_assert_not_null(tree, "%s is not JSON", text);
    return tree;
}

/* Compares the printed tree with `want`, in which ' stands for ". */
static inline void expect_json(const cJSON *got, const char *want, const char *why) {
    expect_text(got ? json_print(got) : NULL, want ? text_replace(want, "'", "\"") : NULL, why);
}
