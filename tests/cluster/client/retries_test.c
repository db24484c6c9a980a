/* What the client tries again and what it must not, and how it limits itself. */
#include "client.h"

#include <malloc.h>

static Proxy *proxy;
static Kube *kube;

static void setup(void) {
    cluster_setup();
    proxy = proxy_start();
    kube = client_through(proxy);
}

TestSuite(retries, .init = setup, .fini = cluster_teardown);

Test(retries, retry_after_is_waited_out) {
    proxy_fault(proxy, .nth = 1, .status = 429, .retry_after = 1);
    proxy_fault(proxy, .nth = 2, .status = 503, .retry_after = 1);
    ASSERT_RESULT(CALL(kube, CREATE_MAP("map")), 0);
    Exchanges tries = proxy_requests(proxy, "POST", NULL);
    cr_assert_eq(tries.count, 3);
    cr_assert_geq(tries.items[1].time - tries.items[0].time, SECOND);
}

Test(retries, a_refusal_that_invites_no_retry_is_returned_at_once) {
    const cJSON *random_name = yaml("{metadata: {generateName: map-}}");
    const struct {
        const char *why;
        Fault fault;
        KubeRequest request;
        int result;
        bool unknown;
    } rows[] = {
        {"no Retry-After", {.status = 429}, {CREATE_MAP("map")}, KUBE_THROTTLED, false},
        {"an eviction",
         {.status = 429, .retry_after = 1},
         {CREATE_MAP("map"), .no_retry = true},
         KUBE_THROTTLED,
         false},
        {"a server error", {.status = 500}, {CREATE_MAP("map")}, KUBE_SERVER_ERROR, true},
        {"a gateway's page", {.status = 502, .reply = "<html>"}, {MAPS}, KUBE_SERVER_ERROR, false},
        {"a second try could make a second object",
         {.status = 504, .retry_after = 1},
         {KUBE_CREATE, MAPS, .body = random_name},
         KUBE_SERVER_ERROR,
         true},
    };
    ARRAY_EACH(row, rows) {
        Rule *rule = proxy_add(proxy, row->fault);
        cr_expect_eq(kube_call(kube, &row->request, &reply, &err), row->result, "%s: %s", row->why, err.text);
        cr_expect_eq(reply.unknown, row->unknown, "%s", row->why);
        cr_expect_eq(proxy_hits(rule), 1, "%s", row->why);
        proxy_lift(rule);
    }
}

Test(retries, a_write_whose_reply_is_lost_is_not_sent_again) {
    ASSERT_RESULT(CALL(kube, MAPS), 0); /* libcurl resends only on a connection that it has used before */
    proxy_fault(proxy, .method = "POST", .nth = 1, .lose_reply = true);
    ASSERT_RESULT(CALL(kube, .verb = KUBE_CREATE, MAPS, .body = yaml("{metadata: {generateName: map-}}")), -ECONNRESET);
    cr_assert(reply.unknown);
    cr_assert_eq(proxy_count(proxy, "POST", NULL), 1);
    cr_assert_eq(api_count("ConfigMap", "default", NULL), 1);
}

Test(retries, a_read_whose_connection_breaks_is_sent_again) {
    proxy_fault(proxy, .nth = 1, .drop = true);
    ASSERT_RESULT(CALL(kube, MAPS), 0);
    cr_assert_eq(proxy_count(proxy, "GET", NULL), 2);
}

Test(retries, a_hung_write_times_out_with_an_unknown_outcome) {
    Rule *hang = proxy_fault(proxy, .method = "POST", .hang = true);
    EVENTUALLY(CALL(kube, CREATE_MAP("map"), .timeout = 300 * MSEC) == -ETIMEDOUT && reply.unknown, "%s", err.text);
    proxy_lift(hang);
    ASSERT_RESULT(CALL(kube, CREATE_MAP("map")), 0);
}

Test(retries, a_rejected_token_is_tried_only_twice) {
    proxy_fault(proxy, .status = 401);
    ASSERT_RESULT(CALL(kube, MAPS), KUBE_UNAUTHORIZED);
    cr_assert_eq(proxy_count(proxy, NULL, NULL), 2);
}

Test(retries, requests_beyond_the_burst_wait_for_the_rate) {
    Kube *limited = client_of(config_from(proxy_kubeconfig(proxy, NULL)), (KubeOptions){.qps = 20, .burst = 2});
    uint64_t start = clock_now();
    for (int i = 0; i < 8; i++)
        ASSERT_RESULT(CALL(limited, .path = "/version"), 0);
    cr_assert_geq(clock_now() - start, 6 * SECOND / 20);
}

Test(retries, a_watch_does_not_wait_for_the_rate) {
    Kube *limited = client_of(config_from(proxy_kubeconfig(proxy, NULL)), (KubeOptions){.qps = 0.001, .burst = 1});
    ASSERT_RESULT(CALL(limited, .path = "/version"), 0);
    Journal *journal = journal_start(limited, (WatchTarget){MAPS});
    journal_await(journal, "listed");
    put_map("map", "");
    journal_await(journal, "+map");
}

static int refuse(UNUSED const WriteGuard *guard, UNUSED uint64_t *deadline, Error *error) {
    return error_set(error, -ECANCELED, "no grant");
}

Test(retries, without_a_grant_only_reads_are_sent) {
    caller_current()->guard.check = refuse;
    ASSERT_RESULT(CALL(kube, CREATE_MAP("map")), KUBE_FENCED);
    cr_assert_not(reply.unknown);
    ASSERT_RESULT(CALL(kube, MAPS), 0);
    proxy_assert_no_writes(proxy);
}

static int refuse_once_tried(const WriteGuard *guard, uint64_t *deadline, Error *error) {
    return proxy_hits(guard->owner) > 0 ? refuse(guard, deadline, error) : 0;
}

Test(retries, a_grant_that_ends_during_a_pause_stops_the_retry) {
    Rule *throttle = proxy_fault(proxy, .nth = 1, .status = 429, .retry_after = 1);
    caller_current()->guard = (WriteGuard){refuse_once_tried, throttle};
    ASSERT_RESULT(CALL(kube, CREATE_MAP("map")), KUBE_FENCED);
    cr_assert_eq(proxy_count(proxy, "POST", NULL), 1);
}

static void send_good_and_bad_requests(Kube *direct, int rounds) {
    for (int i = 0; i < rounds; i++) {
        ARENA_SCOPE(scratch);
        cJSON *result;
        KubeRequest selected = {MAPS, .label_selector = arena_printf("round=%d", i)};
        bool as_expected = kube_list(direct, &selected, &result, &err) == 0 &&
                           kube_fetch(direct, &(KubeRequest){.path = "/livez/ping"}, &result, &err) == -EBADMSG &&
                           kube_get(direct, &kind_pod, "default", "absent", &result, &err) == KUBE_NOT_FOUND;
        if (!as_expected)
            test_fail("%s", err.text);
    }
}

/* Under a sanitizer the count stays 0, and the leak check takes its place. */
Test(retries, repeated_queries_and_unreadable_replies_leave_no_memory_behind) {
    enum { ROUNDS = 300, SMALLEST_BLOCK = 32 };
    Kube *direct = client_direct();
    send_good_and_bad_requests(direct, 50);
    size_t before = mallinfo2().uordblks;
    send_good_and_bad_requests(direct, ROUNDS);
    size_t after = mallinfo2().uordblks;
    cr_assert_lt(after, before + ROUNDS * SMALLEST_BLOCK + 65536, "from %zu to %zu bytes", before, after);
}
