/* What onecloudd's cluster tests share. Their platform is `default` in the namespace onecloud. */
#pragma once

#include "base/text.h"
#include "support/harness.h"
#include "support/onecloud/platform.h"

#define NS "onecloud"
#define CLUSTER "OnecloudCluster", NS "/default"

typedef struct Scene {
    Platform *platform;
    Proxy *proxy;
    Process *daemon;
} Scene;

/* The servers and the proxy. */
Scene scene_new(void);
/* Starts the daemon, in place of the one that runs. `flags` is ARGS(...) or NULL. */
void scene_run(Scene *scene, const char *const *flags);
/* Both, around platform_create, and waits until all is provisioned. */
Scene scene_install(const char *spec);
/* Waits until Provisioned is true and the daemon has nothing left to do. */
void scene_settle(const Scene *scene);
/* Restarts the daemon, which then checks everything anew, and asserts that it writes to no server. */
void scene_assert_settled(Scene *scene);

/* Each object of a kind by its name, with the value at `path`. */
cJSON *values_by_name(const char *kind, const char *path);
/* The pod template of each workload. */
cJSON *pod_templates(void);
/* The names of the members that differ, sorted, without the cluster's prefix, and with spaces between. */
const char *changed_names(const cJSON *before, const cJSON *after);
/* A value of a component's YAML config file, or of the cluster config, as text; "" if absent. */
const char *config_value(const char *component, const char *key);
cJSON *cluster_config(void);
const char *image_of(const char *component);
/* Makes Ready control-plane Nodes of 8 cores and 16 GiB, with the role label `role`. */
void add_masters(int count, const char *role);
