/* libcurl makes the connection, with the kubeconfig's TLS settings and proxy, and wslay the frames. */
#include "etcd/tunnel.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "etcd/reply.h"
#include "kube/credentials.h"
#include "model/api.h"
#include "net/easy.h"
#include <openssl/rand.h>
#include <poll.h>
#include <wslay/wslay.h>

enum { CHANNEL_DATA, CHANNEL_ERROR, CHANNEL_COUNT };
enum { PORT_PREFIX = 2, READ_SIZE = 4096 };

struct Tunnel {
    Easy easy;
    wslay_event_context_ptr frames;
    Buf incoming, outgoing;     /* on the wire */
    Buf channel[CHANNEL_COUNT]; /* unframed */
    bool opened[CHANNEL_COUNT];
};

static int await_socket(const Tunnel *tunnel, short events, uint64_t deadline, Error *err) {
    curl_socket_t fd;
    if (curl_easy_getinfo(tunnel->easy.handle, CURLINFO_ACTIVESOCKET, &fd) != CURLE_OK || fd == CURL_SOCKET_BAD)
        return error_set(err, -ECONNRESET, "the port-forward was closed");
    uint64_t now = clock_now();
    if (now >= deadline || poll(&(struct pollfd){fd, events}, 1, (int)((deadline - now) / MSEC) + 1) == 0)
        return error_set(err, -ETIMEDOUT, "no answer came in time");
    return 0;
}

static int flush_wire(Tunnel *tunnel, uint64_t deadline, Error *err) {
    while (tunnel->outgoing.size > 0) {
        size_t sent = 0;
        CURLcode code = curl_easy_send(tunnel->easy.handle, tunnel->outgoing.data, tunnel->outgoing.size, &sent);
        if (code != CURLE_OK && code != CURLE_AGAIN)
            return error_set(err, -ECONNRESET, "the port-forward was closed");
        buf_consume(&tunnel->outgoing, sent);
        int r = code == CURLE_AGAIN ? await_socket(tunnel, POLLOUT, deadline, err) : 0;
        if (r < 0)
            return r;
    }
    return 0;
}

static int read_wire(Tunnel *tunnel, uint64_t deadline, Error *err) {
    while (clock_now() < deadline) {
        char bytes[READ_SIZE];
        size_t size = 0;
        CURLcode code = curl_easy_recv(tunnel->easy.handle, bytes, sizeof bytes, &size);
        if (code == CURLE_OK && size > 0) {
            buf_append(&tunnel->incoming, bytes, size);
            return 0;
        }
        if (code != CURLE_AGAIN)
            return error_set(err, -ECONNRESET, "the port-forward was closed");
        int r = await_socket(tunnel, POLLIN, deadline, err);
        if (r < 0)
            return r;
    }
    return error_set(err, -ETIMEDOUT, "no answer came in time");
}

static ssize_t give_bytes(wslay_event_context_ptr frames, uint8_t *into, size_t size, UNUSED int flags, void *context) {
    Tunnel *tunnel = context;
    size = MIN(size, tunnel->incoming.size);
    if (size == 0) {
        wslay_event_set_error(frames, WSLAY_ERR_WOULDBLOCK);
        return -1;
    }
    memcpy(into, tunnel->incoming.data, size);
    buf_consume(&tunnel->incoming, size);
    return (ssize_t)size;
}

static ssize_t take_bytes(UNUSED wslay_event_context_ptr frames, const uint8_t *bytes, size_t size, UNUSED int flags,
                          void *context) {
    buf_append(&((Tunnel *)context)->outgoing, bytes, size);
    return (ssize_t)size;
}

static int make_mask(UNUSED wslay_event_context_ptr frames, uint8_t *mask, size_t size, UNUSED void *context) {
    return RAND_bytes(mask, (int)size) == 1 ? 0 : -1;
}

