/* A small HTTP server. Each connection has a thread of its own, so a handler may block, and an idle server sleeps.
 * Block signals before starting one: its threads inherit the mask. */
#pragma once

#include "base/buf.h"
#include "base/error.h"
#include "base/vec.h"

typedef struct Server Server;

/* Valid during the handler's call. */
typedef struct ServerRequest {
    const char *method; /* HEAD is passed as GET, and the reply's body is left out */
    const char *path;   /* decoded, without the query */
    const char *body;   /* followed by a NUL */
    size_t size;
    struct MHD_Connection *connection; /* private */
} ServerRequest;

/* It starts as an empty 200 of plain text. The server frees the body. */
typedef struct ServerReply {
    int status;
    const char *content_type;
    Strings headers; /* "Name: value" */
    Buf body;
} ServerReply;

typedef struct ServerOptions {
    const char *address; /* "host:port", "[::1]:port", or ":port" for every interface; port 0 picks a free one */
    /* Runs with a scratch arena once the whole request has arrived. Several may run at once. */
    void (*handle)(void *context, const ServerRequest *request, ServerReply *reply);
    void *context;
    unsigned connection_limit; /* a further one ends the one that has stalled longest; 0 is 64 */
    size_t body_limit;         /* a larger body gets 413; 0 is 1 MiB */
    unsigned idle_seconds;     /* a connection that is silent for so long is closed; 0 is 10 */
} ServerOptions;

/* Checks only the form, and fails with -EINVAL. */
int server_check_address(const char *address, Error *err);

int server_listen(const ServerOptions *options, Server **out, Error *err);
/* Waits for the handlers that are running. Accepts NULL. */
void server_stop(Server *server);
/* "host:port", as bound. */
const char *server_address(const Server *server);

/* NULL when absent. A parameter without a value reads as "". */
const char *server_header(const ServerRequest *request, const char *name);
const char *server_query(const ServerRequest *request, const char *name);
