/* Filling caches, and keeping them true through relists and outages. */
#include "sample.h"

SAMPLE_SUITE(caches);

/* Held-back events are lost, and the daemon must find their effect in a list. */
static void skip_to_a_list(const char *path) {
    proxy_fail_watches(proxy, path, 410);
    proxy_lag_watches(proxy, path, 0);
}

Test(caches, a_successor_acts_only_on_a_whole_and_current_list) {
    put_crew("big", "size: 510, randomNames: true");
    Process *first = sample_start("--kube-api-qps=0");
    await_status("big", "members", 510);
    cr_assert_eq(process_stop(first), 0);

    proxy_forget(proxy);
    Rule *second_page = proxy_fault(proxy, .containing = "continue=", .hold = true);
    Process *successor = sample_start();
    EVENTUALLY(proxy_hits(second_page) == 1, "no second page was asked for");
    await_readiness(successor, 500, "configmaps");
    cr_assert_eq(passes_of(successor, "big"), 0);
    proxy_lift(second_page);
    wait_until_idle(successor);
    cr_assert_eq(proxy_count(proxy, "WRITE", "*/default/*"), 0);
    cr_assert_eq(members_of("big"), 510);
    Exchanges reads = proxy_requests(proxy, "GET", NULL);
    VEC_EACH(read, &reads)
        cr_assert_null(strstr(read->query, "resourceVersion"), "a lagging server could answer %s", read->query);
}

Test(caches, an_object_that_vanishes_while_its_key_waits_leaves_no_ghost) {
    Process *daemon = sample_run("--workers=1");
    put_blocked_crew(daemon, "busy", 0);
    const char *uid = json_string(put_crew("ghost", "size: 1"), "metadata.uid");
    process_await(daemon, "lookout: ghost added");
    proxy_lag_watches(proxy, "*/crews", NEVER);
    api_delete("Crew", "ghost");
    skip_to_a_list("*/crews");
    process_await(daemon, arena_printf("lookout: ghost deleted %s", uid));
    unblock();
    process_await(daemon, "pass of ghost; it is gone");
    cr_assert_eq(daemon_metric(daemon, "watchbill_cache_objects{kind=\"Crew\"}"), 1);
    cr_assert_eq(members_of("ghost"), 0);
}

Test(caches, a_new_object_under_an_old_name_is_a_delete_and_an_add) {
    const char *old = json_string(put_crew("a", "size: 0"), "metadata.uid");
    put_crew("unchanged", "noStatus: true");
    Process *daemon = sample_run();
    proxy_lag_watches(proxy, "*/crews", NEVER);
    api_delete("Crew", "a");
    const char *new = json_string(put_crew("a", "size: 0"), "metadata.uid");
    skip_to_a_list("*/crews");
    await_status("a", "observedGeneration", 1);
    wait_until_idle(daemon);

    const char *deleted = strstr(process_log(daemon), arena_printf("lookout: a deleted %s", old));
    cr_assert(deleted && strstr(deleted, arena_printf("lookout: a added %s", new)));
    cr_assert_eq(passes_of(daemon, "unchanged"), 1, "a relist woke an object that had not changed");
}

Test(caches, a_failed_list_deletes_nothing) {
    put_crew("a", "size: 1");
    Process *daemon = sample_run();
    Rule *broken = proxy_fault(proxy, .method = "GET", .path = "*/configmaps", .nth = 1, .status = 200,
                               .reply = "{\"metadata\": {\"resourceVersion\": \"1\"}, \"items\": [");
    proxy_forget(proxy);
    proxy_fail_watches(proxy, "*/configmaps", 410);
    EVENTUALLY(proxy_hits(broken) == 1 && proxy_count(proxy, "WATCH", "*/configmaps") > 0, "it did not recover");
    wait_until_idle(daemon);
    proxy_assert_no_writes(proxy);
}

Test(caches, a_change_outside_the_record_wakes_nothing_but_a_delete_does) {
    put_crew("a", "size: 1");
    put_crew("witness", "size: 1");
    Process *daemon = sample_run();
    int passes = passes_of(daemon, "a");
    api_patch("ConfigMap", "a-0", "{data: {noise: x}}");
    api_delete("ConfigMap", "witness-0");
    EVENTUALLY(api_get("ConfigMap", "witness-0"), "the deleted child did not return");
    wait_until_idle(daemon);
    cr_assert_eq(passes_of(daemon, "a"), passes);
}

