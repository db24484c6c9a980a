/* libmicrohttpd on a free loopback port. Recorded requests live in the server's own arena. */
#include "support/internal/server.h"

#include "base/buf.h"
#include "base/text.h"
#include "support/certificate.h"
#include "support/fixture.h"
#include <arpa/inet.h>
#include <poll.h>
#include <stdatomic.h>
#include <strings.h>

struct Server {
    struct MHD_Daemon *daemon;
    const char *url, *ca_file;
    ServeFn *serve;
    void *context;
    atomic_bool draining;
    pthread_mutex_t mutex; /* guards the rest, and each record's status */
    Arena arena;
    VEC(Exchange *) records;
};

/* A request that is still arriving. */
typedef struct Arrival {
    char *target;
    Buf body;
    bool begun;
} Arrival;

static void *begin_request(UNUSED void *context, const char *target, UNUSED struct MHD_Connection *connection) {
    Arrival *arrival = heap_alloc(sizeof *arrival);
    arrival->target = heap_strdup(target);
    return arrival;
}

static void end_request(UNUSED void *context, UNUSED struct MHD_Connection *connection, void **state,
                        UNUSED enum MHD_RequestTerminationCode reason) {
    Arrival *arrival = *state;
    if (!arrival)
        return;
    free(arrival->target);
    buf_release(&arrival->body);
    free(arrival);
    *state = NULL;
}

static enum MHD_Result append_header(void *headers, UNUSED enum MHD_ValueKind kind, const char *name,
                                     const char *value) {
    buf_printf(headers, "%s: %s\n", name, value);
    return MHD_YES;
}

static Exchange *record(Server *server, struct MHD_Connection *connection, const char *method, const Arrival *arrival) {
    AUTO(buf_release) Buf headers = {0};
    MHD_get_connection_values(connection, MHD_HEADER_KIND, append_header, &headers);
    size_t path_size = strcspn(arrival->target, "?");

    LOCK(&server->mutex);
    ARENA_USE(&server->arena);
    Exchange *exchange = arena_alloc(sizeof *exchange);
    *exchange = (Exchange){
        .method = arena_strdup(method),
        .path = arena_copy(arrival->target, path_size),
        .query = arena_strdup(arrival->target[path_size] ? arrival->target + path_size + 1 : ""),
        .headers = arena_strdup(buf_text(&headers)),
        .body = arena_copy(buf_text(&arrival->body), arrival->body.size),
        .body_size = arrival->body.size,
        .time = clock_now(),
    };
    VEC_PUSH(&server->records, exchange);
    return exchange;
}

static enum MHD_Result handle(void *context, struct MHD_Connection *connection, UNUSED const char *path,
                              const char *method, UNUSED const char *version, const char *bytes, size_t *size,
                              void **state) {
    Server *server = context;
    Arrival *arrival = *state;
    if (!arrival->begun || *size > 0) {
        if (*size > 0)
            buf_append(&arrival->body, bytes, *size);
        arrival->begun = true;
        *size = 0;
        return MHD_YES;
    }
    ARENA_SCOPE(scratch);
    Visit visit = {server, connection, record(server, connection, method, arrival)};
    server->serve(&visit, server->context);
    return visit.request->status ? MHD_YES : MHD_NO;
}

static void drain(void *context) {
    Server *server = context;
    server->draining = true;
}

static void stop(void *context) {
    Server *server = context;
    MHD_stop_daemon(server->daemon);
    arena_release(&server->arena);
    free(server);
}

Server *server_start(bool tls, ServeFn *serve, void *context) {
    Certificate certificate = tls ? certificate_new() : (Certificate){0};
    struct MHD_OptionItem tls_options[] = {
        {tls ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END, 0, (void *)certificate.pem},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, (void *)certificate.key},
        {MHD_OPTION_END},
    };
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    Server *server = heap_alloc(sizeof *server);
    server->serve = serve;
    server->context = context;
    pthread_mutex_init(&server->mutex, NULL);
    server->daemon = MHD_start_daemon(
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC | (tls ? MHD_USE_TLS : 0), 0, NULL,
        NULL, handle, server, MHD_OPTION_SOCK_ADDR, &address, MHD_OPTION_URI_LOG_CALLBACK, begin_request, NULL,
        MHD_OPTION_NOTIFY_COMPLETED, end_request, NULL, MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)256 << 10,
        MHD_OPTION_ARRAY, tls_options, MHD_OPTION_END);
    if (!server->daemon)
        test_fail("cannot start an HTTP server on loopback");
    int port = MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_BIND_PORT)->port;
    server->url = arena_printf("%s://127.0.0.1:%d", tls ? "https" : "http", port);
    server->ca_file = certificate.file;
    test_at_end(END_FAULTS, drain, server);
    test_at_end(END_SERVERS, stop, server);
    return server;
}

const char *server_url(const Server *server) {
    return server->url;
}

const char *server_ca_file(const Server *server) {
    return server->ca_file;
}

bool server_draining(const Server *server) {
    return server->draining;
}

Exchanges server_requests(Server *server, const char *method, const char *path) {
    LOCK(&server->mutex);
    Exchanges found = {0};
    VEC_EACH(exchange, &server->records) {
        if (exchange_matches(*exchange, method, path))
            VEC_PUSH(&found, **exchange);
    }
    return found;
}

int server_count(Server *server, const char *method, const char *path) {
    ARENA_SCOPE(scratch);
    return (int)server_requests(server, method, path).count;
}

void server_forget(Server *server) {
    LOCK(&server->mutex);
    server->records.count = 0;
}

bool visit_wanted(const Visit *visit, int wait_msec) {
    int socket = MHD_get_connection_info(visit->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    return poll(&(struct pollfd){.fd = socket, .events = POLLRDHUP}, 1, wait_msec) <= 0;
}

bool header_is_local(const char *line) {
    static const char *const names[] = {
        "Host:", "Connection:", "Content-Length:", "Transfer-Encoding:", "Accept-Encoding:", "Expect:", "Date:"};
    ARRAY_EACH(name, names) {
        if (strncasecmp(line, *name, strlen(*name)) == 0)
            return true;
    }
    return false;
}

void visit_respond(const Visit *visit, int status, const char *headers, struct MHD_Response *response) {
    Strings lines = strings_split(headers, '\n');
    VEC_EACH(line, &lines) {
        const char *colon = strchr(*line, ':');
        if (colon && !header_is_local(*line))
            MHD_add_response_header(response, arena_copy(*line, (size_t)(colon - *line)), text_trim(colon + 1));
    }
    if (!MHD_get_response_header(response, "Content-Type"))
        MHD_add_response_header(response, "Content-Type", "application/json");
    if (MHD_queue_response(visit->connection, (unsigned)status, response) == MHD_YES) {
        LOCK(&visit->server->mutex);
        visit->request->status = status;
    }
    MHD_destroy_response(response);
}

void visit_answer(const Visit *visit, int status, const char *headers, const char *body, size_t size) {
    visit_respond(visit, status, headers, MHD_create_response_from_buffer(size, (void *)body, MHD_RESPMEM_MUST_COPY));
}
