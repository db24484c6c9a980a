/* The requests that go over our own HTTP/2 connections, and what the Kubernetes client makes of their failures. */
#include "h2_server.h"

#include "base/text.h"
#include "client_suite.h"
#include "kube/client.h"
#include "support/mock.h"

static H2Server *server;
static HttpReply reply;
static Error err;

CLIENT_SUITE(h2);

static int call(const char *path, HttpRequest request) {
    request.url = arena_printf("%s%s", server->url, path);
    request.route.ca = request.route.ca ?: server->certificate.pem;
    request.timeout = request.timeout ?: PATIENCE;
    request.same_server = true;
    return http_call(http, &request, &reply, &err);
}

#define GET(path) call((path), (HttpRequest){0})
#define POST(path) call((path), (HttpRequest){.method = "POST", .body = "{}"})

static Kube *new_client(KubeOptions options) {
    Kube *kube;
    KubeConfig config = {.server = server->url, .ca = server->certificate.pem};
    cr_assert_eq(kube_new(loop, &config, &options, &kube, &err), 0, "%s", err.text);
    return kube;
}

static const char *filler(size_t size) {
    return memset(arena_alloc(size + 1), 'x', size);
}

Test(h2, large_headers_and_bodies_arrive_whole_on_one_connection) {
    server = h2_server_start(100);
    HttpRequest request = {.method = "PUT", .body = filler(3000000)};
    for (int i = 0; i < 3; i++)
        VEC_PUSH(&request.headers, arena_printf("X-Long-%d:  %s ", i, filler(40000)));
    for (int i = 0; i < 2; i++) {
        cr_assert_eq(call("/a?b=c", request), 0, "%s", err.text);
        cr_assert_eq(reply.status, 201);
        cr_assert_str_eq(reply.body, arena_printf("PUT %s /a?b=c 120000 3000000", text_after(server->url, "https://")));
        cr_assert_str_eq(http_header(&reply, "X-Answer"), "yes");
    }
    cr_assert_eq(server->connections, 1);
}

Test(h2, a_reply_that_is_not_whole_fails_and_its_write_may_have_landed) {
    server = h2_server_start(100);
    static const char *const paths[] = {"/reset", "/short", "/drop"};
    ARRAY_EACH(path, paths) {
        int before = server->requests;
        cr_expect_eq(POST(*path), -ECONNRESET, "%s: %s", *path, err.text);
        cr_expect(reply.sent, "%s", *path);
        cr_expect_eq(GET("/"), 0, "after %s: %s", *path, err.text);
        cr_expect_eq(server->requests, before + 2, "%s", *path);
    }
}

Test(h2, a_request_that_the_server_disowns_has_had_no_effect) {
    server = h2_server_start(100);
    static const char *const paths[] = {"/refuse", "/leave"};
    ARRAY_EACH(path, paths) {
        cr_expect_eq(POST(*path), -EAGAIN, "%s: %s", *path, err.text);
        cr_expect_not(reply.sent, "%s", *path);
        cr_expect_eq(GET("/"), 0, "after %s: %s", *path, err.text);
    }
    cr_assert_eq(server->connections, 2);
}

Test(h2, a_server_that_is_leaving_finishes_its_replies_and_the_next_request_connects_anew) {
    server = h2_server_start(100);
    cr_assert_eq(POST("/last"), 0, "%s", err.text);
    cr_assert_eq(POST("/"), 0, "%s", err.text);
    cr_assert_eq(server->connections, 2);
}

Test(h2, an_early_reply_or_one_past_the_limit_spoils_no_other) {
    server = h2_server_start(100);
    cr_assert_eq(call("/early", (HttpRequest){.method = "POST", .body = filler(3000000)}), 0, "%s", err.text);
    EVENTUALLY(server->cancelled == 1, "the upload goes on");
    cr_assert_eq(call("/", (HttpRequest){.reply_limit = 5}), -EFBIG);
    cr_assert_eq(GET("/"), 0, "%s", err.text);
    cr_assert_eq(server->connections, 1);
}

