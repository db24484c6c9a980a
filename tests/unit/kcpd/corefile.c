/* Reading, printing and migrating a Corefile. */
#include "workload/corefile.h"
#include "base/text.h"
#include "support/fixture.h"

PLAIN_SUITE(corefile);

/* The result, or the error. */
static const char *migrate(const char *text, const char *from, const char *to, bool deprecations) {
    Version start, target;
    Error err;
    cr_assert(version_parse(from, &start, NULL) >= 0 && version_parse(to, &target, NULL) >= 0);
    const char *result;
    return corefile_migrate(text, &start, &target, deprecations, &result, &err) < 0 ? arena_strdup(err.text) : result;
}

static const char *on_one_line(const char *text) {
    Strings lines = strings_split(text_trim(text), '\n');
    VEC_EACH(line, &lines)
        *line = text_trim(*line);
    return strings_join(&lines, "; ");
}

Test(corefile, each_release_makes_its_own_change) {
    static const struct {
        const char *from, *to, *plugins, *want;
        bool deprecations;
    } rows[] = {
        {"1.1.3", "1.1.4", "proxy . a {; protocol https_google; }", "proxy . a; }"},
        {"1.2.0", "1.2.1", "proxy . a", "proxy . a; loop; }"},
        {"1.2.1", "1.3.1", "proxy . a", "proxy . a; }"},
        {"1.3.1", "1.4.0", "kubernetes {; endpoint a b; }", "kubernetes {; endpoint a; }; }"},
        {"1.3.1", "1.4.0", "forward x.test a; forward y.test b",
         "forward y.test b; }; x.test {; forward . a; loop; errors; cache 30; }"},
        {"1.4.0", "1.5.0", "proxy . a {; spray; policy least_conn; protocol grpc; except b; }",
         "forward . a {; force_tcp; except b; }; }"},
        {"1.4.0", "1.5.0", "kubernetes {; upstream; pods insecure; }", "kubernetes {; pods insecure; }; ready; }"},
        {"1.5.2", "1.6.0", "kubernetes {; resyncperiod 1s; }", "kubernetes; }"},
        {"1.6.4", "1.6.5", "health", "health {; lameduck 5s; }; }"},
        {"1.6.4", "1.6.5", "health {; lameduck 1s; }", "health {; lameduck 1s; }; }"},
        {"1.6.9", "1.7.0", "forward . a", "forward . a {; max_concurrent 1000; }; }"},
        {"1.7.1", "1.8.0", "kubernetes z.test {; transfer to a b; }",
         "kubernetes z.test; transfer z.test {; to a b; }; }"},
        {"1.3.1", "1.4.0", "proxy . a", "proxy . a; }"},
        {"1.3.1", "1.4.0", "proxy . a; kubernetes {; upstream; }", "forward . a; kubernetes; }", true},
    };
    ARRAY_EACH(row, rows) {
        const char *text = arena_printf(".:53 {\n%s\n}\n", text_replace(row->plugins, "; ", "\n"));
        const char *result = on_one_line(migrate(text, row->from, row->to, row->deprecations));
        cr_expect_str_eq(result, arena_printf(".:53 {; %s", row->want), "%s to %s: %s", row->from, row->to, result);
    }
}

Test(corefile, all_that_no_rule_changes_is_kept_as_it_was_saved) {
    static const char text[] = "# top\n\n.:53 {\n\ttemplate ANY A { # deep\n\t\tanswer \"{{ .Name }} # } "
                               "text\"\n\t\tinner {\n\t\t\tx   y\n\t\t}\n\t}\n"
                               "\tforward . a { # ours\n\t\ttls_servername {$NAME}\n%s\t} # end\n}\n";
    const char *before = text_replace(text, "%s", ""), *after = text_replace(text, "%s", "\t\tmax_concurrent 1000\n");
    cr_expect_str_eq(migrate(before, "1.6.9", "1.99.0", false), after);
    cr_expect_str_eq(migrate(text_trim(before), "1.6.9", "1.7.0", false), text_trim(after));
    cr_expect_str_eq(migrate(arena_printf(UTF8_BOM "%s", text_replace(before, "\n", "\r\n")), "1.6.9", "1.7.0", false),
                     arena_printf(UTF8_BOM "%s", text_replace(after, "\n", "\r\n")));
}

Test(corefile, what_cannot_be_migrated_is_refused_with_its_cause) {
    cr_expect(strstr(migrate(". {\n", "1.8.0", "1.9.0", false), "ends inside a block"));
    cr_expect(strstr(migrate("\n}\n", "1.8.0", "1.9.0", false), "line 2"));
    cr_expect(strstr(migrate(". {\n a \"b\n}\n", "1.8.0", "1.9.0", false), "quote"));
    cr_expect(strstr(migrate(text_replace(arena_printf("%040d", 0), "0", "a {\n"), "1.8.0", "1.9.0", false), "nested"));
    cr_expect(strstr(migrate("a.test {\n forward b.test c\n}\n", "1.3.1", "1.4.0", false), "block of its own"));
    cr_expect(strstr(migrate("", "1.9.0", "1.8.0", false), "cannot go down"));
    cr_expect(strstr(migrate("", "1.1.2", "1.8.0", false), "before 1.1.3"));
}
