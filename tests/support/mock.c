/* A server that asks the test's handler for each answer. */
#include "support/mock.h"

#include "base/text.h"
#include "support/internal/server.h"

struct Mock {
    Server *server;
    MockHandler *handler;
    void *context;
    pthread_mutex_t mutex;
};

static MockReply ask_handler(Mock *mock, const Exchange *request) {
    LOCK(&mock->mutex);
    MockReply reply = mock->handler(request, mock->context);
    reply.body = arena_strdup(text_or(reply.body, ""));
    reply.headers = arena_strdup(reply.headers);
    return reply;
}

static void serve(const Visit *visit, void *context) {
    /* After the test has returned, the handler's context may be gone with its stack. */
    if (server_draining(visit->server))
        return;
    MockReply reply = ask_handler(context, visit->request);
    while (reply.hang && visit_wanted(visit, 20) && !server_draining(visit->server)) {
    }
    if (!reply.hang && !reply.drop)
        visit_answer(visit, reply.status ? reply.status : 200, reply.headers, reply.body, strlen(reply.body));
}

static Mock *start(bool tls, MockHandler *handler, void *context) {
    Mock *mock = arena_alloc(sizeof *mock);
    *mock = (Mock){.handler = handler, .context = context, .mutex = PTHREAD_MUTEX_INITIALIZER};
    mock->server = server_start(tls, serve, mock);
    return mock;
}

Mock *mock_start(MockHandler *handler, void *context) {
    return start(false, handler, context);
}

Mock *mock_start_tls(MockHandler *handler, void *context) {
    return start(true, handler, context);
}

const char *mock_url(const Mock *mock) {
    return server_url(mock->server);
}

const char *mock_ca_file(const Mock *mock) {
    return server_ca_file(mock->server);
}

Exchanges mock_requests(Mock *mock, const char *method, const char *path) {
    return server_requests(mock->server, method, path);
}

int mock_count(Mock *mock, const char *method, const char *path) {
    return server_count(mock->server, method, path);
}

pthread_mutex_t *mock_mutex(Mock *mock) {
    return &mock->mutex;
}
