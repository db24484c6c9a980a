#include "h2_server.h"

#include "base/text.h"
#include "support/fixture.h"
#include <arpa/inet.h>
#include <nghttp2/nghttp2.h>
#include <openssl/ssl.h>
#include <signal.h>
#include <stdio.h>

enum { CONNECTION_LIMIT = 16 };

typedef struct Request {
    char method[16], authority[64], path[64];
    size_t header_size, body_size;
} Request;

typedef struct Client {
    int fd;
    pthread_t thread;
    bool dropped;
} Client;

static H2Server server;
static SSL_CTX *tls;
static unsigned limit;
static int listener;
static pthread_t acceptor;
static Client clients[CONNECTION_LIMIT];

static int on_begin(nghttp2_session *session, const nghttp2_frame *frame, UNUSED void *client) {
    return nghttp2_session_set_stream_user_data(session, frame->hd.stream_id, arena_alloc(sizeof(Request)));
}

static int on_field(nghttp2_session *session, const nghttp2_frame *frame, const uint8_t *name, UNUSED size_t name_size,
                    const uint8_t *value, size_t size, UNUSED uint8_t flags, UNUSED void *client) {
    Request *request = nghttp2_session_get_stream_user_data(session, frame->hd.stream_id);
    if (text_equal((const char *)name, ":method"))
        snprintf(request->method, sizeof request->method, "%s", value);
    else if (text_equal((const char *)name, ":authority"))
        snprintf(request->authority, sizeof request->authority, "%s", value);
    else if (text_equal((const char *)name, ":path"))
        snprintf(request->path, sizeof request->path, "%s", value);
    else if (text_after((const char *)name, "x-"))
        request->header_size += size;
    return 0;
}

static int on_data(nghttp2_session *session, UNUSED uint8_t flags, int32_t id, UNUSED const uint8_t *bytes, size_t size,
                   UNUSED void *client) {
    ((Request *)nghttp2_session_get_stream_user_data(session, id))->body_size += size;
    return 0;
}

static ssize_t read_answer(UNUSED nghttp2_session *session, UNUSED int32_t id, uint8_t *bytes, size_t room,
                           uint32_t *flags, nghttp2_data_source *source, UNUSED void *client) {
    const Request *request = source->ptr;
    if (text_equal(request->path, "/reset"))
        return NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;
    *flags |= NGHTTP2_DATA_FLAG_EOF;
    return snprintf((char *)bytes, room, "%s %s %s %zu %zu", request->method, request->authority, request->path,
                    request->header_size, request->body_size);
}

static nghttp2_nv field(const char *name, const char *value) {
    return (nghttp2_nv){(uint8_t *)name, (uint8_t *)value, strlen(name), strlen(value)};
}

static int answer(nghttp2_session *session, int32_t id, Request *request, Client *client) {
    const char *path = request->path;
    server.requests++;
    client->dropped |= text_equal(path, "/drop");
    if (client->dropped || text_equal(path, "/hang"))
        return 0;
    if (text_after(path, "/refuse"))
        return nghttp2_submit_rst_stream(session, 0, id, NGHTTP2_REFUSED_STREAM);
    if (text_equal(path, "/leave"))
        return nghttp2_submit_goaway(session, 0, MAX(id - 2, 0), NGHTTP2_NO_ERROR, NULL, 0);
    if (text_equal(path, "/last"))
        nghttp2_submit_goaway(session, 0, id, NGHTTP2_NO_ERROR, NULL, 0);
    nghttp2_nv fields[] = {field(":status", "201"), field("x-answer", "yes "), field("content-length", "9999")};
    return nghttp2_submit_response(session, id, fields, COUNT(fields) - !text_equal(path, "/short"),
                                   &(nghttp2_data_provider){{.ptr = request}, read_answer});
}

