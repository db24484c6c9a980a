/* Starts daemons under their shipped roles, and reads their probes and metrics. */
#include "support/daemons.h"

#include "base/file.h"
#include "base/text.h"
#include "support/cluster.h"
#include "support/internal/fetch.h"

/* Applies the daemon's shipped role and returns its ServiceAccount, or NULL if it ships none. */
static const char *shipped_account(const char *name) {
    char *manifests;
    if (file_read(arena_printf(SOURCE_DIR "/manifests/rbac/%s.yaml", name), 1 << 20, &manifests, NULL, NULL) < 0)
        return NULL;
    cluster_grant(manifests);
    return arena_printf("watchbill-system/watchbill-%s", name);
}

static const char *choose_kubeconfig(const char *name, const DaemonOptions *options) {
    if (options->kubeconfig)
        return options->kubeconfig;
    const char *account = options->account || options->admin ? options->account : shipped_account(name);
    const char *token = account ? cluster_account_token(account) : NULL;
    if (options->proxy)
        return proxy_kubeconfig(options->proxy, token);
    return cluster_kubeconfig_for(options->server, NULL, token);
}

Process *daemon_start_with(const char *name, DaemonOptions options) {
    Strings args = {0};
    VEC_PUSH(&args, arena_printf("--kubeconfig=%s", choose_kubeconfig(name, &options)));
    VEC_PUSH(&args, "--listen-address=127.0.0.1:0");
    for (const char *const *arg = options.args; arg && *arg; arg++)
        VEC_PUSH(&args, *arg);
    VEC_PUSH(&args, NULL);
    return process_start(name, args.items, options.env);
}

static long port_of(Process *daemon) {
    static const char announcement[] = "serving health and metrics on ";
    ARENA_SCOPE(scratch);
    const char *address = text_after(strstr(process_await(daemon, announcement), announcement), announcement);
    const char *colon = memrchr(address, ':', strcspn(address, " \""));
    return colon ? strtol(colon + 1, NULL, 10) : 0;
}

int daemon_get(Process *daemon, const char *path, const char **body) {
    return fetch((Fetch){.url = arena_printf("http://127.0.0.1:%ld%s", port_of(daemon), path)}, body);
}

static Strings scrape(Process *daemon) {
    const char *body;
    if (daemon_get(daemon, "/metrics", &body) != 200)
        test_fail("GET /metrics: %s", body);
    return strings_split(body, '\n');
}

static bool has_labels(const char *line, const Strings *labels) {
    VEC_EACH(label, labels) {
        const char *pair = text_trim(*label);
        if (!strstr(line, arena_printf("{%s", pair)) && !strstr(line, arena_printf(",%s", pair)))
            return false;
    }
    return true;
}

static double sum_series(const Strings *lines, const char *series) {
    size_t length = strcspn(series, "{");
    Strings labels = strings_split(series[length] ? text_replace(series + length + 1, "}", "") : NULL, ',');
    double sum = 0;
    VEC_EACH(line, lines) {
        if (strncmp(*line, series, length) != 0 || strcspn(*line, "{ ") != length || !has_labels(*line, &labels))
            continue;
        const char *value = strrchr(*line, ' ');
        sum += value ? strtod(value, NULL) : 0;
    }
    return sum;
}

double daemon_metric(Process *daemon, const char *series) {
    ARENA_SCOPE(scratch);
    Strings lines = scrape(daemon);
    return sum_series(&lines, series);
}

DaemonWork daemon_work(Process *daemon) {
    ARENA_SCOPE(scratch);
    Strings lines = scrape(daemon);
    bool busy = sum_series(&lines, "workqueue_depth") + sum_series(&lines, "controller_runtime_active_workers") > 0;
    return (DaemonWork){.leading = sum_series(&lines, "watchbill_shards_ready") > 0,
                        .busy = busy,
                        .pending = busy || sum_series(&lines, "watchbill_keys_pending") > 0,
                        .passes = sum_series(&lines, "controller_runtime_reconcile_total")};
}

/* How many passes an idle daemon has run, or -1 while it is not idle. */
static double passes_if_idle(Process *daemon) {
    DaemonWork work = daemon_work(daemon);
    return work.leading && !work.pending ? work.passes : -1;
}

/* The last pass's own writes come back as events that may wake it once more, so look twice. */
static bool stays_idle(Process *daemon) {
    double passes = passes_if_idle(daemon);
    if (passes < 0)
        return false;
    usleep(50 * MSEC);
    return passes_if_idle(daemon) == passes;
}

void wait_until_idle(Process *daemon) {
    EVENTUALLY(stays_idle(daemon), "the daemon did not become idle: %g shards ready, %g keys pending",
               daemon_metric(daemon, "watchbill_shards_ready"), daemon_metric(daemon, "watchbill_keys_pending"));
}
