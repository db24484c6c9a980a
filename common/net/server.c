/* The HTTP server, on libmicrohttpd. We open the socket ourselves, so that a failure names its cause. */
#include "net/server.h"

#include "base/text.h"
#include "net/seats.h"
#include <microhttpd.h>
#include <netdb.h>
#include <netinet/in.h>
#include <stdio.h>

enum { DEFAULT_CONNECTIONS = 64, DEFAULT_BODY_LIMIT = 1 << 20, DEFAULT_IDLE_SECONDS = 10, BACKLOG = 128 };

static const char plain_text[] = "text/plain; charset=utf-8";

struct Server {
    ServerOptions options;
    struct MHD_Daemon *daemon;
    Seats seats;
    char address[INET6_ADDRSTRLEN + 32];
};

/* A request's body, while it arrives. */
typedef struct Upload {
    Buf body;
    size_t received;
} Upload;

static int split_address(const char *address, const char **host, const char **port, Error *err) {
    const char *colon = strrchr(address, ':');
    int64_t number = 0;
    if (!colon || !text_to_int(colon + 1, &number) || number < 0 || number > UINT16_MAX)
        return error_set(err, -EINVAL, "\"%s\" has no port from 0 to 65535; write host:port or :port", address);
    size_t size = (size_t)(colon - address);
    bool bracketed = size > 2 && address[0] == '[' && colon[-1] == ']';
    *host = bracketed ? arena_copy(address + 1, size - 2) : arena_copy(address, size);
    *port = arena_printf("%d", (int)number);
    if (strpbrk(*host, bracketed ? "[]/@ \t" : "[]/@ \t:"))
        return error_set(err, -EINVAL, "\"%s\" has a malformed host; write host:port, [::1]:port or :port", address);
    return 0;
}

int server_check_address(const char *address, Error *err) {
    ARENA_SCOPE(scratch);
    const char *host = NULL, *port = NULL;
    return split_address(address, &host, &port, err);
}

static int listen_at(const struct addrinfo *info) {
    int fd = socket(info->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0)
        return -errno;
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (info->ai_family == AF_INET6)
        setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
    if (bind(fd, info->ai_addr, info->ai_addrlen) == 0 && listen(fd, BACKLOG) == 0)
        return fd;
    int r = -errno;
    close(fd);
    return r;
}

/* Of a name's addresses, the first of IPv4 is taken if there is one. */
static int listen_on_host(const char *host, const char *port, Error *err) {
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV}, *found = NULL;
    int r = getaddrinfo(host, port, &hints, &found);
    if (r != 0 || !found)
        return error_set(err, -EINVAL, "%s", gai_strerror(r));
    const struct addrinfo *chosen = found;
    while (chosen && chosen->ai_family != AF_INET)
        chosen = chosen->ai_next;
    int fd = listen_at(chosen ? chosen : found);
    freeaddrinfo(found);
    return fd < 0 ? error_set(err, fd, "%m") : fd;
}

static int open_listener(const char *address, Error *err) {
    ARENA_SCOPE(scratch);
    const char *host = NULL, *port = NULL;
    int r = split_address(address, &host, &port, err);
    if (r < 0)
        return r;
    int fd = listen_on_host(text_or(host, "::"), port, err);
    if (fd < 0 && text_empty(host))
        fd = listen_on_host("0.0.0.0", port, err);
    return fd < 0 ? error_wrap(err, fd, "listen on %s", address) : fd;
}

static void note_address(Server *server, int fd) {
    struct sockaddr_storage bound = {0};
    socklen_t size = sizeof bound;
    char host[INET6_ADDRSTRLEN + 16] = "", port[8] = "";
    if (getsockname(fd, (struct sockaddr *)&bound, &size) == 0)
        getnameinfo((struct sockaddr *)&bound, size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV);
    snprintf(server->address, sizeof server->address, strchr(host, ':') ? "[%s]:%s" : "%s:%s", host, port);
}

