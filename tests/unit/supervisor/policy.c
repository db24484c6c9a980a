/* Restart delays, and what a child's election is told. */
#include "policy.h"
#include "support/fixture.h"

PLAIN_SUITE(policy);

Test(policy, a_child_restarts_at_once_and_then_ever_later_up_to_the_cap) {
    static const uint64_t delays[] = {0, 1, 2, 4, 8, 16, 30, 30};
    unsigned crashes = 0;
    ARRAY_EACH(delay, delays) {
        crashes = policy_count_crash(crashes, SECOND, false);
        cr_expect_eq(policy_restart_delay(crashes, SECOND, 30 * SECOND), *delay * SECOND, "crash %u", crashes);
    }
    cr_expect_eq(policy_restart_delay(100000, SECOND, 30 * SECOND), 30 * SECOND);
    cr_expect_eq(policy_count_crash(crashes, STABLE_UPTIME, false), 1, "a long run clears the record");
    cr_expect_eq(policy_count_crash(0, 0, true), CRASH_LOOP, "refused settings");
}

Test(policy, we_answer_for_a_child_until_it_is_in_charge) {
    const Standing working = {true, 3, 1};
    const struct {
        const char *why;
        Tenure tenure;
        bool takes_charge;
        Standing want;
    } rows[] = {
        {"starting", {0}, false, {false, 7, 0}},
        {"able for the first time", {.reported = {.able = true}}, true, {false, 7, 0}},
        {"in charge", {.in_charge = true, .reported = working}, false, working},
        {"after one crash", {.held_until = 101}, false, {true, 7, 0}},
        {"not able again in time", {.held_until = 100}, false, {false, 7, 0}},
        {"on probation", {.reported = working, .probation_until = 101}, false, {false, 7, 0}},
        {"killed", {.in_charge = true, .killed = true, .reported = working, .held_until = 101}, false, working},
        {"killed, and it stays", {.in_charge = true, .killed = true, .reported = working}, false, {false, 3, 1}},
        {"stopping", {.in_charge = true, .stopping = true, .reported = working}, false, {false, 3, 1}},
        {"stopped while starting", {.stopping = true, .reported = working, .held_until = 101}, false, {false, 7, 0}},
    };
    ARRAY_EACH(row, rows) {
        Standing got = policy_standing(&row->tenure, 7, 100);
        cr_expect(got.able == row->want.able && got.serial == row->want.serial && got.busy == row->want.busy, "%s",
                  row->why);
        cr_expect_eq(policy_takes_charge(&row->tenure, 100), row->takes_charge, "%s", row->why);
    }
}
