/* A kubeconfig's proxy-url, with real proxies on loopback: tinyproxy, microsocks, and socat for TLS. */
#include "client.h"
#include <arpa/inet.h>

CLUSTER_SUITE(proxies);

/* Keeps a port from other users for the length of the test. A server that sets SO_REUSEADDR can still listen there. */
static int reserve_port(void) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int holder = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    cr_assert(holder >= 0 && setsockopt(holder, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
              bind(holder, (struct sockaddr *)&address, size) == 0 &&
              getsockname(holder, (struct sockaddr *)&address, &size) == 0);
    return ntohs(address.sin_port);
}

static bool is_listening(int port) {
    struct sockaddr_in address = {AF_INET, htons((uint16_t)port), {htonl(INADDR_LOOPBACK)}};
    AUTO(fd_release) int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    return connect(probe, (struct sockaddr *)&address, sizeof address) == 0;
}

static Process *serve(int port, const char *program, const char *const *args) {
    Process *server = process_start(program, args, NULL);
    EVENTUALLY(is_listening(port), "%s does not listen", program);
    return server;
}

static Process *start_http_proxy(int port) {
    const char *settings = test_file("tinyproxy.conf", "Listen 127.0.0.1\nPort %d\nBasicAuth crew secret\n", port);
    return serve(port, "tinyproxy", ARGS("-d", "-c", settings));
}

static Kube *client_via(const char *proxy, int port, const char *cluster) {
    cJSON *entry = yaml("%s", cluster);
    json_set_string(entry, "proxy-url", arena_printf("%s@127.0.0.1:%d", proxy, port));
    return client_with(json_print(entry), arena_printf("{token: '%s'}", cluster_token()));
}

static void expect_watch_and_write(Kube *kube, const char *name) {
    Journal *journal = journal_start(kube, (WatchTarget){MAPS});
    journal_await(journal, "listed");
    ASSERT_RESULT(CALL(kube, CREATE_MAP(name)), 0);
    journal_await(journal, arena_printf("+%s", name));
}

static void expect_login_refused(Kube *kube) {
    ASSERT_RESULT(CALL(kube, CREATE_MAP("refused")), -ECONNREFUSED);
    cr_expect_not(reply.unknown);
    cr_expect_null(strstr(err.text, "wrong-password"), "%s", err.text);
}

Test(proxies, an_http_proxy_carries_everything_even_to_loopback_and_despite_no_proxy) {
    int port = reserve_port();
    start_http_proxy(port);
    setenv("NO_PROXY", "*", 1);
    expect_watch_and_write(client_via("http://crew:secret", port, "{}"), "plain");
    expect_watch_and_write(client_via("http://crew:secret", port, "{tls-server-name: kubernetes.default.svc}"),
                           "named");
    expect_login_refused(client_via("http://crew:wrong-password", port, "{}"));
}

Test(proxies, a_socks_proxy_carries_everything) {
    int port = reserve_port();
    serve(port, "microsocks", ARGS("-i", "127.0.0.1", "-p", arena_printf("%d", port), "-u", "crew", "-P", "secret"));
    expect_watch_and_write(client_via("socks5://crew:secret", port, "{}"), "plain");
    expect_watch_and_write(client_via("socks5://crew:secret", port, "{tls-server-name: kubernetes.default.svc}"),
                           "named");
    expect_login_refused(client_via("socks5://crew:wrong-password", port, "{}"));
}

Test(proxies, an_https_proxy_is_trusted_as_the_cluster_is) {
    int inner = reserve_port(), port = reserve_port();
    start_http_proxy(inner);
    Certificate certificate = certificate_new();
    serve(port, "socat",
          ARGS(arena_printf("OPENSSL-LISTEN:%d,bind=127.0.0.1,reuseaddr,fork,verify=0,cert=%s", port,
                            test_file("proxy.pem", "%s%s", certificate.pem, certificate.key)),
               arena_printf("TCP:127.0.0.1:%d", inner)));
    const char *proxy = "https://crew:secret";
    ASSERT_RESULT(CALL(client_via(proxy, port, "{}"), .path = "/version"), -EPROTO);

    test_file("bundle.crt", "%s%s", cluster_file("pki/ca.crt"), certificate.pem);
    expect_watch_and_write(client_via(proxy, port, "{certificate-authority: bundle.crt}"), "trusted");
    expect_watch_and_write(client_via(proxy, port, "{certificate-authority: null, insecure-skip-tls-verify: true}"),
                           "unchecked");
}

Test(proxies, one_that_is_down_is_not_bypassed) {
    ASSERT_RESULT(CALL(client_via("http://crew:secret", reserve_port(), "{}"), .path = "/version"), -ECONNREFUSED);
}
