#include "net/http.h"

#include "base/file.h"
#include "base/text.h"
#include "client_suite.h"
#include "net/easy.h"
#include "support/mock.h"

CLIENT_SUITE(http);

static MockReply answer(const Exchange *request, UNUSED void *context) {
    if (text_equal(request->path, "/moved"))
        return (MockReply){.status = 302, .headers = "Location: /elsewhere"};
    return (MockReply){
        .body = "0123456789", .hang = text_equal(request->path, "/hang"), .drop = text_equal(request->path, "/drop")};
}

static int call(const Mock *mock, const char *path, HttpRequest request, HttpReply *reply) {
    request.url = arena_printf("%s%s", mock_url(mock), path);
    request.timeout = request.timeout ? request.timeout : PATIENCE;
    return http_call(http, &request, reply, NULL);
}

static int refuse(UNUSED const WriteGuard *guard, UNUSED uint64_t *deadline, Error *err) {
    return error_set(err, -ECANCELED, "no grant");
}

Test(http, a_redirect_is_returned_and_not_followed) {
    Mock *mock = mock_start(answer, NULL);
    HttpReply reply;
    cr_assert_eq(call(mock, "/moved", (HttpRequest){0}, &reply), 0);
    cr_assert_str_eq(http_header(&reply, "location"), "/elsewhere");
    cr_assert_eq(mock_count(mock, "GET", "/elsewhere"), 0);
}

Test(http, a_write_is_not_sent_again_when_a_reused_connection_closes) {
    Mock *mock = mock_start(answer, NULL);
    HttpReply reply;
    cr_assert_eq(call(mock, "/", (HttpRequest){0}, NULL), 0);
    cr_assert_eq(call(mock, "/drop", (HttpRequest){.method = "POST", .body = "{}"}, &reply), -ECONNRESET);
    cr_assert(reply.sent);
    cr_assert_eq(mock_count(mock, "POST", "/drop"), 1);
}

Test(http, only_reads_leave_without_a_grant) {
    Mock *mock = mock_start(answer, NULL);
    caller_current()->guard.check = refuse;
    cr_expect_eq(call(mock, "/write", (HttpRequest){.method = "PUT"}, NULL), -ECANCELED);
    cr_expect_eq(call(mock, "/login", (HttpRequest){.method = "POST", .read_only = true}, NULL), 0);
    cr_expect_eq(call(mock, "/read", (HttpRequest){0}, NULL), 0);
    cr_expect_eq(mock_count(mock, "PUT", "/write"), 0);
}

Test(http, limits_on_time_and_size_end_a_call_and_spoil_no_other) {
    Mock *mock = mock_start(answer, NULL);
    cr_expect_eq(call(mock, "/hang", (HttpRequest){.timeout = 50 * MSEC}, NULL), -ETIMEDOUT);
    cr_expect_eq(call(mock, "/", (HttpRequest){.reply_limit = 9}, NULL), -EFBIG);
    cr_expect_eq(call(mock, "/", (HttpRequest){.reply_limit = 10}, NULL), 0);
}

Test(http, a_line_break_cannot_forge_a_header) {
    Mock *mock = mock_start(answer, NULL);
    HttpRequest request = {0};
    VEC_PUSH(&request.headers, "X-Name: a\r\nX-Forged: b");
    cr_expect_eq(call(mock, "/", request, NULL), -EINVAL);
    cr_expect_eq(mock_count(mock, "GET", "/"), 0);
}

Test(http, a_server_is_trusted_only_by_its_ca_and_name) {
    Mock *mock = mock_start_tls(answer, NULL);
    char *ca;
    cr_assert_eq(file_read(mock_ca_file(mock), 1 << 20, &ca, NULL, NULL), 0);
    cr_expect_eq(call(mock, "/", (HttpRequest){0}, NULL), -EPROTO);
    cr_expect_eq(call(mock, "/", (HttpRequest){.route.ca = ca}, NULL), 0);
    cr_expect_eq(call(mock, "/", (HttpRequest){.route = {.ca = ca, .server_name = "localhost"}}, NULL), 0);
    cr_expect_eq(call(mock, "/", (HttpRequest){.route = {.ca = ca, .server_name = "other.test"}}, NULL), -EPROTO);
}

Test(http, the_environment_names_a_proxy_for_all_but_loopback) {
    setenv("HTTPS_PROXY", "http://secure.test", 1);
    setenv("HTTP_PROXY", "http://plain.test", 1);
    cr_expect_str_eq(easy_default_proxy("https", "api.test"), "http://secure.test");
    cr_expect_str_eq(easy_default_proxy("http", "api.test"), "http://plain.test");
    cr_expect_str_eq(easy_default_proxy("https", "127.0.0.9"), "");
    cr_expect_str_eq(easy_default_proxy("https", "[::1]"), "");
}
