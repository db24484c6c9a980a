/* Our daemons and the supervisor, run against the test cluster, and what they serve over HTTP. */
#pragma once

#include "support/process.h"
#include "support/proxy.h"

typedef struct DaemonOptions {
    const char *const *args; /* ARGS(...); they follow the defaults, and so override them */
    const char *const *env;
    Proxy *proxy;           /* reach the API server through this */
    const char *server;     /* or at this URL, such as a relay's */
    const char *account;    /* run as this ServiceAccount, "namespace/name" */
    bool admin;             /* run as the administrator */
    const char *kubeconfig; /* instead of all four */
} DaemonOptions;

/* Starts a program with --kubeconfig and --listen-address=127.0.0.1:0, and returns at once.
 * If manifests/rbac/<name>.yaml exists, it is applied, and by default the daemon runs as its ServiceAccount
 * watchbill-system/watchbill-<name>: a verb that the shipped role lacks fails a test.
 * A killed daemon's successor waits for the Lease to expire, so give both NO_ELECTION or SHORT_LEASE.
 *   daemon_start("tappd", .proxy = proxy, .args = ARGS(NO_ELECTION, "--workers=1")) */
#define daemon_start(name, ...) daemon_start_with((name), (DaemonOptions){__VA_ARGS__})
Process *daemon_start_with(const char *name, DaemonOptions options) ALLOCATES;

#define NO_ELECTION "--leader-elect=false"
#define SHORT_LEASE \
    "--leader-elect-lease-duration=3s", "--leader-elect-renew-deadline=2s", "--leader-elect-retry-period=200ms"
/* No test lasts long enough to see this one renewed, retried or expired. */
#define LONG_LEASE \
    "--leader-elect-lease-duration=1h", "--leader-elect-renew-deadline=50m", "--leader-elect-retry-period=10m"

/* A GET of "/readyz" or the like, once the daemon serves. Returns the status, or 0. `body` may be NULL. */
int daemon_get(Process *daemon, const char *path, const char **body);
/* The sum of a metric's series, or 0. Labels narrow it: "workqueue_depth", "workqueue_depth{name=\"tapp\"}". */
double daemon_metric(Process *daemon, const char *series);

/* One reading of its metrics. */
typedef struct DaemonWork {
    bool leading; /* with filled caches */
    bool busy;    /* a pass runs, or is due */
    bool pending; /* or is due within a second, or waits for a cache */
    double passes;
} DaemonWork;
DaemonWork daemon_work(Process *daemon);

/* Waits until the daemon leads, its caches are filled, and no key is queued, parked or running.
 * It cannot know of a change that is still on its way to the daemon: first wait for that change's effect. */
void wait_until_idle(Process *daemon);
