/* A call waits in line for credentials, a token of the rate limit and a free stream; then it is sent. A retry joins
 * the line again after its pause. Streams and the liveness probe go to the front and skip the limits. */
#include "kube/call.h"

#include "base/log.h"
#include "base/metrics.h"
#include "base/redact.h"
#include "base/text.h"
#include "kube/credentials.h"
#include "kube/limit.h"
#include <stdatomic.h>
#include <utlist.h>

#define DEFAULT_IDLE_PROBE (30 * SECOND)
#define CREDENTIALS_POLL (20 * MSEC)
#define RETRY_AFTER_CAP (30 * SECOND)
enum {
    IN_FLIGHT_LIMIT = 40, /* more than one batch */
    TURNED_AWAY_RETRIES = 5,
    THROTTLED_RETRIES = 10,
    BROKEN_READ_RETRIES = 2,
};

struct Kube {
    Arena arena;
    Loop *loop;
    Http *http;
    KubeConfig config;
    KubeOptions options;
    const char *host, *user_agent;
    Credentials *credentials;
    uint64_t tls_revision;
    bool has_connected;
    RateLimit limit;
    KubeCall *line;    /* waiting to be sent */
    KubeCall *started; /* in flight, or pausing before a retry */
    unsigned in_flight, streams;
    atomic_uint calls; /* all that are not streams */
    Timer *line_timer, *probe_timer;
    KubeCall *probe;
    uint64_t probed;
};

struct KubeCall {
    Arena arena;
    Kube *kube;
    KubeHandler handler;
    HttpRequest request;
    const char *description;
    const char *refusal; /* why it must not be sent */
    Strings secrets;     /* what the server must not be quoted on */
    bool writes_secret;
    bool urgent, deletes, no_retry;
    bool repeatable; /* harmless if it happens twice */
    bool paid;       /* it has its token of the rate limit */
    bool in_line, unknown, reauthenticated;
    unsigned retries, turned_away;
    uint64_t sent_at;
    HttpTransfer *transfer;
    Timer *pause;
    KubeCall *prev, *next;
};

static Metric requests_total = {
    "rest_client_requests_total", METRIC_COUNTER, "Requests to API servers.", {"code", "method", "host"}};
static Metric request_duration = {"rest_client_request_duration_seconds",
                                  METRIC_HISTOGRAM,
                                  "How long requests took, streams aside.",
                                  {"verb", "host"}};
static Metric retries_total = {
    "rest_client_request_retries_total", METRIC_COUNTER, "Requests that were tried again.", {"code", "verb", "host"}};

static void advance_line(void *context);

static KubeCall *call_new(Kube *kube, const KubeRequest *request, const KubeHandler *handler) {
    KubeCall *call = heap_alloc(sizeof *call);
    call->kube = kube;
    call->handler = *handler;
    call->urgent = handler->data != NULL;
    kube->calls += !handler->data;
    call->deletes = request->verb == KUBE_DELETE;
    call->no_retry = request->no_retry;
    call->repeatable = request->verb == KUBE_CREATE ? kube_request_name(request) != NULL
                                                    : request->verb != KUBE_JSON_PATCH || request->version;
    ARENA_USE(&call->arena);
    call->description = kube_request_describe(request);
    call->writes_secret = request->kind && text_equal(request->kind->name, kind_secret.name);
    for (size_t i = 0; request->secrets && i < request->secrets->count; i++)
        VEC_PUSH(&call->secrets, arena_strdup(request->secrets->items[i]));
    Error err;
    if (kube_request_check(request, &err) < 0) {
        call->refusal = arena_strdup(err.text);
        return call;
    }
    call->request = kube_request_render(request, kube->options.program);
    call->request.url = arena_printf("%s%s", kube->config.server, call->request.url);
    return call;
}

static void join_line(KubeCall *call) {
    call->in_line = true;
    if (call->urgent)
        DL_PREPEND(call->kube->line, call);
    else
        DL_APPEND(call->kube->line, call);
}

static void forget_transfer(KubeCall *call) {
    Kube *kube = call->kube;
    call->transfer = NULL;
    kube->in_flight -= !call->urgent;
    kube->streams -= call->handler.data != NULL;
    if (kube->line)
        loop_timer_set(kube->line_timer, 0);
}