static int on_frame(nghttp2_session *session, const nghttp2_frame *frame, void *client) {
    server.cancelled += frame->hd.type == NGHTTP2_RST_STREAM && frame->rst_stream.error_code == NGHTTP2_CANCEL;
    Request *request = nghttp2_session_get_stream_user_data(session, frame->hd.stream_id);
    if (!request || (frame->hd.type != NGHTTP2_HEADERS && frame->hd.type != NGHTTP2_DATA))
        return 0;
    bool due = text_equal(request->path, "/early") ? frame->hd.type == NGHTTP2_HEADERS
                                                   : frame->hd.flags & NGHTTP2_FLAG_END_STREAM;
    return due ? answer(session, frame->hd.stream_id, request, client) : 0;
}

static nghttp2_session *new_session(Client *client) {
    nghttp2_session_callbacks *callbacks;
    nghttp2_session *session;
    nghttp2_session_callbacks_new(&callbacks);
    nghttp2_session_callbacks_set_on_begin_headers_callback(callbacks, on_begin);
    nghttp2_session_callbacks_set_on_header_callback(callbacks, on_field);
    nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, on_data);
    nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks, on_frame);
    nghttp2_session_server_new(&session, callbacks, client);
    nghttp2_session_callbacks_del(callbacks);
    nghttp2_submit_settings(session, 0, &(nghttp2_settings_entry){NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS, limit}, 1);
    return session;
}

static void *serve(void *context) {
    Client *client = context;
    ARENA_SCOPE(requests);
    SSL *ssl = SSL_new(tls);
    SSL_set_fd(ssl, client->fd);
    nghttp2_session *session = new_session(client);
    for (bool open = SSL_accept(ssl) == 1; open && !client->dropped;) {
        const uint8_t *out;
        for (ssize_t size; (size = nghttp2_session_mem_send(session, &out)) > 0;)
            SSL_write(ssl, out, (int)size);
        uint8_t in[4096];
        int size = SSL_read(ssl, in, sizeof in);
        open = size > 0 && nghttp2_session_mem_recv(session, in, (size_t)size) >= 0;
    }
    shutdown(client->fd, SHUT_RDWR);
    nghttp2_session_del(session);
    SSL_free(ssl);
    return NULL;
}

static void *accept_clients(UNUSED void *unused) {
    for (int fd; server.connections < CONNECTION_LIMIT && (fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;) {
        Client *client = &clients[server.connections++];
        client->fd = fd;
        pthread_create(&client->thread, NULL, serve, client);
    }
    return NULL;
}

static void stop(UNUSED void *unused) {
    shutdown(listener, SHUT_RDWR);
    pthread_join(acceptor, NULL);
    close(listener);
    for (int i = 0; i < server.connections; i++) {
        shutdown(clients[i].fd, SHUT_RDWR);
        pthread_join(clients[i].thread, NULL);
        close(clients[i].fd);
    }
    SSL_CTX_free(tls);
}

static int choose_h2(UNUSED SSL *ssl, const unsigned char **out, unsigned char *size, const unsigned char *offer,
                     unsigned offer_size, UNUSED void *unused) {
    int chosen = nghttp2_select_next_protocol((unsigned char **)out, size, offer, offer_size);
    return chosen == 1 ? SSL_TLSEXT_ERR_OK : SSL_TLSEXT_ERR_ALERT_FATAL;
}

H2Server *h2_server_start(unsigned stream_limit) {
    signal(SIGPIPE, SIG_IGN);
    limit = stream_limit;
    server.certificate = certificate_new();
    tls = SSL_CTX_new(TLS_server_method());
    cr_assert_eq(SSL_CTX_use_certificate_chain_file(tls, server.certificate.file), 1);
    cr_assert_eq(SSL_CTX_use_PrivateKey_file(tls, test_file("key", "%s", server.certificate.key), SSL_FILETYPE_PEM), 1);
    SSL_CTX_set_alpn_select_cb(tls, choose_h2, NULL);

    struct sockaddr_in address = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    cr_assert(bind(listener, (struct sockaddr *)&address, size) == 0 && listen(listener, CONNECTION_LIMIT) == 0 &&
              getsockname(listener, (struct sockaddr *)&address, &size) == 0);
    server.url = arena_printf("https://127.0.0.1:%d", ntohs(address.sin_port));
    pthread_create(&acceptor, NULL, accept_clients, NULL);
    test_at_end(END_SERVERS, stop, NULL);
    return &server;
}
