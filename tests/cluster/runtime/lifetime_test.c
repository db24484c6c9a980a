/* The main loop: bad settings, logs, metrics, signals and exit status. */
#include "sample.h"

SAMPLE_SUITE(lifetime);

Test(lifetime, bad_settings_give_one_line_and_status_2) {
    const struct {
        const char *argument, *words;
    } rows[] = {
        {"--worker=2", "--workers"},
        {"--leader-elect-retry-period=2", "--leader-elect-retry-period"},
        {"--shards=2", "has one leader"},
        {"--original-deployment=nameless", "NAMESPACE/NAME"},
        {"stray", "unexpected argument"},
        {"--context=absent", "absent"},
        {arena_printf("--kubeconfig=%s", test_path("absent")), "does not exist"},
        {arena_printf("--kubeconfig=%s", test_file("broken", "clusters: [")), "broken"},
    };
    ARRAY_EACH(row, rows) {
        Process *daemon = sample_start(row->argument);
        cr_expect_eq(process_wait(daemon), 2, "%s", row->argument);
        const char *log = text_trim(process_log(daemon));
        cr_expect(strstr(log, row->words) && !strchr(log, '\n'), "%s: %s", row->argument, log);
    }
    cr_assert_eq(proxy_count(proxy, NULL, NULL), 0);
}

Test(lifetime, json_logs_are_one_object_a_line_and_hold_no_token) {
    put_crew("a", "size: 1");
    Process *daemon = sample_run("--log-format=json", "-v=9");
    cr_assert_eq(process_stop(daemon), 0);
    Strings lines = strings_split(text_trim(process_log(daemon)), '\n');
    VEC_EACH(line, &lines)
        cr_assert(cJSON_IsObject(json_from((JsonText){*line, strlen(*line)})), "%s", *line);
    cr_assert_gt(process_logged(daemon, "create ConfigMap default/a-0: 201"), 0);
    cr_assert_eq(process_logged(daemon, cluster_token()), 0);
}

Test(lifetime, metrics_have_the_names_and_labels_of_controller_runtime) {
    static const char *const positive[] = {
        "workqueue_adds_total{name=\"crews\",controller=\"crews\"}",
        "workqueue_retries_total{name=\"crews\"}",
        "workqueue_queue_duration_seconds_count{name=\"crews\"}",
        "workqueue_work_duration_seconds_bucket{name=\"crews\",le=\"+Inf\"}",
        "workqueue_unfinished_work_seconds{name=\"crews\"}",
        "workqueue_longest_running_processor_seconds{name=\"crews\"}",
        "workqueue_depth{name=\"crews\"}",
        "rest_client_requests_total{code=\"201\",method=\"POST\"}",
        "rest_client_request_duration_seconds_count{verb=\"POST\"}",
        "rest_client_request_retries_total{code=\"401\",verb=\"POST\"}",
        "controller_runtime_reconcile_total{controller=\"crews\",result=\"success\"}",
        "controller_runtime_reconcile_total{controller=\"crews\",result=\"error\"}",
        "controller_runtime_reconcile_errors_total{controller=\"crews\"}",
        "controller_runtime_reconcile_time_seconds_sum{controller=\"crews\"}",
        "controller_runtime_active_workers{controller=\"crews\"}",
        "controller_runtime_max_concurrent_reconciles{controller=\"crews\"}",
        "leader_election_master_status{name=\"watchbill-sampled\"}",
        "watchbill_actions_total{action=\"hire\",result=\"success\"}",
        "process_resident_memory_bytes",
    };
    proxy_fault(proxy, .method = "POST", .path = "*/configmaps", .times = 2, .status = 401);
    put_crew("a", "size: 1");
    Process *daemon = sample_run("--workers=1");
    put_blocked_crew(daemon, "running", 0);
    put_crew("waiting", "size: 0");
    process_await(daemon, "lookout: waiting added");
    ARRAY_EACH(series, positive)
        cr_expect_gt(daemon_metric(daemon, *series), 0, "%s", *series);
}

Test(lifetime, either_signal_ends_an_idle_daemon_with_status_0_and_frees_its_lease) {
    static const int signals[] = {SIGTERM, SIGINT};
    put_crew("a", "requeueMsec: 3600000");
    ARRAY_EACH(signal, signals) {
        Process *daemon = sample_run();
        cr_assert_str_neq(lease_holder(), "");
        process_signal(daemon, *signal);
        cr_assert_eq(process_wait(daemon), 0);
        cr_assert_str_eq(lease_holder(), "");
    }
}

Test(lifetime, a_daemon_that_never_reached_the_server_stops_cleanly) {
    Rule *hang = proxy_fault(proxy, .hang = true);
    Process *daemon = sample_start();
    EVENTUALLY(proxy_hits(hang) > 0, "it sent nothing");
    await_readiness(daemon, 500, "waiting for the API server");
    cr_assert_eq(process_stop(daemon), 0);
}

/* Returns once the daemon has had SIGTERM, with a create held back by `held`. */
static Process *stopping_during_a_write(const Rule *held) {
    put_crew("a", "size: 1");
    Process *daemon = sample_start();
    EVENTUALLY(proxy_hits(held) == 1, "it did not write");
    process_signal(daemon, SIGTERM);
    await_readiness(daemon, 500, "stopping");
    return daemon;
}

Test(lifetime, a_stop_lets_the_write_in_flight_end_before_the_release_and_drops_the_rest) {
    Rule *held = proxy_fault(proxy, .method = "POST", .path = "*/configmaps", .hold = true);
    Process *daemon = stopping_during_a_write(held);
    cr_assert_str_neq(lease_holder(), "");
    proxy_lift(held);
    cr_assert_eq(process_wait(daemon), 0);
    cr_assert_eq(proxy_requests(proxy, "POST", "*/configmaps").items[0].status, 201);
    cr_assert_eq(proxy_count(proxy, "WRITE", "*/status"), 0);
    cr_assert_str_eq(lease_holder(), "");
}

Test(lifetime, a_second_signal_exits_at_once_and_keeps_the_lease) {
    Process *daemon =
        stopping_during_a_write(proxy_fault(proxy, .method = "POST", .path = "*/configmaps", .hang = true));
    cr_assert_eq(process_stop(daemon), 1);
    cr_assert_str_neq(lease_holder(), "");
}
