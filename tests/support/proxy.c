/* The fault proxy: picks the rule for each request and carries it out. internal/streams.c has the faults on watches.
 * Once the test has ended no rule applies, so that its daemons can stop at once. */
#include "support/proxy.h"

#include "base/json.h"
#include "base/text.h"
#include "support/cluster.h"
#include "support/internal/streams.h"
#include <stdatomic.h>
#include <utlist.h>

struct Rule {
    Fault fault;
    int matches;
    atomic_int hits;
    atomic_bool lifted;
    Rule *next;
};

struct Proxy {
    Server *server;
    Streams *streams;
    const char *target, *target_ca_file;
    pthread_mutex_t mutex; /* guards the rules */
    Rule *rules;
};

static bool rule_matches(const Rule *rule, const Exchange *request) {
    const char *text = rule->fault.containing;
    return !rule->lifted && exchange_matches(request, rule->fault.method, rule->fault.path) &&
           (!text || strstr(request->query, text) || strstr(request->body, text)) &&
           (!rule->fault.when || rule->fault.when(request, rule->fault.context));
}

static const Rule *choose_rule(Proxy *proxy, const Exchange *request) {
    LOCK(&proxy->mutex);
    const Rule *chosen = NULL;
    for (Rule *rule = proxy->rules; rule; rule = rule->next) {
        if (!rule_matches(rule, request) || ++rule->matches < rule->fault.nth || chosen)
            continue;
        if (rule->fault.times == 0 || rule->hits < rule->fault.times) {
            rule->hits++;
            chosen = rule;
        }
    }
    return chosen;
}

static cJSON *status_object(int code) {
    static const struct {
        int code;
        const char *reason;
    } reasons[] = {{400, "BadRequest"},      {401, "Unauthorized"},  {403, "Forbidden"},         {404, "NotFound"},
                   {409, "Conflict"},        {410, "Expired"},       {422, "Invalid"},           {504, "Timeout"},
                   {429, "TooManyRequests"}, {500, "InternalError"}, {503, "ServiceUnavailable"}};
    const char *reason = NULL;
    ARRAY_EACH(row, reasons) {
        if (row->code == code)
            reason = row->reason;
    }
    return json_make("{'kind': 'Status', 'apiVersion': 'v1', 'status': 'Failure', 'message': 'injected by the proxy',"
                     " 'reason': %s, 'code': %d}",
                     reason, code);
}

static void answer_with_fault(const Visit *visit, const Fault *fault) {
    cJSON *status = status_object(fault->status);
    if (fault->status == 404) /* as for a missing object, not a missing kind */
        json_set_string(status, "details.name", basename(visit->request->path));
    const char *body = fault->reply ? fault->reply : json_print(status);
    const char *headers = fault->retry_after ? arena_printf("Retry-After: %d", fault->retry_after) : NULL;
    visit_answer(visit, fault->status, headers, body, strlen(body));
}

static void forward(Proxy *proxy, const Visit *visit, const Fault *fault) {
    bool is_watch = exchange_matches(visit->request, "WATCH", NULL);
    Upstream *upstream = upstream_open(visit->request, proxy->target, proxy->target_ca_file);
    while (!upstream->ended && !(is_watch && upstream->status == 200))
        upstream_pump(upstream);
    if (is_watch && upstream->status == 200 && !fault->lose_reply) {
        streams_serve(proxy->streams, visit, upstream);
        return;
    }
    if (fault->after && !server_draining(visit->server))
        fault->after(visit->request, fault->context);
    if (!fault->lose_reply && !upstream->broken)
        visit_answer(visit, upstream->status, buf_text(&upstream->headers), buf_text(&upstream->body),
                     upstream->body.size);
    upstream_close(upstream);
}

