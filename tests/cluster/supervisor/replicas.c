/* Several supervisors, and the API server's absence. */
#include "scene.h"

SUPERVISOR_SUITE(replicas);

Test(replicas, after_sigterm_a_standby_works_without_waiting_for_the_lease_to_expire) {
    Process *leader = supervisor_start(.args = ARGS(LONG_LEASE));
    expect_served("before");
    Process *standby = supervisor_start(.args = ARGS(LONG_LEASE));
    process_await(standby, "standing by: Lease");
    EVENTUALLY(daemon_get(standby, "/readyz", NULL) == 200, "a standby is ready");
    cr_expect(leads(leader));

    cr_expect_eq(process_stop(leader), 0);
    cr_expect_eq(process_logged(leader, "exited with status 0"), 1);
    expect_served("after");
    cr_expect(leads(standby));
}

Test(replicas, the_child_of_a_frozen_supervisor_stops_writing_and_another_takes_over) {
    Proxy *proxy = proxy_start();
    Process *frozen = supervisor_start(.proxy = proxy, .args = ARGS(SHORT_LEASE));
    expect_served("before");
    /* From here on it always has a write that it wants to send. */
    Rule *refusal = proxy_fault(proxy, .method = "POST", .path = "*/pending/*", .status = 500);
    api_namespace("pending");
    EVENTUALLY(proxy_hits(refusal) > 0, "registryd does not write");
    process_signal(frozen, SIGSTOP);

    Process *successor = supervisor_start(.args = ARGS(LONG_LEASE));
    EVENTUALLY(leads(successor), "nobody took over");
    proxy_forget(proxy);
    await_secret("pending");
    expect_served("during");
    cr_expect_not(has_ended(await_child(frozen, "registryd", 1)));

    process_signal(frozen, SIGCONT);
    process_await(frozen, "standing by: Lease");
    expect_served("after");
    proxy_assert_no_writes(proxy);
    cr_expect(leads(successor));
    cr_expect_eq(process_logged(frozen, "started registryd"), 1, "a lost Lease is no crash");
}

Test(replicas, an_outage_of_the_api_server_ends_no_process_and_work_resumes) {
    Process *supervisor = supervisor_start(.args = ARGS(SHORT_LEASE));
    expect_served("before");
    cluster_stop_apiserver();
    EVENTUALLY(daemon_metric(supervisor, "leader_election_master_status") == 0, "it still leads");
    cr_expect_eq(daemon_get(supervisor, "/healthz", NULL), 200);
    cluster_start_apiserver();
    expect_served("after");
    cr_expect_eq(process_logged(supervisor, "started registryd"), 1);
}

Test(replicas, a_supervised_and_a_lone_daemon_share_the_shards) {
    const char *config = test_file("config.yaml", "daemons: {registryd: {flags: {shards: 4}}}");
    Process *supervisor = supervisor_start(.args = ARGS(LONG_LEASE, "--config", config));
    Process *lone = daemon_start("registryd", .args = ARGS(LONG_LEASE, "--shards=4"));
    EVENTUALLY(daemon_metric(supervisor, "leader_election_master_status") == 2 &&
                   daemon_metric(lone, "leader_election_master_status") == 2,
               "the shards are not divided");
    for (int i = 0; i < 8; i++)
        expect_served(arena_printf("shared-%d", i));
    cr_expect_eq(process_stop(lone), 0);
    for (int i = 0; i < 8; i++)
        expect_served(arena_printf("alone-%d", i));
}

Test(replicas, a_dry_run_and_a_run_without_election_take_no_lease) {
    Proxy *proxy = proxy_start();
    api_namespace("team-a");
    Process *dry = supervisor_start(.proxy = proxy, .args = ARGS("--dry-run"));
    process_await(dry, "team-a/example");
    cr_expect_eq(process_stop(dry), 0);
    cr_expect_null(api_get("Secret", "team-a/example"));

    supervisor_start(.proxy = proxy, .args = ARGS(NO_ELECTION));
    await_secret("team-a");
    cr_expect_eq(proxy_count(proxy, NULL, "*/leases*"), 0);
}