static void take_message(UNUSED wslay_event_context_ptr frames, const struct wslay_event_on_msg_recv_arg *message,
                         void *context) {
    Tunnel *tunnel = context;
    if (message->opcode != WSLAY_BINARY_FRAME || message->msg_length == 0 || message->msg[0] >= CHANNEL_COUNT)
        return;
    unsigned number = message->msg[0];
    size_t skipped = tunnel->opened[number] ? 1 : 1 + PORT_PREFIX;
    tunnel->opened[number] = true;
    if (message->msg_length > skipped)
        buf_append(&tunnel->channel[number], message->msg + skipped, message->msg_length - skipped);
}

static int send_frames(Tunnel *tunnel, uint64_t deadline, Error *err) {
    if (wslay_event_send(tunnel->frames) != 0)
        return error_set(err, -EPROTO, "the port-forward's frames cannot be written");
    return flush_wire(tunnel, deadline, err);
}

static int connect_server(Tunnel *tunnel, const KubeConfig *config, uint64_t deadline, Error *err) {
    HttpRequest request = {.url = config->server,
                           .route = {.ca = config->ca,
                                     .certificate = config->certificate,
                                     .key = config->key,
                                     .server_name = config->tls_server_name,
                                     .insecure = config->insecure,
                                     .proxy = config->proxy_url}};
    int r = easy_prepare(&tunnel->easy, &request, err);
    if (r < 0)
        return r;
    CURL *handle = tunnel->easy.handle;
    long patience = (long)((deadline - MIN(clock_now(), deadline)) / MSEC) + 1;
    curl_easy_setopt(handle, CURLOPT_CONNECT_ONLY, 1L);
    curl_easy_setopt(handle, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(handle, CURLOPT_HTTPPROXYTUNNEL, 1L);
    curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT_MS, patience);
    curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, patience);
    CURLcode code = curl_easy_perform(handle);
    return code == CURLE_OK
               ? 0
               : error_set(err, easy_result(code, false), "connect to the API server: %s", curl_easy_strerror(code));
}

static int write_upgrade(Tunnel *tunnel, const KubeConfig *config, const char *pod, int port, Error *err) {
    Credentials *credentials;
    int r = credentials_new(config, &credentials, err);
    if (r < 0)
        return r;
    Identity identity = {0};
    r = credentials_get(credentials, &identity, err);
    Strings headers = {0};
    if (identity.authorization)
        VEC_PUSH(&headers, arena_printf("Authorization: %s", identity.authorization));
    credentials_free(credentials);
    if (r < 0)
        return r;
    VEC_EACH(header, &config->impersonation)
        VEC_PUSH(&headers, *header);

    const char *scheme_end = strstr(config->server, "://"), *host = scheme_end ? scheme_end + 3 : config->server;
    int host_size = (int)strcspn(host, "/");
    unsigned char nonce[16];
    RAND_bytes(nonce, sizeof nonce);
    VEC_PUSH(&headers, arena_printf("Host: %.*s", host_size, host));
    VEC_PUSH(&headers, arena_printf("Sec-WebSocket-Key: %s", base64_encode(nonce, sizeof nonce)));
    VEC_EACH(header, &headers)
        if (strpbrk(*header, "\r\n"))
            return error_set(err, -EINVAL, "the kubeconfig has a line break in a credential or the server");
    buf_printf(&tunnel->outgoing,
               "GET %s/api/v1/namespaces/" WORKLOAD_NAMESPACE "/pods/%s/portforward?ports=%d HTTP/1.1\r\n%s\r\n"
               "User-Agent: kcpd\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
               "Sec-WebSocket-Protocol: v4.channel.k8s.io\r\n\r\n",
               host + host_size, url_escape(pod), port, strings_join(&headers, "\r\n"));
    return 0;
}

