/* The shipped files, under promtool. */
#include "support/harness.h"

#define MONITORING SOURCE_DIR "/manifests/monitoring/"

PLAIN_SUITE(rules);

static void promtool(const char *const *args) {
    Process *process = process_start("promtool", args, NULL);
    cr_expect_eq(process_wait(process), 0, "%s", process_log(process));
}

Test(rules, are_well_formed) {
    promtool(ARGS("check", "rules", "--lint-fatal", MONITORING "rules.yaml"));
}

Test(rules, fire_on_trouble_and_on_nothing_else) {
    promtool(ARGS("test", "rules", SOURCE_DIR "/tests/services/monitoring/rules_test.yaml"));
}

static const char *read_text(const char *path) {
    char *text = NULL;
    cr_assert_eq(file_read(path, 1 << 20, &text, NULL, NULL), 0, "%s", path);
    return text;
}

Test(rules, each_alert_has_a_test_and_a_remedy) {
    const char *tests = read_text(SOURCE_DIR "/tests/services/monitoring/rules_test.yaml");
    const char *manual = read_text(SOURCE_DIR "/docs/monitoring.md");
    const cJSON *rules =
        json_member(json_first(json_member(yaml("%s", read_text(MONITORING "rules.yaml")), "groups")), "rules");
    cr_assert(json_first(rules));
    JSON_EACH(rule, rules) {
        const char *alert = json_string(rule, "alert");
        cr_expect(!alert || strstr(tests, arena_printf("\"%s\"", alert)), "%s never fires in a test", alert);
        cr_expect(!alert || strstr(manual, arena_printf("`%s`", alert)), "the manual lacks %s", alert);
    }
}
