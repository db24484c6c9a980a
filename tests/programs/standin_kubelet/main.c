/* The port-forward of a kubelet, and nothing else of one. A real API server passes WebSockets on to it.
 *
 *   standin_kubelet FOLDER CERTIFICATE KEY
 *
 * It listens on 127.0.0.1 and prints its port. FOLDER/POD holds the loopback "ADDRESS PORT" that stands for a pod. */
#include "base/buf.h"
#include "base/file.h"
#include "base/text.h"
#include "base/vec.h"
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <signal.h>
#include <wslay/wslay.h>

enum { CHUNK = 16384, CHANNEL_DATA = 0, CHANNEL_ERROR = 1 };

typedef struct Forward {
    SSL *tls;
    int pod;
    Buf incoming;
} Forward;

static const char *folder;

static ssize_t give_bytes(wslay_event_context_ptr frames, uint8_t *into, size_t size, UNUSED int flags, void *context) {
    Buf *incoming = &((Forward *)context)->incoming;
    size = MIN(size, incoming->size);
    if (size == 0) {
        wslay_event_set_error(frames, WSLAY_ERR_WOULDBLOCK);
        return -1;
    }
    memcpy(into, incoming->data, size);
    buf_consume(incoming, size);
    return (ssize_t)size;
}

static ssize_t send_bytes(UNUSED wslay_event_context_ptr frames, const uint8_t *bytes, size_t size, UNUSED int flags,
                          void *context) {
    return SSL_write(((Forward *)context)->tls, bytes, (int)size) > 0 ? (ssize_t)size : -1;
}

static void pass_on(UNUSED wslay_event_context_ptr frames, const struct wslay_event_on_msg_recv_arg *message,
                    void *context) {
    if (message->opcode == WSLAY_BINARY_FRAME && message->msg_length > 1)
        fd_write_all(((Forward *)context)->pod, message->msg + 1, message->msg_length - 1);
}

static void queue(wslay_event_context_ptr frames, char channel, const void *bytes, size_t size) {
    AUTO(buf_release) Buf message = {0};
    buf_append(&message, &channel, 1);
    buf_append(&message, bytes, size);
    wslay_event_queue_msg(frames, &(struct wslay_event_msg){WSLAY_BINARY_FRAME, (uint8_t *)message.data, message.size});
}

static bool read_more(Forward *forward) {
    char bytes[CHUNK];
    int size = SSL_read(forward->tls, bytes, sizeof bytes);
    if (size > 0)
        buf_append(&forward->incoming, bytes, (size_t)size);
    return size > 0;
}

static const char *between(const char *text, const char *start, const char *ends) {
    const char *found = strcasestr(text, start);
    return found ? arena_copy(found + strlen(start), strcspn(found + strlen(start), ends)) : "";
}

static bool connect_pod(int fd, const char *pod) {
    char *text;
    if (file_read(arena_printf("%s/%s", folder, pod), 100, &text, NULL, NULL) < 0)
        return false;
    Strings target = strings_split(text_trim(text), ' ');
    if (target.count != 2 || !text_after(target.items[0], "127."))
        return false;
    struct sockaddr_in address = {
        AF_INET, htons((uint16_t)strtol(target.items[1], NULL, 10)), {inet_addr(target.items[0])}};
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return connect(fd, (struct sockaddr *)&address, sizeof address) == 0;
}

static void accept_upgrade(const Forward *forward, const char *request) {
    const char *key =
        arena_printf("%s258EAFA5-E914-47DA-95CA-C5AB0DC85B11", between(request, "Sec-WebSocket-Key: ", "\r"));
    unsigned char digest[SHA_DIGEST_LENGTH];
    SHA1((const unsigned char *)key, strlen(key), digest);
    const char *reply = arena_printf("HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
                                     "Sec-WebSocket-Protocol: v4.channel.k8s.io\r\nSec-WebSocket-Accept: %s\r\n\r\n",
                                     base64_encode(digest, sizeof digest));
    SSL_write(forward->tls, reply, (int)strlen(reply));
}

static void relay(Forward *forward, const char *request) {
    static const struct wslay_event_callbacks callbacks = {
        .recv_callback = give_bytes, .send_callback = send_bytes, .on_msg_recv_callback = pass_on};
    wslay_event_context_ptr frames;
    wslay_event_context_server_init(&frames, &callbacks, forward);
    uint16_t port = htole16((uint16_t)strtol(between(request, "port=", " &"), NULL, 10));
    queue(frames, CHANNEL_DATA, &port, sizeof port);
    queue(frames, CHANNEL_ERROR, &port, sizeof port);
    wslay_event_queue_msg(frames, &(struct wslay_event_msg){WSLAY_PING, (const uint8_t *)"", 0});
    bool open = connect_pod(forward->pod, between(request, "/kube-system/", "/?"));
    if (!open)
        queue(frames, CHANNEL_ERROR, "connection refused", strlen("connection refused"));
    while (wslay_event_send(frames) == 0 && open) {
        struct pollfd ends[] = {{SSL_get_fd(forward->tls), POLLIN}, {forward->pod, POLLIN}};
        poll(ends, COUNT(ends), -1);
        if (ends[0].revents)
            open = read_more(forward) && wslay_event_recv(frames) == 0;
        char bytes[CHUNK];
        ssize_t size = ends[1].revents ? read(forward->pod, bytes, sizeof bytes) : 0;
        if (size > 0)
            queue(frames, CHANNEL_DATA, bytes, (size_t)size);
        else if (ends[1].revents)
            open = false;
    }
    wslay_event_context_free(frames);
}

static void *serve(void *tls) {
    ARENA_SCOPE(scratch);
    Forward forward = {tls, socket(AF_INET, SOCK_STREAM, 0)};
    bool open = SSL_accept(tls) == 1;
    while (open && !strstr(buf_text(&forward.incoming), "\r\n\r\n"))
        open = read_more(&forward);
    if (open) {
        const char *request = arena_strdup(forward.incoming.data);
        buf_release(&forward.incoming);
        accept_upgrade(&forward, request);
        relay(&forward, request);
    }
    buf_release(&forward.incoming);
    close(forward.pod);
    close(SSL_get_fd(tls));
    SSL_free(tls);
    return NULL;
}

int main(int argc, char **argv) {
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (argc != 4 || SSL_CTX_use_certificate_chain_file(context, argv[2]) != 1 ||
        SSL_CTX_use_PrivateKey_file(context, argv[3], SSL_FILETYPE_PEM) != 1 ||
        bind(listener, (struct sockaddr *)&address, sizeof address) < 0 || listen(listener, SOMAXCONN) < 0) {
        fputs("usage: standin_kubelet FOLDER CERTIFICATE KEY\n", stderr);
        _exit(EXIT_FAILURE);
    }
    folder = argv[1];
    signal(SIGPIPE, SIG_IGN);
    getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    fprintf(stderr, "listening on port %d\n", ntohs(address.sin_port));
    for (;;) {
        int fd = accept(listener, NULL, NULL);
        if (fd < 0)
            continue;
        setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
        SSL *tls = SSL_new(context);
        SSL_set_fd(tls, fd);
        pthread_t thread;
        if (pthread_create(&thread, NULL, serve, tls) == 0)
            pthread_detach(thread);
    }
}
