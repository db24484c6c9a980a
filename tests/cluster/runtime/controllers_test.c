/* The registry, handlers, keys and the queue. */
#include "sample.h"

SAMPLE_SUITE(controllers);

Test(controllers, a_second_controller_of_one_name_is_refused) {
    Process *daemon = sample_start("--lookout-name=crews");
    cr_assert_eq(process_wait(daemon), 2);
    cr_assert_eq(process_logged(daemon, "crews is already registered"), 1);
}

Test(controllers, controllers_share_one_cache_of_a_kind_and_see_what_was_there_before) {
    put_crew("early", "size: 1");
    Process *daemon = sample_run();
    await_status("early", "members", 1);
    process_await(daemon, "lookout: early added");
    process_await(daemon, "lookout: key horizon in no namespace");
    cr_assert_eq(proxy_count(proxy, "GET", "*/crews"), 1);
}

Test(controllers, a_handler_is_told_of_each_add_change_and_delete) {
    Process *daemon = sample_run();
    put_crew("a", "noStatus: true");
    put_crew("a", "noStatus: true, size: 0");
    api_delete("Crew", "a");
    process_await(daemon, "pass of a; it is gone");
    process_await(daemon, "lookout: a deleted");
    cr_assert_eq(process_logged(daemon, "lookout: a added"), 1);
    cr_assert_eq(process_logged(daemon, "lookout: a changed"), 1);
}

Test(controllers, only_the_given_namespace_is_served) {
    api_namespace("other");
    api_apply("{apiVersion: sample.watchbill.dev/v1, kind: Crew, metadata: {namespace: other, name: out}, spec: {}}");
    put_crew("in", "size: 0");
    Process *daemon = sample_run("--namespace=default");
    await_status("in", "members", 0);
    cr_assert_eq(passes_of(daemon, "out"), 0);
    cr_assert_eq(proxy_count(proxy, NULL, "/api/v1/configmaps"), 0);
}

Test(controllers, changes_during_a_pass_cost_one_more_pass_and_never_a_second_worker) {
    Process *daemon = sample_run();
    put_blocked_crew(daemon, "a", 0);
    for (int i = 1; i <= 5; i++)
        api_patch("Crew", "a", "{spec: {noStatus: true, turn: %d}}", i);
    EVENTUALLY(process_logged(daemon, "lookout: a changed") == 5, "the changes did not arrive");
    put_crew("b", "size: 0");
    await_status("b", "members", 0);
    cr_assert_eq(passes_of(daemon, "a"), 1);
    unblock();
    wait_until_idle(daemon);
    cr_assert_eq(passes_of(daemon, "a"), 2);
}

Test(controllers, thousands_of_events_while_the_only_worker_is_busy_all_get_a_pass) {
    enum { EVENTS = 3000 };
    Process *daemon = sample_run("--workers=1");
    put_blocked_crew(daemon, "a", 0);
    const char *version = api_field("Crew", "a", "metadata.resourceVersion");
    Strings events = {0};
    for (int i = 0; i < EVENTS; i++) {
        VEC_PUSH(&events, arena_printf("{\"type\":\"ADDED\",\"object\":{\"spec\":{\"noStatus\":true},\"metadata\":"
                                       "{\"namespace\":\"default\",\"name\":\"flood-%d\",\"uid\":\"%d\","
                                       "\"resourceVersion\":\"%s\"}}}",
                                       i, i, version));
    }
    proxy_inject(proxy, "*/crews", strings_join(&events, "\n"));
    EVENTUALLY(daemon_metric(daemon, "workqueue_depth{name=\"crews\"}") == EVENTS, "the keys were not all queued");
    cr_assert_eq(daemon_get(daemon, "/healthz", NULL), 200);
    unblock();
    wait_until_idle(daemon);
    cr_assert_eq(process_logged(daemon, "pass of flood-"), EVENTS);
}

static MockReply never_answer(UNUSED const Exchange *request, UNUSED void *context) {
    return (MockReply){.hang = true};
}

Test(controllers, workers_that_wait_on_another_server_starve_no_key) {
    Mock *hung = mock_start(never_answer, NULL);
    sample_run("--workers=1");
    put_crew("a", "callOut: '%s'", mock_url(hung));
    put_crew("b", "callOut: '%s'", mock_url(hung));
    EVENTUALLY(mock_count(hung, "POST", NULL) == 2, "the second call waited for the first");
    put_crew("c", "size: 1");
    await_status("c", "members", 1);
}

Test(controllers, a_failing_key_backs_off_holds_up_no_other_and_runs_at_once_when_changed) {
    Process *daemon = sample_run("--workers=1");
    put_crew("bad", "fail: retry");
    process_await(daemon, "crews default/bad: told to fail, after 5 failures (retry in 160ms)");
    put_crew("good", "size: 1");
    await_status("good", "members", 1);

    put_crew("bad", "size: 1");
    await_status("bad", "members", 1);
    wait_until_idle(daemon);
    put_crew("bad", "fail: retry");
    EVENTUALLY(process_logged(daemon, "after 0 failures") == 2, "a success did not reset the count");
}

Test(controllers, a_terminal_failure_is_not_retried) {
    Process *daemon = sample_run();
    put_crew("a", "fail: terminal");
    process_await(daemon, "told to fail");
    wait_until_idle(daemon);
    cr_assert_eq(passes_of(daemon, "a"), 1);
    cr_assert_eq(daemon_metric(daemon, "controller_runtime_terminal_reconcile_errors_total"), 1);
}

Test(controllers, a_key_can_ask_to_run_again) {
    put_crew("a", "requeueMsec: 20, noStatus: true");
    Process *daemon = sample_start();
    EVENTUALLY(passes_of(daemon, "a") > 3, "it did not run again");
    cr_assert_geq(daemon_metric(daemon, "controller_runtime_reconcile_total{result=\"requeue_after\"}"), 3);
}

Test(controllers, a_resync_replays_the_cache_without_asking_the_server) {
    put_crew("a", "noStatus: true");
    Process *daemon = sample_start("--resync=100ms");
    EVENTUALLY(passes_of(daemon, "a") > 3, "there was no resync");
    cr_assert_eq(proxy_count(proxy, "GET", "*/crews"), 1);
    cr_assert_eq(process_logged(daemon, "lookout: a "), 1);
}
