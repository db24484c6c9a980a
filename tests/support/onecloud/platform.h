/* All that onecloudd talks to besides Kubernetes: a real database server, and the stand-ins of cloudpods.h.
 * The test fails if those were sent anything that they do not know.
 *
 *   Platform *platform = platform_start();
 *   platform_create("onecloud", "{productVersion: CMP}");
 *   Process *daemon = daemon_start("onecloudd", .args = platform_args(platform, ARGS(NO_ELECTION)));
 *   platform_await("onecloud", "Provisioned", "True/Provisioned"); */
#pragma once

#include "support/onecloud/cloudpods.h"
#include "support/onecloud/mysql.h"

typedef struct Platform {
    Mysql mysql;
    Mock *services, *stores;
    pthread_mutex_t mutex; /* guards the rest */
    Cloudpods cloudpods;
    const char *down;     /* the hosts whose name holds this answer 503 */
    const char *keystone; /* the URL of a real one, which gets the standard calls */
} Platform;

/* With MariaDB. */
Platform *platform_start(void) ALLOCATES;
Platform *platform_start_on(Mysql mysql) ALLOCATES;
/* Starts a real Keystone whose sysadmin has this password. */
void platform_use_keystone(Platform *platform, const char *password);
/* Takes down the services whose host holds `text`. NULL brings them back. */
void platform_take_down(Platform *platform, const char *text);

/* `more` (or NULL), and then the --connect-to flags that lead every connection to this platform's servers. */
const char *const *platform_args(const Platform *platform, const char *const *more) ALLOCATES;

/* A copy of one collection of the stand-ins. */
cJSON *platform_things(Platform *platform, const char *namespace, const char *plural) ALLOCATES;
/* Merges YAML into the element with that name, or adds one. */
void platform_put(Platform *platform, const char *namespace, const char *plural, const char *name, const char *patch);
/* A service's endpoint, or NULL. */
cJSON *platform_endpoint(Platform *platform, const char *namespace, const char *service, const char *interface);
/* How many requests and statements have changed something on any of its servers. */
int platform_writes(Platform *platform);
/* Whether Keystone gives the user a token. */
bool platform_accepts(Platform *platform, const char *namespace, const char *user, const char *password);

/* The rest is about the OnecloudCluster `default` of a namespace. */

/* Makes the CRD, the namespace and its ServiceAccount. */
void platform_prepare(const char *namespace);
/* That, and the cluster: small, with a working MySQL login, and then `spec` (YAML) merged in. */
void platform_create(const char *namespace, const char *spec);
/* Waits until a condition is "<status>/<reason>" for the present generation, and returns its message. */
const char *platform_await(const char *namespace, const char *type, const char *wanted);
/* Reports each workload as rolled out, as Kubernetes would, but for the one named `except` (or NULL). */
void platform_roll_out(const char *namespace, const char *except);
/* Makes the Service and workload that kubeserver would install for the monitor stack. */
void platform_add_monitor_stack(void);
/* The text of a component's config file, or "". */
const char *platform_config(const char *namespace, const char *component);
/* Checks that each login in each YAML config file works, and returns how many there are. */
int platform_check_logins(Platform *platform, const char *namespace);
