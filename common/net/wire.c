#include "net/wire.h"

#include "base/clock.h"
#include "base/text.h"
#include <openssl/ssl.h>

static void on_handshake(const SSL *ssl, int where, UNUSED int result) {
    if (!(where & SSL_CB_HANDSHAKE_DONE))
        return;
    Wire *wire = SSL_CTX_get_app_data(SSL_get_SSL_CTX(ssl));
    const unsigned char *protocol;
    unsigned size;
    SSL_get0_alpn_selected(ssl, &protocol, &size);
    wire->speaks_h2 = size == 2 && memcmp(protocol, "h2", 2) == 0;
}

/* We make the offer ourselves: had libcurl made it, it would speak the protocol too. */
static CURLcode on_tls_setup(UNUSED CURL *handle, void *tls, void *wire) {
    static const unsigned char offer[] = "\x02h2\x08http/1.1";
    SSL_CTX_set_app_data(tls, wire);
    SSL_CTX_set_info_callback(tls, on_handshake);
    SSL_CTX_set_read_ahead(tls, 1); /* else each record costs two system calls */
    return SSL_CTX_set_alpn_protos(tls, offer, sizeof offer - 1) == 0 ? CURLE_OK : CURLE_OUT_OF_MEMORY;
}

static void await(Wire *wire, uint32_t event, bool wanted) {
    uint32_t events = wanted ? wire->events | event : wire->events & ~event;
    if (events != wire->events)
        sd_event_source_set_io_events(wire->source, events);
    wire->events = events;
}

static int on_ready(UNUSED sd_event_source *source, UNUSED int fd, uint32_t events, void *context) {
    Wire *wire = context;
    ARENA_SCOPE(scratch);
    wire->readable |= (events & ~(uint32_t)EPOLLOUT) != 0;
    wire->stir(wire->context);
    return 0;
}

static void end_rest(void *context) {
    await(context, EPOLLIN, true);
}

void wire_rest(Wire *wire, uint64_t deadline) {
    await(wire, EPOLLIN, false);
    loop_timer_set(wire->rest_timer, deadline);
}

static void fail(Wire *wire, CURLcode code) {
    if (wire->result == 0)
        wire->result = error_set(&wire->error, easy_result(code, wire->open), "%s", easy_explain(&wire->easy, code));
}

static void on_dialed(void *context, CURLcode code) {
    Wire *wire = context;
    curl_socket_t fd = CURL_SOCKET_BAD;
    if (code == CURLE_OK)
        code = curl_easy_getinfo(wire->easy.handle, CURLINFO_ACTIVESOCKET, &fd);
    if (code != CURLE_OK) {
        fail(wire, code);
    } else {
        wire->events = EPOLLIN;
        int r = sd_event_add_io(loop_event(wire->sockets->loop), &wire->source, fd, wire->events, on_ready, wire);
        if (r < 0)
            wire->result = error_set(&wire->error, -ECONNREFUSED, "poll the connection: %s", strerror(-r));
        wire->last_heard = clock_now();
        wire->open = wire->readable = r >= 0; /* the handshake may have read ahead */
        wire->easy.detail[0] = '\0';          /* of an address that was tried in vain */
    }
    wire->stir(wire->context);
}

/* The TLS hook gets an object of libcurl's own TLS library. */
static bool libcurl_shares_our_tls(void) {
    return text_after(curl_version_info(CURLVERSION_NOW)->ssl_version, "OpenSSL/3.") != NULL;
}

int wire_dial(Wire *wire, Sockets *sockets, const HttpRequest *request, LoopFn *stir, void *context, Error *err) {
    *wire = (Wire){.sockets = sockets, .completion = {on_dialed, wire}, .stir = stir, .context = context};
    int r = easy_prepare(&wire->easy, &(HttpRequest){.url = request->url, .route = request->route}, err);
    if (r < 0)
        return r;
    /* The hook could not tell a proxy's handshake from the server's. */
    if (!text_after(request->url, "https://") || wire->easy.tls_proxy || !libcurl_shares_our_tls())
        return error_set(err, -ENOTSUP, "HTTP/2 is left to libcurl on this route");
    CURL *handle = wire->easy.handle;
    curl_easy_setopt(handle, CURLOPT_CONNECT_ONLY, 1L);
    curl_easy_setopt(handle, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(handle, CURLOPT_SSL_ENABLE_ALPN, 0L);
    curl_easy_setopt(handle, CURLOPT_SSL_CTX_FUNCTION, on_tls_setup);
    curl_easy_setopt(handle, CURLOPT_SSL_CTX_DATA, wire);
    wire->rest_timer = loop_timer_new(sockets->loop, end_rest, wire);
    sockets_add(sockets, handle, &wire->completion);
    return 0;
}

void wire_close(Wire *wire) {
    sd_event_source_disable_unref(wire->source);
    loop_timer_free(wire->rest_timer);
    curl_multi_remove_handle(wire->sockets->multi, wire->easy.handle);
    easy_release(&wire->easy);
}

size_t wire_read(Wire *wire, void *bytes, size_t size) {
    size_t got = 0;
    CURLcode code = curl_easy_recv(wire->easy.handle, bytes, size, &got);
    wire->readable = code == CURLE_OK && got > 0;
    if (wire->readable)
        wire->sockets->last_heard = wire->last_heard = clock_now();
    else if (code == CURLE_OK)
        wire->result = error_set(&wire->error, -ECONNRESET, "the server closed the connection");
    else if (code != CURLE_AGAIN)
        fail(wire, code);
    return wire->readable ? got : 0;
}

size_t wire_write(Wire *wire, const void *bytes, size_t size) {
    size_t sent = 0;
    CURLcode code = curl_easy_send(wire->easy.handle, bytes, size, &sent);
    if (code != CURLE_OK && code != CURLE_AGAIN)
        fail(wire, code);
    await(wire, EPOLLOUT, code == CURLE_AGAIN);
    return code == CURLE_OK ? sent : 0;
}
