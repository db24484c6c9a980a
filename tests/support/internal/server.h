/* The HTTP server under the proxy and the mock. It has a thread for each connection, so a handler may block, and it
 * records each request. It ends with the test. */
#pragma once

#include "support/exchange.h"
#include <microhttpd.h>

typedef struct Server Server;

/* One request being served. */
typedef struct Visit {
    Server *server;
    struct MHD_Connection *connection;
    Exchange *request; /* lasts as long as the server */
} Visit;

/* Runs with a scratch arena. If it returns without an answer, the connection is closed. */
typedef void ServeFn(const Visit *visit, void *context);

Server *server_start(bool tls, ServeFn *serve, void *context) ALLOCATES;
const char *server_url(const Server *server);
const char *server_ca_file(const Server *server);
Exchanges server_requests(Server *server, const char *method, const char *path);
int server_count(Server *server, const char *method, const char *path);
void server_forget(Server *server);
/* Whether the test has ended, so that nothing may wait any longer. */
bool server_draining(const Server *server);

/* Waits a moment, and says whether the sender still waits for an answer. */
bool visit_wanted(const Visit *visit, int wait_msec);
/* `headers` are "Name: value" lines, or NULL. The second form takes over `response`. */
void visit_answer(const Visit *visit, int status, const char *headers, const char *body, size_t size);
void visit_respond(const Visit *visit, int status, const char *headers, struct MHD_Response *response);
/* Whether a header line is about one connection or message, so that a proxy does not pass it on. */
bool header_is_local(const char *line);
