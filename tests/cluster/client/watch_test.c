/* Listing and watching: when a watch resumes, when it lists again, and how it gets past a sick server. */
#include "client.h"

CLUSTER_SUITE(watch);

/* A watch that has listed nothing and then seen the map "first". */
static Journal *following(Kube *kube, WatchTarget target) {
    Journal *journal = journal_start(kube, target);
    journal_await(journal, "list listed");
    put_map("first", "");
    journal_await(journal, "+first");
    return journal;
}

static Kube *client_behind(const Relay *relay, KubeOptions options) {
    return client_of(config_from(cluster_kubeconfig_for(relay_url(relay), NULL, NULL)), options);
}

Test(watch, a_list_is_followed_by_each_change) {
    put_map("old", "");
    Journal *journal = journal_start(client_direct(), (WatchTarget){MAPS});
    journal_await(journal, "list +old listed");
    put_map("new", "1");
    put_map("new", "2");
    api_delete("ConfigMap", "old");
    journal_await(journal, "list +old listed +new +new -old");
}

Test(watch, an_object_that_stops_matching_the_selector_is_deleted) {
    Journal *journal = following(client_direct(), (WatchTarget){MAPS, .label_selector = "!hidden"});
    api_patch("ConfigMap", "first", "{metadata: {labels: {hidden: x}}}");
    journal_await(journal, "+first -first");
}

Test(watch, a_metadata_watch_gets_events_without_data) {
    Journal *journal = following(client_direct(), (WatchTarget){MAPS, .metadata_only = true});
    cr_assert_null(json_get(yaml("%s", journal_last_object(journal)), "data"));
}

Test(watch, objects_of_nearly_a_mebibyte_arrive_whole_in_lists_and_events) {
    enum { SIZE = 900000 };
    Kube *kube = client_direct();
    Journal *watcher = following(kube, (WatchTarget){MAPS});
    put_many_maps(4, SIZE);
    journal_await(watcher, "+map-0 +map-1 +map-2 +map-3");
    cr_assert_gt(strlen(journal_last_object(watcher)), SIZE);
    journal_await(journal_start(kube, (WatchTarget){MAPS}), "list +first +map-0 +map-1 +map-2 +map-3 listed");
}

Test(watch, a_list_ends_only_after_its_last_page_and_hands_over_each_as_it_comes) {
    Proxy *proxy = proxy_start();
    put_many_maps(510, 0);
    Rule *second_page = proxy_fault(proxy, .containing = "continue=", .hold = true);
    Journal *journal = journal_start(client_through(proxy), (WatchTarget){MAPS});
    EVENTUALLY(proxy_hits(second_page) == 1, "no second page was asked for");
    EVENTUALLY(journal_count(journal, "+") == 500, "the first page is held back");
    cr_assert_eq(journal_count(journal, "listed"), 0);
    proxy_lift(second_page);
    journal_await(journal, "listed");
    cr_assert_eq(journal_count(journal, "+"), 510);

    Rule *expiry = proxy_fault(proxy, .containing = "continue=", .status = 410);
    proxy_fail_watches(proxy, NULL, 410);
    EVENTUALLY(journal_count(journal, "listed") == 2, "the list did not start over: %s", journal_last_failure(journal));
    cr_assert_eq(proxy_hits(expiry), 1);
    cr_assert_eq(journal_count(journal, "+map-99"), 2, "the last name comes once in each list that ends");
    cr_assert_geq(journal_count(journal, "+"), 2 * 510);
}

Test(watch, pages_that_overlap_bring_each_object_once) {
    put_many_maps(1510, 2000);
    Journal *journal = journal_start(client_direct(), (WatchTarget){MAPS});
    journal_await(journal, "listed");
    cr_assert_eq(journal_count(journal, "+"), 1510);
    const char *words = journal_text(journal);
    for (int i = 0; i < 1510; i++)
        cr_assert(strstr(words, arena_printf("+map-%d ", i)), "map-%d is missing", i);
}

