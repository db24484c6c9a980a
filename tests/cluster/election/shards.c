/* Shards, members and different shard counts, against the real API server. */
#include "replica.h"

CLUSTER_SUITE(shards);

static int count_members(void) {
    return api_count("Lease", "watchbill-system", "watchbill.dev/daemon=demo,watchbill.dev/role=member");
}

static void await_share(Replica *replica, int share) {
    EVENTUALLY(__builtin_popcountll(replica_shards(replica)) == share, "it has %d shards, not %d",
               __builtin_popcountll(replica_shards(replica)), share);
}

Test(shards, replicas_divide_them_evenly_as_they_join_and_leave) {
    Replica *replicas[3];
    for (int joined = 1; joined <= 3; joined++) {
        replicas[joined - 1] = replica_start(ARGS(LONG_LEASE, "--shards=6"));
        for (int i = 0; i < joined; i++)
            await_share(replicas[i], 6 / joined);
    }
    cr_expect_eq(count_members(), 3);
    cr_expect_leq(replica_grants(replicas[0]).shards[0].epoch, 6, "a shard that stays keeps its first epoch");
    cr_expect_neq(replica_grants(replicas[0]).shards[0].epoch, 0);

    replica_stop(replicas[0]);
    cr_expect_eq(count_members(), 2);
    await_share(replicas[1], 3);
    await_share(replicas[2], 3);
    replica_report(replicas[1], false, 0);
    replica_await(replicas[2], 0x3f);
    EVENTUALLY(count_members() == 1, "a replica that is not able is still a member");
}

Test(shards, one_is_handed_over_only_after_its_writes_have_ended) {
    Replica *first = replica_start(ARGS(BUSY_LEASE, "--shards=2"));
    replica_await(first, 3);
    replica_report(first, true, 3);
    Replica *second = replica_start(ARGS(BUSY_LEASE, "--shards=2"));
    replica_await(first, 1);
    await_renewals(LEASE "-0-of-2");
    cr_expect_str_eq(holder_of(LEASE "-1-of-2"), holder_of(LEASE "-0-of-2"));
    replica_report(first, true, 1);
    replica_await(second, 2);
}

Test(shards, a_request_that_hangs_for_one_delays_no_other) {
    Proxy *proxy = proxy_start();
    Replica *replica = replica_start(ARGS(BUSY_LEASE, "--shards=2"), proxy_kubeconfig(proxy, NULL));
    replica_await(replica, 3);
    Rule *hang = proxy_fault(proxy, .path = "*-0-of-2", .hang = true);
    EVENTUALLY(proxy_hits(hang) > 0, "no renewal");
    await_renewals(LEASE "-1-of-2");
}

Test(shards, those_of_a_dead_replica_are_taken_and_its_member_lease_is_removed) {
    Replica *survivor = replica_start(ARGS(BUSY_LEASE, "--shards=4"));
    replica_await(survivor, 0xf);
    Relay *relay = relay_start();
    Replica *victim =
        replica_start(ARGS(SHORT_LEASE, "--shards=4"), cluster_kubeconfig_for(relay_url(relay), NULL, NULL));
    await_share(victim, 2);
    relay_refuse(relay, true);
    relay_cut(relay);
    replica_await(survivor, 0xf);
    EVENTUALLY(count_members() == 1, "the dead member's Lease stays");
    relay_refuse(relay, false);
    await_share(victim, 2);
}

Test(shards, a_replica_stays_out_while_another_count_is_live) {
    static const struct { int first, second; } rows[] = {{1, 3}, {3, 1}, {2, 3}};
    ARRAY_EACH(row, rows) {
        Replica *first = replica_start(ARGS(BUSY_LEASE, arena_printf("--shards=%d", row->first)));
        await_share(first, row->first);
        Proxy *proxy = proxy_start();
        Replica *second =
            replica_start(ARGS(LONG_LEASE, arena_printf("--shards=%d", row->second)), proxy_kubeconfig(proxy, NULL));
        await_standby(proxy);
        await_renewals(row->first == 1 ? LEASE : arena_printf(LEASE "-0-of-%d", row->first));
        cr_expect_eq(proxy_count(proxy, "POST", NULL) + proxy_count(proxy, "PUT", NULL), 0);
        replica_stop(first);
        await_share(second, row->second);
        replica_stop(second);
    }
}

Test(shards, of_two_counts_that_acquire_at_once_the_larger_releases) {
    api_namespace("watchbill-system");
    Proxy *proxy = proxy_start();
    proxy_lag_watches(proxy, "*/leases", NEVER);
    Rule *late = proxy_fault(proxy, .method = "POST", .containing = "-of-2", .hold = true);
    Replica *larger = replica_start(ARGS(LONG_LEASE, "--shards=2"), proxy_kubeconfig(proxy, NULL));
    EVENTUALLY(proxy_hits(late) == 2, "it does not acquire");
    Replica *smaller = replica_start(ARGS(LONG_LEASE));
    replica_await(smaller, 1);
    proxy_lift(late);
    EVENTUALLY(api_matches("Lease", LEASE "-0-of-2", "{spec: {holderIdentity: ''}}") &&
                   api_matches("Lease", LEASE "-1-of-2", "{spec: {holderIdentity: ''}}"),
               "the larger count keeps its Leases");
    cr_expect_eq(replica_grants(larger).serial, 0, "it was never granted anything");
    cr_expect_eq(replica_grants(smaller).shards[0].epoch, 1);
}

Test(shards, an_abandoned_lease_of_another_count_is_waited_for_and_then_cleared) {
    hold_by_hand("watchbill-demo-1-of-5", "someone", 1);
    uint64_t start = clock_now();
    replica_await(replica_start(ARGS(LONG_LEASE)), 1);
    cr_expect_geq(clock_now() - start, SECOND);
    EVENTUALLY(text_empty(holder_of(LEASE "-1-of-5")), "the next process would wait for it again");
}
