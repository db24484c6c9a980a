/* Merging metrics. */
#include "exposition.h"
#include "support/fixture.h"

PLAIN_SUITE(exposition);

static const char *merge(const char *own, const char *first, const char *second) {
    Exposition exposition = {0};
    exposition_add(&exposition, NULL, own);
    exposition_add(&exposition, "a", first);
    exposition_add(&exposition, "b", second);
    AUTO(buf_release) Buf out = {0};
    exposition_render(&exposition, &out);
    return arena_strdup(buf_text(&out));
}

Test(exposition, each_family_stays_together_under_one_header) {
    const char *child = "# HELP t Time.\n# TYPE t histogram\nt_bucket{le=\"+Inf\"} 1\nt_sum 2\nt_count 1\n"
                        "# HELP m Other words.\n# TYPE m gauge\nm 5\n";
    cr_expect_str_eq(merge("# HELP m Memory.\n# TYPE m gauge\nm 1\n", child, child),
                     "# HELP m Memory.\n# TYPE m gauge\nm 1\nm{daemon=\"a\"} 5\nm{daemon=\"b\"} 5\n"
                     "# HELP t Time.\n# TYPE t histogram\n"
                     "t_bucket{le=\"+Inf\",daemon=\"a\"} 1\nt_sum{daemon=\"a\"} 2\nt_count{daemon=\"a\"} 1\n"
                     "t_bucket{le=\"+Inf\",daemon=\"b\"} 1\nt_sum{daemon=\"b\"} 2\nt_count{daemon=\"b\"} 1\n");
}

Test(exposition, label_values_stay_text) {
    cr_expect_str_eq(merge("", "m{x=\"\\\"} ,daemon=\\\\\"} 1\nm{} 2\nm{x=\"1\",} 3\nm{daemon=\"c\"} 4", ""),
                     "m{x=\"\\\"} ,daemon=\\\\\",daemon=\"a\"} 1\nm{daemon=\"a\"} 2\nm{x=\"1\",daemon=\"a\"} 3\n"
                     "m{daemon=\"c\"} 4\n");
}

Test(exposition, what_would_spoil_the_text_is_left_out) {
    cr_expect_str_eq(merge("", "# TYPE m gauge\nm 1\n\n# a comment\nm{x=\"open 2\nm\n{} 3", "# TYPE m counter\nm 9\n"),
                     "# TYPE m gauge\nm{daemon=\"a\"} 1\n");
}
