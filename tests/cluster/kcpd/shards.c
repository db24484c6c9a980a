/* Replicas that divide the control planes. */
#include "runtime/grants.h"
#include "scene.h"

KCPD_SUITE(shards);

static Process *start_replica(void) {
    return daemon_start("kcpd",
                        .args = ARGS(LONG_LEASE, "--shards=2", "--health-interval=400ms", "--retry-interval=300ms"));
}

static bool holds_the_control_plane(Process *replica) {
    return daemon_metric(replica, arena_printf("leader_election_master_status{name=\"watchbill-kcpd-%u-of-2\"}",
                                               shard_of("capi", 2))) == 1;
}

Test(shards, one_replica_builds_a_control_plane_and_the_other_takes_it_over) {
    Process *first = start_replica(), *second = start_replica();
    EVENTUALLY(daemon_metric(first, "leader_election_master_status") == 1 &&
                   daemon_metric(second, "leader_election_master_status") == 1 &&
                   holds_the_control_plane(first) != holds_the_control_plane(second),
               "the shards are not divided");
    Process *holder = holds_the_control_plane(first) ? first : second, *other = holder == first ? second : first;
    bring_up(1);
    cr_expect_eq(daemon_metric(other, "watchbill_actions_total"), 0);
    const char *machine = machine_name(0);

    cr_assert_eq(process_stop(holder), 0);
    api_patch(KCP, "{spec: {replicas: 3}}");
    CORE_UNTIL(core_settled(3), "the other replica did not go on");
    cr_expect(api_get("Machine", machine_key(machine)));
}