static int read_upgrade(Tunnel *tunnel, const char *pod, uint64_t deadline, Error *err) {
    HttpReply reply = {0};
    int length = 0;
    while (length == 0) {
        int r = read_wire(tunnel, deadline, err);
        if (r < 0 && r != -ECONNRESET)
            return r;
        length = reply_parse(buf_text(&tunnel->incoming), tunnel->incoming.size, r < 0, &reply, err);
    }
    if (length < 0)
        return length;
    if (reply.status != 101) {
        log_debug("port-forward to %s: status %d: %s", pod, reply.status, text_cut(reply.body, 500));
        return error_set(err, -ECONNREFUSED, "the API server answered the port-forward to the pod %s with status %d",
                         pod, reply.status);
    }
    buf_consume(&tunnel->incoming, (size_t)length);
    return 0;
}

int tunnel_open(const KubeConfig *config, const char *pod, int port, uint64_t deadline, Tunnel **out, Error *err) {
    static const struct wslay_event_callbacks callbacks = {.recv_callback = give_bytes,
                                                           .send_callback = take_bytes,
                                                           .genmask_callback = make_mask,
                                                           .on_msg_recv_callback = take_message};
    AUTO(tunnel_release) Tunnel *tunnel = heap_alloc(sizeof *tunnel);
    if (wslay_event_context_client_init(&tunnel->frames, &callbacks, tunnel) != 0)
        return error_set(err, -ENOMEM, "start a WebSocket: %m");
    wslay_event_config_set_max_recv_msg_length(tunnel->frames, REPLY_LIMIT);
    int r = write_upgrade(tunnel, config, pod, port, err);
    if (r >= 0)
        r = connect_server(tunnel, config, deadline, err);
    if (r >= 0)
        r = flush_wire(tunnel, deadline, err);
    if (r >= 0)
        r = read_upgrade(tunnel, pod, deadline, err);
    if (r < 0)
        return r;
    *out = tunnel;
    tunnel = NULL;
    return 0;
}

void tunnel_release(Tunnel **slot) {
    Tunnel *tunnel = *slot;
    if (!tunnel)
        return;
    wslay_event_context_free(tunnel->frames);
    easy_release(&tunnel->easy);
    buf_release(&tunnel->incoming);
    buf_release(&tunnel->outgoing);
    ARRAY_EACH(channel, tunnel->channel)
        buf_release(channel);
    free(tunnel);
    *slot = NULL;
}

int tunnel_send(Tunnel *tunnel, const void *bytes, size_t size, uint64_t deadline, Error *err) {
    uint8_t *message = arena_take(size + 1);
    message[0] = CHANNEL_DATA;
    memcpy(message + 1, bytes, size);
    if (wslay_event_queue_msg(tunnel->frames, &(struct wslay_event_msg){WSLAY_BINARY_FRAME, message, size + 1}) != 0)
        return error_set(err, -ECONNRESET, "the port-forward was closed");
    return send_frames(tunnel, deadline, err);
}

int tunnel_receive(Tunnel *tunnel, Buf *into, uint64_t deadline, Error *err) {
    Buf *data = &tunnel->channel[CHANNEL_DATA], *complaint = &tunnel->channel[CHANNEL_ERROR];
    for (;;) {
        if (wslay_event_recv(tunnel->frames) != 0)
            return error_set(err, -EPROTO, "the port-forward sent a malformed frame");
        if (data->size > 0) {
            buf_append(into, data->data, data->size);
            buf_release(data);
            return 0;
        }
        if (complaint->size > 0) {
            log_debug("port-forward: %s", text_cut(complaint->data, 500));
            return error_set(err, -ECONNREFUSED, "the kubelet could not connect to the pod's port");
        }
        if (!wslay_event_want_read(tunnel->frames))
            return error_set(err, -ECONNRESET, "the port-forward was closed");
        int r = send_frames(tunnel, deadline, err); /* the answer to a ping */
        if (r >= 0)
            r = read_wire(tunnel, deadline, err);
        if (r < 0)
            return r;
    }
}
