/* onecloudd: installs and runs Cloudpods platforms, one for each OnecloudCluster. */
#include "base/text.h"
#include "commands.h"
#include "controllers.h"
#include "runtime/daemon.h"

extern const char onecloudclusters_crd[];

static Settings settings;

#define AT(field) offsetof(Settings, field)
static const Flag flags[] = {
    {"sync-user", flag_bool, AT(sync_user), "false", "Set the stored password of a user that has another"},
    {"stop-services", flag_bool, AT(stop_services), "false", "Delete all workloads but etcd, ovn-north and host"},
    {"clear-component", flag_bool, AT(clear_component), "false", "Blank the specs' image overrides"},
    {"disable-init-crd", flag_bool, AT(disable_init_crd), "false", "The same as --install-crds=false"},
    {"disable-node-selector-controller", flag_bool, AT(disable_node_selector), "false",
     "Run pods on Nodes without the controller label too"},
    {"disable-sync-ingress", flag_bool, AT(disable_sync_ingress), "false", "Never touch the Ingress"},
    {"etcd-keep-failed-pods", flag_bool, AT(etcd_keep_failed_pods), "false", "Keep etcd's failed pods"},
    {"mysql-check-interval", flag_count, AT(mysql_check_minutes), "60",
     "Minutes between checks of MySQL's replication; 0 is never"},
    {"verify-interval", flag_period, AT(verify_interval), "10m",
     "How often to check what is stored in MySQL, Keystone and the services"},
    {"use-random-service-port", flag_bool, AT(random_node_ports), "false",
     "Let Kubernetes choose the node ports that a spec leaves unset"},
    {"use-service-types", flag_bool, AT(service_types), "false", "Give Services the types in spec.services"},
    {"prometheus-annotations", flag_bool, AT(prometheus_annotations), "false",
     "Annotate pods for Prometheus to scrape"},
    {"connect-to", flag_connect_to, AT(connect_to), NULL,
     "HOST:PORT:ADDRESS:PORT, as for curl, for all but the API server; may be repeated"},
    {"debug", flag_bool, AT(debug), "false", "Log each REST request, without its body"},
    {0},
};

static const Flag aliases[] = {{"enable-leader-election", flag_bool, offsetof(CommonOptions, election.enabled)}, {0}};

static int setup(Runtime *runtime, Error *err) {
    runtime_options(runtime)->install_crds &= !settings.disable_init_crd;
    ControllerSpec cluster = cluster_controller, etcd = etcd_controller;
    cluster.context = etcd.context = &settings;
    return runtime_register(runtime, &cluster, err) ?: runtime_register(runtime, &etcd, err);
}

int main(int argc, char **argv) {
    static const CrdSpec crds[] = {{.manifest = onecloudclusters_crd}, {0}};
    static const DaemonSpec spec = {
        .name = "onecloudd",
        .summary = "Installs and runs Cloudpods platforms. See also `onecloudd rc-admin` and `onecloudd compose`.",
        .flags = {flags, &settings},
        .common_aliases = aliases,
        .crds = crds,
        .original = "onecloud/onecloud-operator",
        .event_component = "onecloudcluster",
        .shardable = true,
        .setup = setup,
    };
    const char *first = argc > 1 ? argv[1] : NULL;
    if (text_equal(first, "rc-admin"))
        return rc_admin_main(argc - 1, argv + 1);
    if (text_equal(first, "compose"))
        return compose_main(argc - 1, argv + 1);
    if (text_equal(first, "-V") || text_equal(first, "--V"))
        argv[1] = "--version";
    return daemon_main(&spec, argc, argv);
}
