/* The controller when writes fail or go unanswered. */
#include "nodes.h"

UPGRADED_SUITE(faults);

Test(faults, a_rollout_ends_the_same_when_two_writes_in_three_go_wrong) {
    node_create("control", CONTROL_PLANE);
    node_create("worker", "");
    Proxy *proxy = proxy_start();
    const char *paths[] = {"*/clusterupgrades/*", "/api/v1/nodes/*"};
    ARRAY_EACH(path, paths)
        for (int nth = 1; nth < 45; nth += 3) {
            proxy_fault(proxy, .method = "PATCH", .path = *path, .nth = nth, .status = 500);
            proxy_fault(proxy, .method = "PATCH", .path = *path, .nth = nth + 1, .lose_reply = true);
        }
    daemon_start("upgraded", .proxy = proxy);
    upgrade_create("up", NEW, "drain: {}");
    const char *nodes[] = {"control", "worker"};
    ARRAY_EACH(node, nodes) {
        node_await_turn("up", *node);
        cr_expect_str_eq(api_field("Node", *node, "spec.unschedulable"), "true");
        node_report(*node, NEW, true);
    }
    upgrade_await_end("up", "Success", "Upgraded");
    EVENTUALLY(api_is("ClusterUpgrade", upgrade_key("up"), "status.nodes", ""), "the status kept finished nodes");
    cr_expect_str_eq(upgrade_field("up", "status.upgradedNodes"), "2");
    ARRAY_EACH(node, nodes)
        node_await_cordon(*node, false);
}

Test(faults, a_dry_run_says_what_it_would_do_and_writes_nothing) {
    node_create("worker", "");
    upgrade_create("up", NEW, "drain: {}");
    Proxy *proxy = proxy_start();
    Process *daemon = daemon_start("upgraded", .proxy = proxy, .args = ARGS("--dry-run"));
    process_await(daemon, "would cordon node worker");
    proxy_assert_no_writes(proxy);
}