static enum MHD_Result send_reply(struct MHD_Connection *connection, ServerReply *reply) {
    struct MHD_Response *response =
        MHD_create_response_from_buffer(reply->body.size, reply->body.data, MHD_RESPMEM_MUST_COPY);
    buf_release(&reply->body);
    if (!response)
        return MHD_NO;
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, reply->content_type);
    VEC_EACH(line, &reply->headers) {
        const char *colon = strchr(*line, ':');
        if (colon)
            MHD_add_response_header(response, arena_copy(*line, (size_t)(colon - *line)), text_trim(colon + 1));
    }
    enum MHD_Result result = MHD_queue_response(connection, (unsigned)reply->status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result refuse_body(const Server *server, struct MHD_Connection *connection) {
    ServerReply reply = {.status = 413, .content_type = plain_text};
    buf_printf(&reply.body, "the body is larger than %zu bytes\n", server->options.body_limit);
    return send_reply(connection, &reply);
}

static bool announces_too_much(const Server *server, const ServerRequest *request) {
    const char *length = server_header(request, MHD_HTTP_HEADER_CONTENT_LENGTH);
    return length && strtoull(length, NULL, 10) > server->options.body_limit;
}

/* No reply can be sent amid a body. So one of unknown length is read on for a while past the limit, to get its 413. */
static enum MHD_Result take_piece(const Server *server, Upload *upload, const char *piece, size_t *size) {
    upload->received += *size;
    if (upload->received <= server->options.body_limit)
        buf_append(&upload->body, piece, *size);
    *size = 0;
    return upload->received <= server->options.body_limit + DEFAULT_BODY_LIMIT ? MHD_YES : MHD_NO;
}

/* Called once for the headers, once for each piece of the body, and once at its end. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection, const char *path,
                                  const char *method, UNUSED const char *version, const char *piece, size_t *piece_size,
                                  void **state) {
    ARENA_SCOPE(scratch);
    Server *server = context;
    ServerRequest request = {text_equal(method, "HEAD") ? "GET" : method, path, .connection = connection};
    Upload *upload = *state;
    if (!upload) {
        *state = heap_alloc(sizeof(Upload));
        return announces_too_much(server, &request) ? refuse_body(server, connection) : MHD_YES;
    }
    if (*piece_size > 0)
        return take_piece(server, upload, piece, piece_size);
    if (upload->received > server->options.body_limit)
        return refuse_body(server, connection);
    request.body = buf_text(&upload->body);
    request.size = upload->body.size;
    ServerReply reply = {.status = 200, .content_type = plain_text};
    Seat *seat = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    if (!seat_hold(&server->seats, seat))
        return MHD_NO;
    server->options.handle(server->options.context, &request, &reply);
    seat_release(&server->seats, seat);
    return send_reply(connection, &reply);
}

static void on_request_ended(UNUSED void *context, UNUSED struct MHD_Connection *connection, void **state,
                             UNUSED enum MHD_RequestTerminationCode reason) {
    Upload *upload = *state;
    if (upload)
        buf_release(&upload->body);
    free(upload);
    *state = NULL;
}

static void on_connection(void *seats, struct MHD_Connection *connection, void **seat,
                          enum MHD_ConnectionNotificationCode event) {
    if (event == MHD_CONNECTION_NOTIFY_STARTED)
        *seat = seat_take(seats, MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
    else
        seat_leave(seats, *seat);
}

int server_listen(const ServerOptions *options, Server **out, Error *err) {
    int fd = open_listener(options->address, err);
    if (fd < 0)
        return fd;
    Server *server = heap_alloc(sizeof *server);
    server->options = *options;
    server->options.body_limit = options->body_limit ?: DEFAULT_BODY_LIMIT;
    note_address(server, fd);
    seats_init(&server->seats, options->connection_limit ?: DEFAULT_CONNECTIONS);
    struct MHD_OptionItem settings[] = {
        {MHD_OPTION_LISTEN_SOCKET, fd, NULL},
        /* A connection that has lost its seat counts here until its thread has ended. */
        {MHD_OPTION_CONNECTION_LIMIT, server->seats.limit + BACKLOG, NULL},
        {MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)on_connection, &server->seats},
        {MHD_OPTION_CONNECTION_TIMEOUT, options->idle_seconds ?: DEFAULT_IDLE_SECONDS, NULL},
        {MHD_OPTION_END, 0, NULL},
    };
    server->daemon = MHD_start_daemon(MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC, 0,
                                      NULL, NULL, on_request, server, MHD_OPTION_NOTIFY_COMPLETED, on_request_ended,
                                      NULL, MHD_OPTION_ARRAY, settings, MHD_OPTION_END);
    if (!server->daemon) {
        free(server); /* libmicrohttpd has closed the socket */
        return error_set(err, -EIO, "serve on %s: out of threads or file descriptors", options->address);
    }
    *out = server;
    return 0;
}

void server_stop(Server *server) {
    if (server)
        MHD_stop_daemon(server->daemon);
    free(server);
}

const char *server_address(const Server *server) {
    return server->address;
}

const char *server_header(const ServerRequest *request, const char *name) {
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

const char *server_query(const ServerRequest *request, const char *name) {
    const char *value = NULL;
    if (MHD_lookup_connection_value_n(request->connection, MHD_GET_ARGUMENT_KIND, name, strlen(name), &value, NULL) !=
        MHD_YES)
        return NULL;
    return value ? value : "";
}
