/* The harness catches a tappd that lacks a guard, in each of the three ways in which it judges a run.
 * The run without faults passes all the same, and the real tappd passes these cases in its own scenarios. */
#include "subject.h"

static const char *missing_guard;

static void remove_guard(Launch *launch) {
    VEC_PUSH(&launch->env, arena_printf("WITHOUT_GUARD=%s", missing_guard));
}

static void expect_caught(const char *guard, Scenario scenario, const char *pattern, const char *complaint) {
    Subject subject = tappd_subject;
    subject.program = "tappd_unguarded";
    subject.open = remove_guard;
    scenario.subject = &subject;
    missing_guard = guard;
    const char *failure = scenario_try(&scenario, pattern, SECOND);
    cr_assert_not_null(failure, "the case \"%s\" passed without the %s", pattern, guard);
    cr_log_info("without the %s: %s", guard, failure);
    cr_expect(strstr(failure, complaint), "%s", failure);
}

CLUSTER_SUITE(guards);

Test(guards, without_preconditions_a_late_delete_takes_the_new_pod_and_the_end_state_differs) {
    expect_caught("preconditions", (Scenario){"guards", .given = {&create_three}, .steps = {&new_environment}},
                  "freeze DELETE default/pods/web-0 #1", "(Pod default/web-0, life 3)");
}

Test(guards, without_preconditions_a_late_delete_takes_a_claim_in_use_and_an_invariant_breaks) {
    expect_caught("preconditions",
                  (Scenario){"guards", .given = {&create_with_claims}, .steps = {&scale_down, &scale_up}},
                  "freeze DELETE default/persistentvolumeclaims/data-web-1 #1", "an instance loses its claim");
}

Test(guards, without_the_fence_a_deposed_leader_writes) {
    expect_caught("fence", (Scenario){"guards", .steps = {&create_with_claims}},
                  "freeze PATCH default/controllerrevisions/* #1", "the deposed leader wrote after it woke");
}