Test(h2, a_time_out_gives_up_a_silent_connection) {
    server = h2_server_start(100);
    cr_assert_eq(GET("/"), 0, "%s", err.text);
    cr_assert_eq(call("/hang", (HttpRequest){.timeout = 50 * MSEC}), -ETIMEDOUT);
    cr_assert_eq(GET("/"), 0, "%s", err.text);
    cr_assert_eq(server->connections, 2);
}

static int allow_once(const WriteGuard *guard, UNUSED uint64_t *deadline, Error *error) {
    return (*(int *)guard->owner)++ == 0 ? 0 : error_set(error, -ECANCELED, "no grant");
}

Test(h2, a_grant_that_ends_while_connecting_stops_the_write) {
    server = h2_server_start(100);
    int checks = 0;
    caller_current()->guard = (WriteGuard){allow_once, &checks};
    cr_assert_eq(POST("/"), -ECANCELED);
    cr_assert_not(reply.sent);
    cr_assert_eq(GET("/"), 0, "%s", err.text);
    cr_assert_eq(server->requests, 1);
    caller_current()->guard = (WriteGuard){0};
}

Test(h2, nothing_is_sent_to_an_untrusted_server_or_with_a_forged_line) {
    server = h2_server_start(100);
    cr_assert_eq(call("/", (HttpRequest){.route.ca = certificate_new().pem}), -EPROTO);
    cr_assert_eq(call("/", (HttpRequest){.route.server_name = "other.test"}), -EPROTO);
    cr_assert_eq(GET("/"), 0, "%s", err.text);
    HttpRequest forged = {0};
    VEC_PUSH(&forged.headers, "X-A: b\r\nX-C: d");
    cr_assert_eq(call("/", forged), -EINVAL);
    cr_assert_eq(GET("/a HTTP/1.1"), -EINVAL);
    cr_assert_eq(server->requests, 1);
}

static void start_hanging_calls(void *kube) {
    for (int i = 0; i < 5; i++)
        kube_start(kube, &(KubeRequest){.path = "/hang", .timeout = 2 * PATIENCE}, &(KubeHandler){0});
}

Test(h2, open_streams_at_the_servers_limit_hold_up_no_request) {
    server = h2_server_start(2);
    AUTO(kube_release) Kube *kube = new_client((KubeOptions){0});
    cr_assert_eq(kube_call(kube, &(KubeRequest){.path = "/"}, NULL, &err), 0, "%s", err.text);
    loop_call(loop, start_hanging_calls, kube);
    EVENTUALLY(server->requests == 6, "%d requests have come", server->requests);
    cr_assert_eq(kube_call(kube, &(KubeRequest){.path = "/"}, NULL, &err), 0, "%s", err.text);
    cr_assert_eq(server->connections, 3);
}

Test(h2, the_client_repeats_a_disowned_write_a_few_times_on_one_token_of_its_rate) {
    server = h2_server_start(100);
    AUTO(kube_release) Kube *kube = new_client((KubeOptions){.qps = 0.001, .burst = 1});
    KubeReply answer;
    KubeRequest write = {KUBE_CREATE, .path = "/refuse", .no_retry = true};
    cr_assert_eq(kube_call(kube, &write, &answer, &err), -ECONNREFUSED, "%s", err.text);
    cr_assert_not(answer.unknown);
    cr_assert_eq(server->requests, 6);
}

static MockReply answer_plainly(UNUSED const Exchange *request, UNUSED void *context) {
    return (MockReply){.body = "plain"};
}

Test(h2, a_server_without_it_gets_the_request_once_over_http_1) {
    Mock *mock = mock_start_tls(answer_plainly, NULL);
    HttpRequest request = {"POST", mock_url(mock), .route.insecure = true, .timeout = PATIENCE, .same_server = true};
    cr_assert_eq(http_call(http, &request, &reply, &err), -EAGAIN);
    cr_assert_eq(http_call(http, &request, &reply, &err), 0, "%s", err.text);
    cr_assert_str_eq(reply.body, "plain");
    cr_assert_eq(mock_count(mock, NULL, NULL), 1);
}
