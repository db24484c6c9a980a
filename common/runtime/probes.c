/* /healthz, /readyz and /metrics. */
#include "runtime/probes.h"

#include "base/log.h"
#include "base/text.h"
#include "net/server.h"

struct Probes {
    ProbeHandler handler;
    Server *server;
};

static void answer_check(const Probes *probes, bool (*check)(void *, Buf *), const ServerRequest *request,
                         ServerReply *reply) {
    Buf *body = &reply->body;
    bool passed = check(probes->handler.context, body);
    if (passed && !server_query(request, "verbose"))
        buf_release(body);
    if (body->size > 0 && !text_ends_with(buf_text(body), "\n"))
        buf_puts(body, "\n");
    if (passed)
        buf_puts(body, "ok");
    else
        reply->status = 500;
}

static void handle(void *context, const ServerRequest *request, ServerReply *reply) {
    const Probes *probes = context;
    if (!text_equal(request->method, "GET")) {
        reply->status = 405;
        VEC_PUSH(&reply->headers, "Allow: GET, HEAD");
    } else if (text_equal(request->path, "/healthz")) {
        answer_check(probes, probes->handler.live, request, reply);
    } else if (text_equal(request->path, "/readyz")) {
        answer_check(probes, probes->handler.ready, request, reply);
    } else if (text_equal(request->path, "/metrics")) {
        reply->content_type = "text/plain; version=0.0.4; charset=utf-8";
        probes->handler.metrics(probes->handler.context, &reply->body);
    } else {
        reply->status = 404;
        buf_puts(&reply->body, "no such path; there are /healthz, /readyz and /metrics\n");
    }
}

int probes_start(const char *address, const ProbeHandler *handler, Probes **out, Error *err) {
    *out = NULL;
    if (text_empty(address))
        return 0;
    Probes *probes = heap_alloc(sizeof *probes);
    probes->handler = *handler;
    ServerOptions options = {.address = address, .handle = handle, .context = probes, .body_limit = 1024};
    int r = server_listen(&options, &probes->server, err);
    if (r < 0) {
        free(probes);
        return error_wrap(err, r, "--listen-address");
    }
    log_info("serving health and metrics on %s", server_address(probes->server));
    *out = probes;
    return 0;
}

void probes_stop(Probes *probes) {
    if (probes)
        server_stop(probes->server);
    free(probes);
}
