/* One Lease, against the real API server. A test that uses LONG_LEASE cannot pass by expiry or by polling. */
#include "base/metrics.h"
#include "replica.h"

CLUSTER_SUITE(leader);

static bool metrics_show(const char *line) {
    AUTO(buf_release) Buf text = {0};
    metrics_render(&text);
    return strstr(buf_text(&text), line) != NULL;
}

Test(leader, the_first_able_replica_creates_the_namespace_and_a_labelled_lease) {
    Proxy *proxy = proxy_start();
    Replica *replica = replica_start(ARGS(LONG_LEASE, "--leader-elect-resource-namespace=fresh"),
                                     proxy_kubeconfig(proxy, NULL), .unable = true);
    EVENTUALLY(metrics_show("leader_election_master_status{name=\"watchbill-demo\"} 0"), "no metric");
    cr_expect_eq(proxy_count(proxy, NULL, NULL), 0);

    replica_report(replica, true, 0);
    replica_await(replica, 1);
    cr_expect(api_matches("Lease", "fresh/watchbill-demo",
                          "{metadata: {labels: {watchbill.dev/daemon: demo}}, "
                          "spec: {leaseDurationSeconds: 3600, leaseTransitions: 0}}"));
    cr_expect(strstr(holder_of("fresh/watchbill-demo"), arena_printf("_%d_", (int)getpid())));
    cr_expect(metrics_show("leader_election_master_status{name=\"watchbill-demo\"} 1"));
    Grant grant = replica_grants(replica).shards[0];
    cr_expect(grant.deadline < grant.expiry && grant.expiry < clock_now() + HOUR);
}

Test(leader, an_idle_leader_only_renews_and_each_renewal_moves_the_deadline) {
    Proxy *proxy = proxy_start();
    Replica *replica = replica_start(ARGS(BUSY_LEASE), proxy_kubeconfig(proxy, NULL));
    replica_await(replica, 1);
    await_standby(proxy);
    await_renewals(LEASE);
    Grant before = replica_grants(replica).shards[0];
    proxy_forget(proxy);
    await_renewals(LEASE);
    EVENTUALLY(replica_grants(replica).shards[0].deadline > before.deadline, "the deadline stands still");
    cr_expect_eq(replica_grants(replica).shards[0].epoch, before.epoch);
    Exchanges sent = proxy_requests(proxy, NULL, NULL);
    VEC_EACH(request, &sent)
        cr_expect_str_eq(request->method, "PUT", "%s", exchanges_describe(sent));
}

Test(leader, a_standby_takes_over_a_released_lease_at_once) {
    Replica *leader = replica_start(ARGS(LONG_LEASE));
    replica_await(leader, 1);
    Proxy *proxy = proxy_start();
    Replica *standby = replica_start(ARGS(LONG_LEASE), proxy_kubeconfig(proxy, NULL));
    await_standby(proxy);
    replica_stop(leader);
    replica_await(standby, 1);
    replica_stop(standby);
    cr_expect(
        api_matches("Lease", LEASE, "{spec: {holderIdentity: '', leaseDurationSeconds: 1, leaseTransitions: 1}}"));
}

static void land_renewal(UNUSED const Exchange *request, void *context) {
    proxy_lift(context);
    api_patch("Lease", LEASE, "{spec: {renewTime: '2001-01-01T00:00:00.000000Z'}}");
}

Test(leader, a_release_that_races_its_own_renewal_succeeds) {
    Proxy *proxy = proxy_start();
    Replica *leader = replica_start(ARGS(BUSY_LEASE), proxy_kubeconfig(proxy, NULL));
    replica_await(leader, 1);
    Rule *renewal = proxy_fault(proxy, .method = "PUT", .nth = 1, .hold = true);
    EVENTUALLY(proxy_hits(renewal) == 1, "no renewal");
    Rule *release = proxy_fault(proxy, .method = "PUT", .containing = "\"holderIdentity\":\"\"", .nth = 1,
                                .before = land_renewal, .context = renewal);
    replica_stop(leader);
    cr_expect_eq(proxy_hits(release), 1);
    cr_expect_str_empty(holder_of(LEASE));
}

Test(leader, when_lease_requests_hang_the_grant_ends_before_another_leads) {
    Proxy *proxy = proxy_start();
    Replica *leader = replica_start(ARGS(SHORT_LEASE), proxy_kubeconfig(proxy, NULL));
    replica_await(leader, 1);
    Rule *hang = proxy_fault(proxy, .path = "*/leases/*", .hang = true);
    EVENTUALLY(proxy_hits(hang) > 0, "no renewal");
    uint64_t expiry = replica_grants(leader).shards[0].expiry;
    Replica *standby = replica_start(ARGS(LONG_LEASE));
    replica_await(standby, 1);
    cr_expect_geq(clock_now(), expiry);
    EVENTUALLY(replica_grants(leader).shards[0].epoch == 0, "the grant was not withdrawn");
}