static void serve(const Visit *visit, void *context) {
    Proxy *proxy = context;
    const Rule *rule = server_draining(visit->server) ? NULL : choose_rule(proxy, visit->request);
    if (!rule) {
        forward(proxy, visit, &(Fault){0});
        return;
    }
    const Fault *fault = &rule->fault;
    if (fault->before)
        fault->before(visit->request, fault->context);
    while (fault->hold && !rule->lifted && !server_draining(visit->server))
        usleep(5 * MSEC);
    while (fault->hang && !rule->lifted && !server_draining(visit->server) && visit_wanted(visit, 20)) {
    }
    if (fault->hang || fault->drop)
        return;
    if (!fault->status || fault->lose_reply)
        forward(proxy, visit, fault);
    if (fault->status)
        answer_with_fault(visit, fault);
}

Proxy *proxy_start_before(const char *url, const char *ca_file) {
    Proxy *proxy = arena_alloc(sizeof *proxy);
    *proxy =
        (Proxy){.streams = streams_new(), .target = url, .target_ca_file = ca_file, .mutex = PTHREAD_MUTEX_INITIALIZER};
    proxy->server = server_start(true, serve, proxy);
    return proxy;
}

Proxy *proxy_start(void) {
    return proxy_start_before(cluster_server(), cluster_path("pki/ca.crt"));
}

const char *proxy_url(const Proxy *proxy) {
    return server_url(proxy->server);
}

const char *proxy_ca_file(const Proxy *proxy) {
    return server_ca_file(proxy->server);
}

const char *proxy_kubeconfig(const Proxy *proxy, const char *token) {
    return cluster_kubeconfig_for(proxy_url(proxy), proxy_ca_file(proxy), token);
}

Exchanges proxy_requests(Proxy *proxy, const char *method, const char *path) {
    return server_requests(proxy->server, method, path);
}

int proxy_count(Proxy *proxy, const char *method, const char *path) {
    return server_count(proxy->server, method, path);
}

void proxy_forget(Proxy *proxy) {
    server_forget(proxy->server);
}

void proxy_assert_no_writes(Proxy *proxy) {
    Exchanges writes = proxy_requests(proxy, "WRITE", NULL);
    if (writes.count > 0)
        test_fail("expected no writes, but saw %zu:\n%s", writes.count, exchanges_describe(writes));
}

Rule *proxy_add(Proxy *proxy, Fault fault) {
    Rule *rule = arena_alloc(sizeof *rule);
    rule->fault = fault;
    if (fault.nth > 0 && fault.times == 0)
        rule->fault.times = 1;
    LOCK(&proxy->mutex);
    LL_APPEND(proxy->rules, rule);
    return rule;
}

int proxy_hits(const Rule *rule) {
    return rule->hits;
}

void proxy_lift(Rule *rule) {
    rule->lifted = true;
}

void proxy_lag_watches(Proxy *proxy, const char *path, uint64_t delay) {
    streams_lag(proxy->streams, path, delay);
}

static void strike_watches(Proxy *proxy, const char *path, StreamFault fault, const char *line) {
    EVENTUALLY(streams_strike(proxy->streams, path, fault, line), "no watch of %s is open", text_or(path, "any kind"));
}

void proxy_silence_watches(Proxy *proxy, const char *path) {
    strike_watches(proxy, path, STREAM_SILENCE, NULL);
}

void proxy_cut_watches(Proxy *proxy, const char *path) {
    strike_watches(proxy, path, STREAM_CUT, NULL);
}

void proxy_cut_watches_mid_line(Proxy *proxy, const char *path) {
    strike_watches(proxy, path, STREAM_CUT_MID_LINE, NULL);
}

void proxy_fail_watches(Proxy *proxy, const char *path, int code) {
    const cJSON *event = json_make("{'type': 'ERROR', 'object': %p}", (void *)status_object(code));
    strike_watches(proxy, path, STREAM_END, json_print(event));
}

void proxy_inject(Proxy *proxy, const char *path, const char *line) {
    strike_watches(proxy, path, STREAM_INJECT, line);
}