Test(caches, an_object_nested_too_deeply_to_parse_holds_up_no_other) {
    enum { DEPTH = JSON_DEPTH_LIMIT + 100 };
    char *nest = memset(arena_alloc(2 * DEPTH + 1), ']', 2 * DEPTH);
    memset(nest, '[', DEPTH);
    kubectl("create", "--raw", api_path("Crew", "default/"), "-f",
            test_file("deep.json",
                      "{\"apiVersion\": \"sample.watchbill.dev/v1\", \"kind\": \"Crew\","
                      " \"metadata\": {\"name\": \"deep\"}, \"spec\": {\"nest\": %s}}",
                      nest));
    put_crew("shallow", "size: 1");
    Process *daemon = sample_start();
    await_status("shallow", "members", 1);
    process_await(daemon, "crews default/deep: it cannot be parsed");
}

Test(caches, a_lazy_watch_starts_when_it_is_first_needed) {
    api_apply("{apiVersion: v1, kind: Secret, metadata: {name: one}}");
    put_crew("a", "size: 0");
    sample_run();
    cr_assert_eq(proxy_count(proxy, NULL, "*/secrets"), 0);
    put_crew("a", "countSecrets: true");
    await_status("a", "secrets", 1);
    api_apply("{apiVersion: v1, kind: Secret, metadata: {name: two}}");
    await_status("a", "secrets", 2);
}

Test(caches, a_lazy_watch_that_is_refused_holds_up_nothing_and_wakes_its_keys_later) {
    Rule *refusal = proxy_fault(proxy, .path = "*/secrets", .status = 403);
    put_crew("a", "size: 1, countSecrets: true");
    Process *daemon = sample_run();
    await_status("a", "members", 1);
    cr_assert_eq(daemon_get(daemon, "/readyz", NULL), 200);
    proxy_lift(refusal);
    await_status("a", "secrets", 0);
}

Test(caches, one_that_cannot_fill_is_named_after_a_bounded_wait_and_fills_once_allowed) {
    Rule *refusal = proxy_fault(proxy, .path = "*/statefulsets", .status = 403);
    put_crew("a", "size: 1");
    Process *daemon = sample_start("--cache-sync-timeout=500ms");
    process_await(daemon, "after 500ms, still waiting");
    await_readiness(daemon, 500, "statefulsets");
    process_await(daemon, "list statefulsets: injected by the proxy (HTTP 403)");
    cr_assert_eq(daemon_get(daemon, "/healthz", NULL), 200);
    cr_assert_eq(members_of("a"), 0);
    proxy_lift(refusal);
    await_status("a", "members", 1);
}

Test(caches, an_outage_ends_no_process_and_what_was_missed_is_done) {
    Relay *relay = relay_start();
    put_crew("a", "size: 1");
    Process *daemon = settled(daemon_start("sampled", .server = relay_url(relay), .args = ARGS(SHORT_LEASE)));
    relay_refuse(relay, true);
    relay_cut(relay);
    api_delete("ConfigMap", "a-0");
    EVENTUALLY(daemon_metric(daemon, "watchbill_shards_ready") == 0, "it kept leading without its Lease");
    cr_assert_eq(daemon_get(daemon, "/healthz", NULL), 200);
    relay_refuse(relay, false);
    EVENTUALLY(api_get("ConfigMap", "a-0"), "work did not resume");
}

Test(caches, they_converge_after_etcd_is_restored) {
    put_crew("old", "size: 0");
    Process *daemon = settled(daemon_start("sampled", .args = ARGS(NO_ELECTION)));
    cluster_backup();
    put_crew("lost", "size: 50");
    await_status("lost", "members", 50);
    cluster_restore();
    put_crew("old", "size: 1");
    await_status("old", "members", 1);
    process_await(daemon, "lookout: lost deleted");
}

static long peak_kib(const Process *process) {
    char *status = "";
    file_read(arena_printf("/proc/%d/status", process_pid(process)), 1 << 20, &status, NULL, NULL);
    const char *value = text_after(strstr(status, "VmHWM:"), "VmHWM:");
    cr_assert_not_null(value);
    return strtol(text_or(value, ""), NULL, 10);
}

Test(caches, a_large_list_is_never_held_whole) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    cr_skip_test("a sanitizer holds on to freed memory");
#endif
    enum { MAPS = 120, KIB_EACH = 200 };
    const char *cargo = memset(arena_alloc(KIB_EACH * 1024 + 1), 'x', KIB_EACH * 1024);
    Process *daemon = sample_run();
    long before = peak_kib(daemon);
    proxy_lag_watches(proxy, "*/configmaps", NEVER);
    for (int i = 0; i < MAPS; i++) {
        ARENA_SCOPE(scratch);
        api_create("{apiVersion: v1, kind: ConfigMap, metadata: {name: m%d, labels: {crew: none}}, data: {a: %s}}", i,
                   cargo);
    }
    skip_to_a_list("*/configmaps");
    EVENTUALLY(daemon_metric(daemon, "watchbill_cache_objects{kind=\"ConfigMap\"}") == MAPS, "it did not list");
    cr_assert_lt(peak_kib(daemon) - before, MAPS * KIB_EACH / 4);
}