static void unlink_call(KubeCall *call) {
    if (call->in_line)
        DL_DELETE(call->kube->line, call);
    else
        DL_DELETE(call->kube->started, call);
    call->in_line = false;
}

static void call_free(KubeCall *call) {
    call->kube->calls -= !call->handler.data;
    loop_timer_free(call->pause);
    arena_release(&call->arena);
    free(call);
}

void kube_cancel(KubeCall *call) {
    if (!call)
        return;
    if (call->transfer) {
        http_cancel(call->transfer);
        forget_transfer(call);
    }
    unlink_call(call);
    call_free(call);
}

static void finish(KubeCall *call, int result, KubeReply reply, Error *err) {
    if (result == KUBE_NOT_FOUND && call->deletes)
        result = 0;
    if (result < 0)
        error_prefix(err, "%s", call->description);
    reply.unknown = result < 0 && call->unknown;
    unlink_call(call);
    call->handler.done(call->handler.context, result, &reply, err);
    call_free(call);
}

static void on_pause_over(void *context) {
    KubeCall *call = context;
    unlink_call(call);
    join_line(call);
    advance_line(call->kube);
}

/* How long to pause before another try, or NEVER. */
static uint64_t retry_pause(KubeCall *call, int result, const HttpReply *reply) {
    if (result == KUBE_UNAUTHORIZED && !call->reauthenticated) {
        call->reauthenticated = true;
        return 0;
    }
    if (call->no_retry)
        return NEVER;
    if (result == -ECONNRESET && call->request.read_only && !(call->handler.data && reply->status))
        return call->retries < BROKEN_READ_RETRIES ? 0 : NEVER;
    int64_t seconds;
    if ((result == KUBE_THROTTLED || (result == KUBE_SERVER_ERROR && call->repeatable)) &&
        call->retries < THROTTLED_RETRIES && text_to_int(http_header(reply, "Retry-After"), &seconds) && seconds >= 0)
        return MIN((uint64_t)seconds, RETRY_AFTER_CAP / SECOND) * SECOND;
    return NEVER;
}

/* The server's words, up to where they quote the caller's credentials or those in the request. */
static const char *without_secrets(const KubeCall *call, const char *words) {
    words = redact_quote(redact_quotes(words, &call->secrets), call->kube->config.password);
    const char *body = call->writes_secret ? call->request.body : NULL;
    JSON_EACH(value, body ? json_from(scan_member((JsonText){body, strlen(body)}, "data")) : NULL) {
        const char *encoded = cJSON_IsString(value) ? value->valuestring : json_print(value);
        words = redact_quote(redact_quote(words, encoded), base64_decode(encoded, NULL));
    }
    return words;
}

static void account(const KubeCall *call, const char *code, const HttpReply *reply) {
    const Kube *kube = call->kube;
    double seconds = (double)(clock_now() - call->sent_at) / SECOND;
    metric_add(&requests_total, LABELS(code, call->request.method, kube->host), 1);
    if (!call->handler.data)
        metric_observe(&request_duration, LABELS(call->request.method, kube->host), seconds);
    log_trace("%s: %s in %.1f ms", call->description, code, seconds * 1000);
    const char *warning = http_header(reply, "Warning");
    if (warning)
        log_warn("%s: the server warns: %s", call->description,
                 without_secrets(call, text_or(text_after(warning, "299 - "), warning)));
}

static void on_reply(void *context, int result, const HttpReply *reply, const Error *transfer_error) {
    KubeCall *call = context;
    Kube *kube = call->kube;
    forget_transfer(call);
    call->paid = result == -EAGAIN && call->turned_away++ < TURNED_AWAY_RETRIES;
    if (call->paid) { /* this was no try, as it has had no effect */
        unlink_call(call);
        join_line(call);
        loop_timer_set(kube->line_timer, 0);
        return;
    }
    if (result == -EAGAIN)
        result = -ECONNREFUSED;
    const char *code = reply->status ? arena_printf("%d", reply->status) : "<error>";
    account(call, code, reply);

    Error err;
    KubeReply answer = {.status = reply->status, .body = {reply->body, reply->size}};
    if (result < 0)
        error_write(&err, result, "%s", transfer_error->text);
    else if (reply->status / 100 != 2)
        result = kube_status_error(reply->status, answer.body, &err);
    if (result < 0)
        error_write(&err, result, "%s", without_secrets(call, err.text));
    if (!call->request.read_only && reply->sent && result < 0 && reply->status / 100 != 4)
        call->unknown = true;
    if (result == KUBE_UNAUTHORIZED || result == -EPROTO)
        credentials_invalidate(kube->credentials);

    uint64_t pause = retry_pause(call, result, reply);
    if (pause == NEVER) {
        finish(call, result, answer, &err);
        return;
    }
    call->retries++;
    metric_add(&retries_total, LABELS(code, call->request.method, kube->host), 1);
    if (!call->pause)
        call->pause = loop_timer_new(kube->loop, on_pause_over, call);
    loop_timer_set(call->pause, clock_now() + pause);
}