Test(watch, a_broken_stream_resumes_with_no_list_loss_or_repeat) {
    Proxy *proxy = proxy_start();
    Journal *journal = following(client_through(proxy), (WatchTarget){MAPS});
    proxy_cut_watches(proxy, NULL);
    put_map("second", "");
    journal_await(journal, "+second");
    proxy_cut_watches_mid_line(proxy, NULL);
    put_map("third", "");
    journal_await(journal, "+third");
    cr_assert_str_eq(journal_text(journal), "list listed +first +second +third");
    cr_assert_eq(proxy_count(proxy, "WATCH", NULL), 3);
}

Test(watch, a_bookmark_moves_the_resume_point_and_reaches_no_handler) {
    Proxy *proxy = proxy_start();
    Journal *journal = following(client_through(proxy), (WatchTarget){MAPS});
    const char *version =
        json_string(api_apply("{apiVersion: v1, kind: Namespace, metadata: {name: a}}"), "metadata.resourceVersion");
    Rule *resumed = proxy_fault(proxy, .method = "WATCH", .containing = arena_printf("resourceVersion=%s&", version));
    proxy_inject(
        proxy, NULL,
        json_print(json_make("{'type': 'BOOKMARK', 'object': {'metadata': {'resourceVersion': %s}}}", version)));
    proxy_fail_watches(proxy, NULL, 429);
    EVENTUALLY(proxy_hits(resumed) == 1, "%s", exchanges_describe(proxy_requests(proxy, NULL, NULL)));
    cr_assert_str_eq(journal_text(journal), "list listed +first failed");
}

Test(watch, an_expired_or_failed_or_garbled_stream_leads_to_a_list) {
    Proxy *proxy = proxy_start();
    Journal *journal = following(client_through(proxy), (WatchTarget){MAPS});
    proxy_fail_watches(proxy, NULL, 410);
    journal_await(journal, "+first list +first listed");
    proxy_fail_watches(proxy, NULL, 500);
    journal_await(journal, "listed failed list +first listed");
    proxy_inject(proxy, NULL, "<html>");
    EVENTUALLY(journal_count(journal, "failed") == 2, "%s", journal_text(journal));
    journal_hurry(journal);
    journal_await(journal, "listed failed list +first listed failed list +first listed");
}

Test(watch, a_server_behind_our_version_gets_one_list_with_no_version) {
    Proxy *proxy = proxy_start();
    Journal *journal = following(client_through(proxy), (WatchTarget){MAPS});
    const char *version = api_field("ConfigMap", "first", "metadata.resourceVersion");
    api_namespace("moves-the-version");
    proxy_fault(proxy, .containing = arena_printf("resourceVersion=%s&", version), .status = 504, .retry_after = 1,
                .reply = "{\"details\": {\"causes\": [{\"reason\": \"ResourceVersionTooLarge\"}]}}");
    proxy_cut_watches(proxy, NULL);
    journal_await(journal, "list +first listed");
    put_map("second", "");
    journal_await(journal, "+second");

    Exchanges lists = proxy_requests(proxy, "GET", NULL);
    cr_assert_eq(lists.count, 2);
    VEC_EACH(list, &lists)
        cr_assert_null(strstr(list->query, "resourceVersion"), "a list may be stale: %s", list->query);
}

Test(watch, a_stream_that_a_gateway_swallows_ends_by_its_own_deadline) {
    Proxy *proxy = proxy_start();
    Journal *journal = following(client_through(proxy), (WatchTarget){MAPS, .timeout = SECOND});
    proxy_silence_watches(proxy, NULL);
    put_map("second", "");
    journal_await(journal, "+second");
    cr_assert_eq(journal_count(journal, "listed"), 1);
}