Test(leader, a_standby_waits_for_the_duration_in_the_lease_and_not_for_its_own_or_by_the_date) {
    hold_by_hand("watchbill-demo", "someone", 4);
    uint64_t start = clock_now();
    Replica *standby = replica_start(ARGS(SHORT_LEASE));
    replica_await(standby, 1);
    cr_expect_geq(clock_now() - start, 4 * SECOND);
    cr_expect(
        api_matches("Lease", LEASE, "{metadata: {labels: {watchbill.dev/role: shard}, annotations: {note: kept}}}"));
}

Test(leader, a_lease_that_is_taken_or_deleted_withdraws_the_grant_at_once) {
    Replica *leader = replica_start(ARGS(LONG_LEASE));
    replica_await(leader, 1);
    api_patch("Lease", LEASE, "{metadata: {labels: null}, spec: {holderIdentity: someone}}");
    replica_await(leader, 0);
    api_patch("Lease", LEASE, "{spec: {holderIdentity: ''}}");
    replica_await(leader, 1);
    cr_expect_eq(replica_grants(leader).shards[0].epoch, 2);
    api_delete("Lease", LEASE);
    EVENTUALLY(replica_grants(leader).shards[0].epoch == 3, "no new epoch");
    cr_expect_str_not_empty(holder_of(LEASE));
}

Test(leader, a_leader_whose_watch_is_silent_learns_of_a_deletion_from_its_renewal) {
    Proxy *proxy = proxy_start();
    Replica *leader = replica_start(ARGS(BUSY_LEASE), proxy_kubeconfig(proxy, NULL));
    replica_await(leader, 1);
    proxy_silence_watches(proxy, "*/leases");
    api_delete("Lease", LEASE);
    EVENTUALLY(replica_grants(leader).shards[0].epoch == 2, "no new epoch");
}

Test(leader, a_standby_that_may_not_watch_polls) {
    hold_by_hand("watchbill-demo", "someone", 3600);
    Proxy *proxy = proxy_start();
    proxy_fault(proxy, .method = "WATCH", .status = 403);
    Replica *standby = replica_start(ARGS(BUSY_LEASE), proxy_kubeconfig(proxy, NULL));
    await_standby(proxy);
    hold_by_hand("watchbill-demo", "", 1);
    replica_await(standby, 1);
}

Test(leader, after_an_outage_the_holder_is_back_at_once_in_a_new_epoch) {
    Relay *relay = relay_start();
    Replica *leader = replica_start(ARGS(SHORT_LEASE, "--leader-elect-lease-duration=1h"),
                                    cluster_kubeconfig_for(relay_url(relay), NULL, NULL));
    replica_await(leader, 1);
    uint64_t epoch = replica_grants(leader).shards[0].epoch;
    relay_refuse(relay, true);
    relay_cut(relay);
    EVENTUALLY(replica_grants(leader).shards[0].epoch == 0, "the grant was not withdrawn");
    relay_refuse(relay, false);
    EVENTUALLY(replica_grants(leader).shards[0].epoch > epoch, "no new epoch");
    cr_expect(api_is("Lease", LEASE, "spec.leaseTransitions", "0"));
}

Test(leader, an_acquisition_whose_reply_is_lost_is_found_again) {
    api_namespace("watchbill-system");
    Proxy *proxy = proxy_start();
    Rule *lost = proxy_fault(proxy, .method = "POST", .path = "*/leases", .nth = 1, .lose_reply = true);
    replica_await(replica_start(ARGS(BUSY_LEASE), proxy_kubeconfig(proxy, NULL)), 1);
    cr_expect_eq(proxy_hits(lost), 1);
}

Test(leader, without_the_right_to_create_the_namespace_it_waits_for_it) {
    Proxy *proxy = proxy_start();
    Rule *denied = proxy_fault(proxy, .method = "POST", .path = "/api/v1/namespaces", .status = 403);
    Replica *replica =
        replica_start(ARGS(BUSY_LEASE, "--leader-elect-resource-namespace=later"), proxy_kubeconfig(proxy, NULL));
    EVENTUALLY(proxy_hits(denied) >= 2, "it does not try again");
    api_namespace("later");
    replica_await(replica, 1);
}

Test(leader, with_no_election_every_shard_is_granted_while_able_and_nothing_is_sent) {
    static const char *const flags[] = {NO_ELECTION, "--dry-run"};
    Proxy *proxy = proxy_start();
    ARRAY_EACH(flag, flags) {
        Replica *replica = replica_start(ARGS(*flag, "--shards=3"), proxy_kubeconfig(proxy, NULL));
        replica_await(replica, 7);
        cr_expect_eq(replica_grants(replica).shards[2].deadline, NEVER);
        replica_report(replica, false, 0);
        replica_await(replica, 0);
        replica_stop(replica);
    }
    cr_expect_eq(proxy_count(proxy, NULL, NULL), 0);
}
