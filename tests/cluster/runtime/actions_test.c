/* Carrying out actions: order, batches, Events, dry runs, and never deciding on a cache that lacks our own writes. */
#include "sample.h"

SAMPLE_SUITE(actions);

#define CREATES .method = "POST", .path = "*/configmaps"

Test(actions, a_settled_cluster_gets_no_writes) {
    put_crew("a", "size: 3");
    Process *daemon = sample_run();
    await_status("a", "members", 3);
    cr_assert_eq(proxy_count(proxy, "POST", "*/configmaps"), 3);
    int passes = passes_of(daemon, "a");
    api_patch("Crew", "a", "{metadata: {labels: {poke: x}}}");
    proxy_forget(proxy);
    EVENTUALLY(passes_of(daemon, "a") > passes, "the change woke nothing");
    wait_until_idle(daemon);
    proxy_assert_no_writes(proxy);
}

Test(actions, a_batch_keeps_32_requests_in_flight) {
    Rule *held = proxy_fault(proxy, CREATES, .hold = true);
    put_crew("a", "size: 50");
    sample_start();
    EVENTUALLY(proxy_hits(held) >= 32, "only %d requests are in flight", proxy_hits(held));
    put_crew("witness", "size: 0");
    await_status("witness", "members", 0);
    cr_assert_eq(proxy_hits(held), 32);
    proxy_lift(held);
    await_status("a", "members", 50);
    cr_assert_eq(proxy_count(proxy, "POST", "*/configmaps"), 50);
}

Test(actions, one_failure_stops_neither_its_batch_nor_the_status_and_is_an_event) {
    Rule *refusal = proxy_fault(proxy, CREATES, .containing = "\"a-0\"", .status = 403);
    put_crew("a", "size: 3");
    sample_start();
    await_status("a", "members", 2);
    EVENTUALLY(api_event("Crew", "a", "HireFailed"), "no Event was recorded");
    const cJSON *event = api_event("Crew", "a", "HireFailed");
    cr_assert(json_contains(event, yaml("{type: Warning, source: {component: sampled}}")));
    cr_assert_not_null(strstr(json_string(event, "message"), "create ConfigMap default/a-0, error: "));
    proxy_lift(refusal);
    await_status("a", "members", 3);
}

Test(actions, outside_a_batch_a_failure_stops_the_later_ones) {
    put_crew("a", "size: 3");
    sample_run();
    Rule *refusal = proxy_fault(proxy, .method = "DELETE", .path = "*/a-1", .status = 403);
    put_crew("a", "size: 0");
    EVENTUALLY(proxy_hits(refusal) > 2, "the pass was not retried");
    cr_assert_null(api_get("ConfigMap", "a-0"));
    cr_assert_eq(proxy_count(proxy, "DELETE", "*/a-2"), 0);
    proxy_lift(refusal);
    await_status("a", "members", 0);
    EVENTUALLY(cJSON_GetArraySize(api_events("Crew", "a", "Dismissed")) == 3, "a success recorded no Event");
}

Test(actions, a_conflict_is_retried_quietly) {
    proxy_fault(proxy, .method = "PATCH", .path = "*/status", .times = 2, .status = 409);
    put_crew("a", "size: 0");
    Process *daemon = sample_run();
    await_status("a", "observedGeneration", 1);
    cr_assert_eq(process_logged(daemon, "WARN"), 0);
    cr_assert_eq(daemon_metric(daemon, "controller_runtime_reconcile_errors_total"), 0);
}

Test(actions, a_reconcile_itself_may_not_write) {
    put_crew("a", "fail: write");
    process_await(sample_start(), "only an action may write");
    cr_assert_eq(proxy_count(proxy, "DELETE", NULL), 0);
}

Test(actions, a_key_waits_until_the_cache_shows_its_writes_and_other_keys_do_not) {
    Process *daemon = sample_run();
    proxy_lag_watches(proxy, "*/configmaps", NEVER);
    put_crew("a", "size: 2, randomNames: true");
    process_await(daemon, "lookout: a changed");
    put_crew("b", "size: 0");
    await_status("b", "members", 0);
    proxy_lag_watches(proxy, "*/configmaps", 0);
    await_status("a", "members", 2);
    cr_assert_eq(proxy_count(proxy, "POST", "*/configmaps"), 2);
}

Test(actions, a_key_whose_cache_stays_behind_reads_from_the_server) {
    put_crew("shrinks", "size: 2");
    sample_run();
    proxy_lag_watches(proxy, "*/configmaps", NEVER);
    proxy_forget(proxy);
    put_crew("grows", "size: 2, randomNames: true");
    put_crew("shrinks", "size: 1");
    await_status("grows", "members", 2);
    await_status("shrinks", "members", 1);
    put_crew("grows", "size: 3, randomNames: true");
    await_status("grows", "members", 3);
    cr_assert_eq(proxy_count(proxy, "POST", "*/configmaps"), 3);
    cr_assert_eq(proxy_count(proxy, "DELETE", NULL), 1);
}

Test(actions, a_write_with_an_unknown_outcome_is_checked_at_the_server) {
    sample_run();
    proxy_lag_watches(proxy, "*/configmaps", NEVER);
    proxy_fault(proxy, CREATES, .nth = 1, .lose_reply = true);
    proxy_fault(proxy, CREATES, .nth = 2, .lose_reply = true, .status = 504, .retry_after = 1);
    put_crew("a", "size: 2, randomNames: true");
    await_status("a", "members", 2);
    cr_assert_eq(proxy_count(proxy, "POST", "*/configmaps"), 2);
}

Test(actions, a_pass_that_cannot_read_the_server_does_nothing) {
    Process *daemon = sample_run();
    proxy_lag_watches(proxy, "*/configmaps", NEVER);
    proxy_fault(proxy, CREATES, .nth = 1, .lose_reply = true);
    Rule *blind = proxy_fault(proxy, .method = "GET", .path = "*/configmaps", .status = 500);
    put_crew("a", "size: 1, randomNames: true");
    EVENTUALLY(proxy_hits(blind) > 2, "it did not ask the server");
    proxy_lift(blind);
    await_status("a", "members", 1);
    cr_assert_eq(proxy_count(proxy, "POST", "*/configmaps"), 1);
    cr_assert_geq(process_logged(daemon, "list configmaps in default: injected"), 2);
}

Test(actions, a_dry_run_works_beside_the_original_and_only_logs) {
    put_original(1);
    put_crew("a", "size: 1");
    Process *daemon = sample_run("--dry-run");
    process_await(daemon, "crews default/a: dry run: would create ConfigMap default/a-0");
    process_await(daemon, "dry run: would patch Crew default/a status");
    proxy_assert_no_writes(proxy);
    cr_assert_eq(proxy_count(proxy, NULL, "*/leases*"), 0);
}
