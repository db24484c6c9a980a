/* HTTP client on a Loop. One Http is one pool of connections.
 * It follows no redirect, sends no write twice, and drops a connection on which a request timed out. */
#pragma once

#include "base/buf.h"
#include "base/vec.h"
#include "net/caller.h"
#include "net/loop.h"

typedef struct Http Http;
typedef struct HttpTransfer HttpTransfer;

/* How to reach and trust a server. Certificates and keys are PEM text. */
typedef struct HttpRoute {
    const char *ca; /* the only roots trusted; NULL means the system's */
    const char *certificate, *key;
    const char *server_name; /* replaces the URL's host in SNI and in the name check */
    bool insecure;
    const char *proxy;  /* NULL: HTTPS_PROXY, HTTP_PROXY and NO_PROXY, but never for loopback. "": none */
    Strings connect_to; /* HOST:PORT:ADDRESS:PORT, with curl's meaning */
} HttpRoute;

/* Nothing in a request needs to outlive the call that takes it. */
typedef struct HttpRequest {
    const char *method; /* NULL is GET */
    const char *url;
    Strings headers; /* "Name: value"; one with a control character is refused */
    const char *body;
    size_t body_size; /* 0 means strlen(body) */
    HttpRoute route;
    const char *user, *password; /* basic authentication, or the AWS key id and secret */
    const char *aws_sigv4;       /* "aws:amz:<region>:<service>" */
    uint64_t timeout;            /* 0 is 10 seconds */
    size_t reply_limit;          /* 0 is 16 MiB */
    bool read_only;              /* a POST that changes nothing needs no grant */
    bool http2_only;             /* HTTP/2 even without TLS, as gRPC needs */
    /* All of a client's requests that set this have one server, and one route until http_disconnect. That makes them
     * much cheaper over HTTP/2. They bring every header themselves, so `user` and `aws_sigv4` do not apply.
     * One that fails with -EAGAIN has had no effect, and should be started again. */
    bool same_server;
} HttpRequest;

typedef struct HttpReply {
    int status;       /* 0 when none came */
    const char *body; /* followed by a NUL */
    size_t size;
    const char *headers; /* "Name: value" lines */
    bool sent;           /* the request may have reached the server */
} HttpReply;

/* Any thread may make and free a client. Freeing cancels its transfers, with no callback. */
Http *http_new(Loop *loop);
void http_free(Http *http);

/* Sends a request and waits; not for the loop's thread. A write needs the caller's grant (see caller.h).
 * Any status is success, and the reply is in the current arena. Fails with -ECONNREFUSED (nothing was sent),
 * -ECONNRESET, -ETIMEDOUT, -EPROTO (TLS), -EFBIG, -EINVAL or -ECANCELED. The error does not name the URL. */
int http_call(Http *http, const HttpRequest *request, HttpReply *reply, Error *err);

/* The first value of a header, in the current arena, or NULL. */
const char *http_header(const HttpReply *reply, const char *name);

/* The rest is for the loop's thread only. */

typedef struct HttpHandler {
    /* Optional: takes a 2xx reply's body as it arrives, with no limit. A negative result ends the transfer with it.
     * It must not start or cancel a transfer. */
    int (*data)(void *context, const char *bytes, size_t size, Error *err);
    /* Called once, and never from within http_start. The transfer is gone by then. */
    void (*done)(void *context, int result, const HttpReply *reply, const Error *err);
    void *context;
    WriteGuard guard; /* checked at the start, and again once the connection stands */
} HttpHandler;

int http_start(Http *http, const HttpRequest *request, const HttpHandler *handler, HttpTransfer **out, Error *err);
/* Ends a transfer with no callback. */
void http_cancel(HttpTransfer *transfer);
/* Breaks every connection, so that its transfers fail and later ones connect anew. */
void http_disconnect(Http *http);
/* When a byte last arrived, on clock_now(). */
uint64_t http_last_heard(const Http *http);