static int on_data(void *context, const char *bytes, size_t size, Error *err) {
    const KubeCall *call = context;
    return call->handler.data(call->handler.context, bytes, size, err);
}

static int send_call(KubeCall *call, const Identity *identity, Error *err) {
    Kube *kube = call->kube;
    if (kube->has_connected && identity->tls_revision != kube->tls_revision)
        http_disconnect(kube->http); /* an open connection would keep the old certificate */
    kube->tls_revision = identity->tls_revision;
    kube->has_connected = true;

    if (identity->authorization) {
        ARENA_USE(&call->arena);
        VEC_PUSH(&call->secrets, arena_strdup(identity->authorization + strcspn(identity->authorization, " ") + 1));
    }

    ARENA_SCOPE(scratch);
    HttpRequest request = call->request;
    request.route = (HttpRoute){.ca = identity->ca,
                                .certificate = identity->certificate,
                                .key = identity->key,
                                .server_name = kube->config.tls_server_name,
                                .insecure = kube->config.insecure,
                                .proxy = text_or(kube->config.proxy_url, NULL)};
    request.same_server = true;
    request.headers = (Strings){0};
    VEC_EACH(header, &call->request.headers)
        VEC_PUSH(&request.headers, *header);
    VEC_EACH(header, &kube->config.impersonation)
        VEC_PUSH(&request.headers, *header);
    VEC_PUSH(&request.headers, kube->user_agent);
    if (identity->authorization)
        VEC_PUSH(&request.headers, arena_printf("Authorization: %s", identity->authorization));

    HttpHandler handler = {call->handler.data ? on_data : NULL, on_reply, call, call->handler.guard};
    int r = http_start(kube->http, &request, &handler, &call->transfer, err);
    if (r < 0)
        return r;
    unlink_call(call);
    DL_APPEND(kube->started, call);
    call->sent_at = clock_now();
    kube->in_flight += !call->urgent;
    if (call->handler.data && kube->streams++ == 0) {
        kube->probed = call->sent_at;
        loop_timer_set(kube->probe_timer, call->sent_at + kube->options.idle_probe);
    }
    return 0;
}

/* Sends or fails the first call in line. Returns false if it has to wait. */
static bool serve_first(Kube *kube) {
    KubeCall *call = kube->line;
    Error err;
    Identity identity;
    uint64_t now = clock_now(), deadline = NEVER, ready_at = 0;
    int r = call->refusal ? error_set(&err, KUBE_INVALID, "%s", call->refusal) : 0;
    if (r >= 0 && !call->request.read_only) /* a fenced write must not wait its turn only to be refused */
        r = guard_check(&call->handler.guard, &deadline, &err);
    if (r >= 0)
        r = credentials_get(kube->credentials, &identity, &err);
    if (r == -EAGAIN)
        ready_at = now + CREDENTIALS_POLL;
    else if (r >= 0 && !call->urgent)
        ready_at = kube->in_flight >= IN_FLIGHT_LIMIT ? NEVER : call->paid ? 0 : rate_limit_take(&kube->limit, now);
    if (ready_at) {
        loop_timer_set(kube->line_timer, ready_at);
        return false;
    }
    if (r >= 0)
        r = send_call(call, &identity, &err);
    if (r < 0)
        finish(call, r, (KubeReply){0}, &err);
    return true;
}

static void advance_line(void *context) {
    Kube *kube = context;
    while (kube->line && serve_first(kube))
        continue;
}

