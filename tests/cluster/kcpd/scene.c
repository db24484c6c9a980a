#include "scene.h"

#include "kube/conditions.h"

void scene_setup(void) {
    cluster_setup();
#ifdef UPSTREAM_CRDS
    hosts_setup(true);
#else
    hosts_setup(false);
#endif
}

Process *start_kcpd(Proxy *proxy) {
    return daemon_start(
        "kcpd", .proxy = proxy,
        .args = ARGS(NO_ELECTION, "--health-interval=400ms", "--retry-interval=300ms", "--workload-timeout=4s"));
}

void create_control_plane(int replicas) {
    core_create_control_plane(
        "{replicas: %d, version: " VERSION ", kubeadmConfigSpec: {clusterConfiguration: {" FAST_KEYS "}}}", replicas);
}

void bring_up(int replicas) {
    create_control_plane(replicas);
    CORE_UNTIL(core_settled(replicas), "the control plane did not come up");
}

const char *machine_name(int index) {
    return json_string(cJSON_GetArrayItem(core_machines(), index), "metadata.name");
}

const char *machine_key(const char *name) {
    return arena_printf("capi/%s", name);
}

bool is_deleting(const char *name) {
    return !api_is("Machine", machine_key(name), "metadata.deletionTimestamp", "");
}

bool says(const char *type, const char *state, const char *text) {
    const cJSON *condition = condition_find(json_member(api_get(KCP), "status"), type);
    return condition &&
           text_equal(arena_printf("%s/%s", json_string(condition, "status"), json_string(condition, "reason")),
                      state) &&
           strstr(json_string(condition, "message"), text);
}

void await_passes(Process *daemon) {
    const char *series = "controller_runtime_reconcile_total{controller=\"kubeadmcontrolplane\"}";
    double before = daemon_metric(daemon, series);
    CORE_UNTIL(daemon_metric(daemon, series) >= before + 3, "the daemon makes no passes");
}

static void kill_daemon(UNUSED const Exchange *request, void *daemon) {
    process_kill(daemon);
}

void crash_after(Process *daemon, Proxy *proxy, Fault fault) {
    fault.nth = 1;
    fault.after = kill_daemon;
    fault.context = daemon;
    proxy_add(proxy, fault);
}

Process *restart_once_crashed(Process *daemon, Proxy *proxy) {
    CORE_UNTIL(!process_running(daemon), "the daemon did not get as far as its crash");
    return start_kcpd(proxy);
}
