/* A stand-in for Cluster API's core, for the one cluster `demo` in the namespace `capi`.
 * It runs on the test's own thread, a step at a time: it claims the control plane, has a Provider boot each new
 * Machine, and takes a deleted one to its pre-terminate hooks and, once they are gone, away. It drains nothing. */
#pragma once

#include "support/harness.h"

#define KCP "KubeadmControlPlane", "capi/demo"
#define CLUSTER "Cluster.cluster.x-k8s.io", "capi/demo"
#define HOOK "pre-terminate.delete.hook.machine.cluster.x-k8s.io/kcp-cleanup"

/* The infrastructure and bootstrap providers in one. */
typedef struct Provider {
    /* Returns the name of the Machine's Node, or NULL while it has none. */
    const char *(*boot)(const cJSON *machine, const cJSON *config);
    void (*terminate)(const cJSON *machine);
} Provider;

/* Installs the stand-in CRDs and ours, or else upstream's from the outside data, and creates the namespace. */
void core_install(bool upstream, Provider given);
/* Changes the provider. */
void core_use(Provider given);
/* The Cluster, with three failure domains, and the infrastructure template `small`. */
void core_create_cluster(const char *host, int port);
/* `format` gives the spec; an infrastructure reference is added. */
void core_create_control_plane(const char *format, ...) PRINTF(1, 2);

/* Returns true. */
bool core_step(void);
/* Steps until `condition` holds. */
#define CORE_UNTIL(condition, what) CORE_UNTIL_WITHIN(2 * PATIENCE, condition, what)
#define CORE_UNTIL_WITHIN(limit, condition, what) \
    EVENTUALLY_WITHIN(limit, core_step() && (condition), "%s\n%s", what, api_field(KCP, "status"))

/* Whether this many healthy Machines of the current spec exist, and no other. */
bool core_settled(int replicas);
/* The control plane Machines. */
cJSON *core_machines(void);
/* The key of an object in the namespace. */
const char *core_key(const cJSON *object);
/* As a MachineHealthCheck would. */
void core_mark_unhealthy(const char *key);
/* Writes the cluster's kubeconfig Secret. Both arguments are YAML maps. */
void core_supply_kubeconfig(const char *cluster, const char *user);
/* The decoded value. */
const char *core_secret(const char *name, const char *key);