KubeCall *kube_start(Kube *kube, const KubeRequest *request, const KubeHandler *handler) {
    KubeCall *call = call_new(kube, request, handler);
    join_line(call);
    loop_timer_set(kube->line_timer, 0);
    return call;
}

static void start_submitted(void *context) {
    KubeCall *call = context;
    join_line(call);
    advance_line(call->kube);
}

void kube_submit(Kube *kube, const KubeRequest *request, const KubeHandler *handler) {
    loop_post(kube->loop, start_submitted, call_new(kube, request, handler));
}

static void on_probe_done(void *context, int result, UNUSED const KubeReply *reply, const Error *err) {
    Kube *kube = context;
    kube->probe = NULL;
    if (result != -ETIMEDOUT)
        return;
    log_warn("the connection to the API server is dead (%s); connecting again", err->text);
    http_disconnect(kube->http);
}

/* Unlike an HTTP/2 ping, a request also gets past a gateway, and works over HTTP/1.1. */
static void on_probe_timer(void *context) {
    Kube *kube = context;
    if (kube->streams == 0)
        return;
    uint64_t now = clock_now(), period = kube->options.idle_probe;
    if (now >= MAX(http_last_heard(kube->http), kube->probed) + period) {
        kube->probed = now;
        if (!kube->probe) {
            kube->probe = call_new(kube, &(KubeRequest){.path = "/version", .timeout = period / 2, .no_retry = true},
                                   &(KubeHandler){.done = on_probe_done, .context = kube});
            kube->probe->urgent = true;
            start_submitted(kube->probe);
        }
    }
    loop_timer_set(kube->probe_timer, MAX(http_last_heard(kube->http), kube->probed) + period);
}

static void open_on_loop(void *context) {
    Kube *kube = context;
    kube->http = http_new(kube->loop);
    kube->line_timer = loop_timer_new(kube->loop, advance_line, kube);
    kube->probe_timer = loop_timer_new(kube->loop, on_probe_timer, kube);
}

static const char *host_of(const char *server) {
    const char *scheme_end = strstr(server, "://"), *host = scheme_end ? scheme_end + 3 : server;
    const char *authority = arena_copy(host, strcspn(host, "/")), *login_end = strrchr(authority, '@');
    return login_end ? login_end + 1 : authority;
}

int kube_new(Loop *loop, const KubeConfig *config, const KubeOptions *options, Kube **out, Error *err) {
    Kube *kube = heap_alloc(sizeof *kube);
    ARENA_USE(&kube->arena);
    kube->loop = loop;
    kube->config = kubeconfig_copy(config);
    kube->options = *options;
    kube->options.program = arena_strdup(text_or(options->program, "watchbill"));
    kube->options.idle_probe = options->idle_probe ? options->idle_probe : DEFAULT_IDLE_PROBE;
    kube->limit = (RateLimit){.per_second = options->qps, .burst = options->burst};
    kube->host = options->foreign ? "<other>" : host_of(config->server);
    kube->user_agent = arena_printf("User-Agent: %s/" WATCHBILL_VERSION, kube->options.program);
    int r = credentials_new(&kube->config, &kube->credentials, err);
    if (r < 0) {
        arena_release(&kube->arena);
        free(kube);
        return r;
    }
    loop_call(loop, open_on_loop, kube);
    *out = kube;
    return 0;
}

static void cancel_all(KubeCall *calls) {
    for (KubeCall *call = calls, *next; call; call = next) {
        next = call->next;
        kube_cancel(call);
    }
}

static void close_on_loop(void *context) {
    Kube *kube = context;
    cancel_all(kube->line);
    cancel_all(kube->started);
    loop_timer_free(kube->line_timer);
    loop_timer_free(kube->probe_timer);
    http_free(kube->http);
}

void kube_free(Kube *kube) {
    if (!kube)
        return;
    loop_call(kube->loop, close_on_loop, kube);
    credentials_free(kube->credentials);
    arena_release(&kube->arena);
    free(kube);
}

void kube_release(Kube **kube) {
    kube_free(*kube);
    *kube = NULL;
}

Loop *kube_loop(const Kube *kube) {
    return kube->loop;
}

bool kube_is_full(const Kube *kube) {
    return kube->calls >= IN_FLIGHT_LIMIT;
}

bool kube_is_foreign(const Kube *kube) {
    return kube->options.foreign;
}