Test(watch, a_dead_connection_is_noticed_and_watches_and_writes_move_to_a_new_one) {
    Relay *relay = relay_start();
    Kube *kube = client_behind(relay, (KubeOptions){.idle_probe = SECOND});
    Journal *journal = following(kube, (WatchTarget){MAPS});
    relay_black_hole(relay);
    put_map("second", "");
    journal_await(journal, "+second");
    cr_assert_geq(relay_connections(relay), 2);
    EVENTUALLY(CALL(kube, CREATE_MAP("third")) == 0 || api_get("ConfigMap", "third"), "%s", err.text);
    journal_await(journal, "+third");
}

Test(watch, a_request_that_times_out_takes_the_dead_connection_with_it) {
    Relay *relay = relay_start();
    Kube *kube = client_behind(relay, (KubeOptions){0});
    ASSERT_RESULT(CALL(kube, MAPS), 0);
    relay_black_hole(relay);
    ASSERT_RESULT(CALL(kube, MAPS, .timeout = 300 * MSEC), -ETIMEDOUT);
    ASSERT_RESULT(CALL(kube, CREATE_MAP("map")), 0);
}

static int failures_after_hurry(Journal *journal) {
    journal_hurry(journal);
    return journal_count(journal, "failed");
}

Test(watch, retries_never_run_out) {
    Relay *relay = relay_start();
    Journal *journal = following(client_behind(relay, (KubeOptions){0}), (WatchTarget){MAPS});
    relay_refuse(relay, true);
    relay_cut(relay);
    EVENTUALLY(failures_after_hurry(journal) > 20, "it gave up: %s", journal_text(journal));
    put_map("second", "");
    relay_refuse(relay, false);
    EVENTUALLY(failures_after_hurry(journal) && journal_count(journal, "+second"), "%s", journal_text(journal));
}

Test(watch, watches_that_fail_together_pause_and_then_retry_apart) {
    enum { WATCHES = 16 };
    Proxy *proxy = proxy_start();
    Kube *kube = client_through(proxy);
    Rule *refusal = proxy_fault(proxy, .times = WATCHES, .status = 503, .hold = true);
    for (int i = 0; i < WATCHES; i++)
        journal_start(kube, (WatchTarget){MAPS});
    EVENTUALLY(proxy_hits(refusal) == WATCHES, "only %d lists came", proxy_hits(refusal));
    proxy_forget(proxy);
    uint64_t failed_at = clock_now();
    proxy_lift(refusal);
    EVENTUALLY(proxy_count(proxy, "GET", NULL) == WATCHES, "not all tried again");
    Exchanges retries = proxy_requests(proxy, "GET", NULL);
    cr_assert_geq(retries.items[0].time - failed_at, 800 * MSEC);
    cr_assert_geq(retries.items[WATCHES - 1].time - retries.items[0].time, 100 * MSEC);
}

Test(watch, changes_after_a_restore_of_etcd_are_seen) {
    cluster_backup();
    Journal *journal = following(client_direct(), (WatchTarget){MAPS});
    put_many_maps(100, 0);
    journal_await(journal, "+map-99");
    cluster_restore();
    put_map("restored", "");
    EVENTUALLY(failures_after_hurry(journal) && journal_count(journal, "+restored"), "%s", journal_text(journal));
    cr_assert_eq(journal_count(journal, "listed"), 2);
    cr_assert_eq(journal_count(journal, "+first"), 1);
}

Test(watch, a_resume_point_that_the_server_has_forgotten_leads_to_a_list) {
    Proxy *proxy = proxy_start();
    Journal *journal = following(client_through(proxy), (WatchTarget){MAPS});
    Rule *resume = proxy_fault(proxy, .method = "WATCH", .hold = true);
    proxy_cut_watches(proxy, NULL);
    api_delete("ConfigMap", "first");
    put_map("second", "");
    cluster_compact();
    cluster_stop_apiserver();
    cluster_start_apiserver();
    proxy_lift(resume);
    journal_await(journal, "list +second listed");
}
