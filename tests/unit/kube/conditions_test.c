/* Status conditions. */
#include "kube/conditions.h"
#include "samples.h"

PLAIN_SUITE(conditions);

Test(conditions, the_transition_time_moves_only_with_the_status) {
    static const struct {
        const char *why;
        Condition condition;
        int64_t generation;
        bool changes;
        int64_t transition;
    } steps[] = {
        {"new", {"Ready", TRUTH_FALSE, "Waiting"}, 1, true, 1},
        {"the same", {"Ready", TRUTH_FALSE, "Waiting", ""}, 1, false, 1},
        {"a message", {"Ready", TRUTH_FALSE, "Waiting", "for pods"}, 1, true, 1},
        {"a generation", {"Ready", TRUTH_FALSE, "Waiting", "for pods"}, 2, true, 1},
        {"a status", {"Ready", TRUTH_TRUE, "Done"}, 0, true, 5},
    };
    cJSON *status = sample_tree("{}");
    int64_t now = 0;
    ARRAY_EACH(step, steps) {
        cr_expect_eq(condition_set(status, step->condition, step->generation, ++now), step->changes, "%s", step->why);
        EXPECT_TEXT(json_string(condition_find(status, "Ready"), "lastTransitionTime"), time_format(step->transition));
    }
    cr_expect(json_equal(status, sample_tree("conditions: [{type: Ready, status: 'True', reason: Done, message: '',"
                                             " lastTransitionTime: '1970-01-01T00:00:05Z'}]")));
}

Test(conditions, other_entries_survive) {
    cJSON *status = sample_tree("conditions: [{type: Theirs, status: 'False', extra: 1}]");
    const cJSON *before = json_copy(status);
    condition_set(status, (Condition){"Ours", TRUTH_TRUE, "Done"}, 1, 1);
    cr_expect(condition_remove(status, "Ours"));
    cr_expect_not(condition_remove(status, "Ours"));
    cr_expect(json_equal(status, before));
    cr_expect_eq(condition_truth(status, "Theirs"), TRUTH_FALSE);
    cr_expect_eq(condition_truth(status, "Ours"), TRUTH_UNKNOWN);
}

Test(conditions, a_long_message_is_cut_and_then_stable) {
    cJSON *status = sample_tree("{}");
    Condition condition = {"Ready", TRUTH_FALSE, "Failed", arena_printf("%040000d", 0)};
    condition_set(status, condition, 1, 1);
    cr_expect_eq(strlen(json_string(condition_find(status, "Ready"), "message")), 32768);
    cr_expect_not(condition_set(status, condition, 1, 2));
}
