/* kcpd: creates, scales, upgrades and repairs kubeadm control planes, as Cluster API's KubeadmControlPlane provider. */
#include "base/text.h"
#include "controller.h"
#include "kube/names.h"
#include "observe/records.h"
#include "runtime/daemon.h"
#include "session.h"
#include "takeover/takeover.h"

static Kcpd kcpd;

static const Flag flags[] = {
    {"watch-filter", flag_string, offsetof(Kcpd, watch_filter), NULL,
     "Serve only control planes with this value of the label " LABEL_WATCH_FILTER},
    {"health-interval", flag_period, offsetof(Kcpd, health_interval), "1m",
     "Time between looks at a settled workload cluster"},
    {"retry-interval", flag_period, offsetof(Kcpd, retry_interval), "10s", "The same while it changes or is unhealthy"},
    {"workload-timeout", flag_period, offsetof(Kcpd, workload_timeout), "10s",
     "Limit for a call to a workload cluster or an etcd member"},
    {0},
};
static const Flag aliases[] = {{"health-addr", flag_string, offsetof(CommonOptions, listen_address)}, {0}};

static const char *warn_until_taken_over(const Gate *gate, const cJSON *crd) {
    if (takeover_is_due(crd))
        log_warn("the CRD %s may still rely on the webhooks of Cluster API's own provider; run `kcpd take-over`",
                 gate->name);
    return NULL;
}

static int setup(Runtime *runtime, Error *err) {
    if (label_check_value(kcpd.watch_filter, err) < 0)
        return error_wrap(err, -EINVAL, "--watch-filter");
    if (!text_empty(kcpd.watch_filter))
        control_planes_watch.label_selector = arena_printf(LABEL_WATCH_FILTER "=%s", kcpd.watch_filter);
    kcpd.shards = (unsigned)runtime_options(runtime)->shards;
    runtime_require_crd(runtime, "clusters.cluster.x-k8s.io");
    runtime_require_crd(runtime, "machines.cluster.x-k8s.io");
    runtime_require_crd(runtime, "kubeadmconfigs." BOOTSTRAP_GROUP);
    runtime_add_gate(runtime, (Gate){&kind_crd, NULL, CONTROL_PLANE_CRD, true, warn_until_taken_over});
    ControllerSpec controllers[] = {control_plane_controller, deletion_controller};
    ARRAY_EACH(controller, controllers) {
        controller->context = &kcpd;
        int r = runtime_register(runtime, controller, err);
        if (r < 0)
            return r;
    }
    return 0;
}

static int start(Runtime *runtime, UNUSED Error *err) {
    references_open(&kcpd.references, runtime_kube(runtime));
    return 0;
}

int main(int argc, char **argv) {
    static const CrdSpec crds[] = {
        {control_plane_crd, .keep_foreign = true}, {control_plane_template_crd, .keep_foreign = true}, {0}};
    static const DaemonSpec spec = {
        .name = "kcpd",
        .summary = "Creates, scales, upgrades and repairs kubeadm control planes. See also: kcpd take-over --help",
        .flags = {flags, &kcpd},
        .common_aliases = aliases,
        .crds = crds,
        .original = ORIGINAL_NAMESPACE "/" ORIGINAL_DEPLOYMENT,
        .shardable = true,
        .setup = setup,
        .start = start,
    };
    if (argc > 1 && text_equal(argv[1], "take-over"))
        return takeover_main(argc - 1, argv + 1);
    return daemon_main(&spec, argc, argv);
}
