/* The HTTP server, over loopback. */
#include "base/text.h"
#include "net/server.h"
#include "support/fixture.h"
#include <arpa/inet.h>
#include <semaphore.h>

static Server *server;
static sem_t blocked, released;

static void handle(UNUSED void *context, const ServerRequest *request, ServerReply *reply) {
    if (server_query(request, "block")) {
        sem_post(&blocked);
        sem_wait(&released);
    }
    VEC_PUSH(&reply->headers, "X-Seen: yes");
    buf_printf(&reply->body, "<%s %s %s %s>", request->method, request->path, request->body,
               text_or(server_header(request, "x-name"), "-"));
}

static void setup(void) {
    test_setup();
    sem_init(&blocked, 0, 0);
    sem_init(&released, 0, 0);
    ServerOptions options = {"127.0.0.1:0", handle, .connection_limit = 4, .body_limit = 8, .idle_seconds = 1};
    cr_assert_eq(server_listen(&options, &server, NULL), 0);
}

static void teardown(void) {
    server_stop(server);
    test_teardown();
}

TestSuite(server, .init = setup, .fini = teardown);

static int send_text(const char *text) {
    uint16_t port = (uint16_t)strtoul(strchr(server_address(server), ':') + 1, NULL, 10);
    struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    cr_assert_eq(connect(fd, (struct sockaddr *)&address, sizeof address), 0);
    send(fd, text, strlen(text), MSG_NOSIGNAL);
    return fd;
}

static const char *read_to_end(int fd) {
    char *reply = arena_alloc(1024);
    recv(fd, reply, 1023, MSG_WAITALL);
    close(fd);
    return reply;
}

Test(server, a_handler_gets_the_whole_request) {
    const char *reply =
        read_to_end(send_text("PUT /a%20b?x=1 HTTP/1.0\r\nX-Name: n\r\nContent-Length: 8\r\n\r\n12345678"));
    cr_expect(strstr(reply, " 200 ") && strstr(reply, "X-Seen: yes") && strstr(reply, "<PUT /a b 12345678 n>"), "%s",
              reply);
}

Test(server, a_body_above_the_limit_is_refused) {
    cr_expect(strstr(read_to_end(send_text("PUT / HTTP/1.0\r\nContent-Length: 9\r\n\r\n")), " 413 "));
    cr_expect(strstr(read_to_end(send_text("PUT / HTTP/1.1\r\nHost: h\r\nConnection: close\r\n"
                                           "Transfer-Encoding: chunked\r\n\r\n9\r\n123456789\r\n0\r\n\r\n")),
                     " 413 "));
}

Test(server, a_blocked_handler_holds_up_nobody_and_outlasts_the_idle_limit) {
    int slow = send_text("GET /slow?block HTTP/1.0\r\n\r\n");
    sem_wait(&blocked);
    cr_expect(strstr(read_to_end(send_text("GET /quick HTTP/1.0\r\n\r\n")), "/quick"));
    for (int silent = 0; silent < 2; silent++)
        cr_expect_str_empty(read_to_end(send_text("")), "a silent connection is closed");
    sem_post(&released);
    cr_expect(strstr(read_to_end(slow), "/slow"));
}

Test(server, stalled_clients_give_way_to_a_new_one) {
    server_stop(server);
    ServerOptions options = {"127.0.0.1:0", handle, .connection_limit = 4, .idle_seconds = 3600};
    cr_assert_eq(server_listen(&options, &server, NULL), 0);
    int working = send_text("GET /working?block HTTP/1.0\r\n\r\n"), stalled[99];
    sem_wait(&blocked);
    const char *beginnings[] = {"", "GET / HTTP/1.0\r\nX-Name: ", "PUT / HTTP/1.0\r\nContent-Length: 8\r\n\r\n1234"};
    for (size_t i = 0; i < COUNT(stalled); i++)
        stalled[i] = send_text(beginnings[i % COUNT(beginnings)]);

    cr_expect(strstr(read_to_end(send_text("GET /probe HTTP/1.0\r\n\r\n")), "/probe"));
    cr_expect_str_empty(read_to_end(stalled[0]));
    sem_post(&released);
    cr_expect(strstr(read_to_end(working), "/working"));
}

Test(server, oversized_headers_are_refused) {
    const char *request = arena_printf("GET / HTTP/1.0\r\nX-Name: %0*d\r\n\r\n", 100000, 0);
    cr_expect_not(strstr(read_to_end(send_text(request)), " 200 "));
    cr_expect(strstr(read_to_end(send_text("GET / HTTP/1.0\r\n\r\n")), " 200 "));
}

Test(server, a_connection_is_closed_when_all_handlers_are_busy) {
    int held[4];
    ARRAY_EACH(fd, held) {
        *fd = send_text("GET /?block HTTP/1.0\r\n\r\n");
        sem_wait(&blocked);
    }
    int extra = send_text("GET /extra HTTP/1.0\r\n\r\n");
    cr_expect_str_empty(read_to_end(extra));
    ARRAY_EACH(fd, held)
        sem_post(&released);
    ARRAY_EACH(fd, held)
        cr_expect(strstr(read_to_end(*fd), " 200 "));
}

Test(server, a_port_in_use_is_named) {
    Server *second = NULL;
    Error err;
    cr_assert_eq(server_listen(&(ServerOptions){server_address(server), handle}, &second, &err), -EADDRINUSE);
    cr_expect(strstr(err.text, server_address(server)), "%s", err.text);
}
