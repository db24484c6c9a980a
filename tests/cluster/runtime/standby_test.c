/* When a daemon must not write: gates, missing CRDs and lost Leases. */
#include "sample.h"

SAMPLE_SUITE(standby);

Test(standby, nothing_is_written_until_the_originals_last_pod_is_gone) {
    api_patch(CRD, CREW_CRD, "{metadata: {annotations: {watchbill.dev/schema-revision: '1'}}}");
    put_original(1);
    api_patch_status("Deployment", "original", "{replicas: 1}");
    put_crew("a", "size: 1");
    Process *daemon = sample_start();
    await_readiness(daemon, 200, "the Deployment default/original of the original controller has replicas");
    process_await(daemon, "scale it to 0");
    put_original(0);
    cr_assert_eq(daemon_metric(daemon, "watchbill_able"), 0);
    proxy_assert_no_writes(proxy);
    cr_assert_str_eq(lease_holder(), "");

    api_patch_status("Deployment", "original", "{replicas: 0}");
    await_status("a", "members", 1);
    cr_assert(api_matches(CRD, CREW_CRD, "{metadata: {annotations: {watchbill.dev/schema-revision: '2'}}}"));
}

Test(standby, the_originals_return_stops_a_running_pass_and_frees_the_lease) {
    Process *daemon = sample_run();
    put_blocked_crew(daemon, "a", 1);
    proxy_forget(proxy);
    put_original(1);
    await_readiness(daemon, 200, "has replicas");
    unblock();
    EVENTUALLY(text_empty(lease_holder()), "the Lease was not released");
    proxy_assert_no_writes(proxy);
    api_delete("Deployment", "original");
    await_status("a", "members", 1);
}

Test(standby, a_gate_that_cannot_be_read_stays_shut) {
    Rule *refusal = proxy_fault(proxy, .path = "*/deployments", .status = 403);
    put_crew("a", "size: 1");
    Process *daemon = sample_start();
    await_readiness(daemon, 500, "list deployments in default");
    proxy_assert_no_writes(proxy);
    proxy_lift(refusal);
    await_status("a", "members", 1);
}

Test(standby, an_idle_daemon_is_ready_and_leaves_the_lease_to_a_configured_one) {
    Process *idle = sample_start("--idle=no source is set");
    await_readiness(idle, 200, "no source is set");
    Process *configured = sample_run();
    cr_assert_not_null(strstr(lease_holder(), arena_printf("_%d_", process_pid(configured))));
}

Test(standby, a_second_replica_holds_no_cache_until_it_takes_over) {
    put_crew("a", "size: 1");
    Process *leader = sample_run(), *second = sample_start();
    await_readiness(second, 200, "standing by");
    cr_assert_eq(daemon_metric(second, "watchbill_cache_objects"), 0);
    cr_assert_eq(process_stop(leader), 0);
    put_crew("a", "size: 2");
    await_status("a", "members", 2);
}

Test(standby, a_pass_that_outlives_the_lease_writes_nothing) {
    Process *daemon = sample_run(SHORT_LEASE);
    put_blocked_crew(daemon, "a", 1);
    Rule *hang = proxy_fault(proxy, .path = "*/leases*", .hang = true);
    EVENTUALLY(daemon_metric(daemon, "watchbill_shards_ready") == 0, "it kept leading");
    proxy_forget(proxy);
    unblock();
    EVENTUALLY(daemon_metric(daemon, "watchbill_keys_pending") == 0, "the pass did not end");
    proxy_assert_no_writes(proxy);
    proxy_lift(hang);
    await_status("a", "members", 1);
}

Test(standby, a_frozen_leader_that_wakes_after_its_successor_writes_nothing) {
    Process *frozen = sample_run(SHORT_LEASE);
    put_blocked_crew(frozen, "a", 1);
    process_signal(frozen, SIGSTOP);
    put_crew("a", "size: 0");
    daemon_start("sampled");
    await_status("a", "observedGeneration", 2);
    unblock();
    proxy_forget(proxy);
    process_signal(frozen, SIGCONT);
    await_readiness(frozen, 200, "standing by");
    EVENTUALLY(daemon_metric(frozen, "watchbill_keys_pending") == 0, "the pass did not end");
    proxy_assert_no_writes(proxy);
}

Test(standby, a_pass_that_hangs_ends_the_process) {
    Process *daemon = sample_run("--reconcile-timeout=1s");
    put_blocked_crew(daemon, "a", 0);
    cr_assert_eq(process_wait(daemon), 1);
    cr_assert_eq(process_logged(daemon, "a pass of crews has hung"), 1);
}
