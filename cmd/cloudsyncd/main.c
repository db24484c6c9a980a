/* cloudsyncd: mirrors a cloud API or a folder into the cluster, installs plugins, and carries out a termination. */
#include "api.h"
#include "base/text.h"
#include "home.h"
#include "plugin/controller.h"
#include "sync/controller.h"
#include "termination/controller.h"

extern const char plugins_crd[], registries_crd[], users_crd[];

static Settings settings;

static int flag_interval(const char *text, void *field, Error *err) {
    return cloud_parse_interval(text, field, err);
}

static const Flag flags[] = {
    {"source-dir", flag_string, offsetof(Settings, source_dir), NULL,
     "A folder of YAML or JSON files to mirror, instead of the cloud"},
    {"sync-interval", flag_interval, offsetof(Settings, interval), NULL,
     "Time between polls, and between checks for drift; default $CONTAINERSHIP_CLOUD_SYNC_INTERVAL_SEC, or 30s"},
    {"empty-polls", flag_positive, offsetof(Settings, empty_polls), "5",
     "Polls in a row that must list none of a kind before all of it is deleted"},
    {"api-address", flag_string, offsetof(Settings, api_address), NULL,
     "HOST:PORT for GET /metadata; default :$CONTAINERSHIP_CLOUD_SERVER_PORT, or off"},
    {"terminate-cluster-claim", flag_string, offsetof(Settings, cluster_claim), NULL,
     "Switches DELETE /terminate on, for tokens in which this claim is the cluster's id"},
    {0},
};

static int choose_source(Runtime *runtime, Error *err) {
    int r = cloud_from_environment(&settings.cloud, err);
    if (r < 0)
        return r;
    if (settings.interval == 0)
        settings.interval = settings.cloud.sync_interval;
    if (settings.empty_polls > EMPTY_POLL_LIMIT)
        return error_set(err, -EINVAL, "--empty-polls may be at most %d", EMPTY_POLL_LIMIT);
    const char *namespace = runtime_options(runtime)->namespace;
    if (!text_empty(settings.source_dir))
        settings.source = source_folder(settings.source_dir);
    else if (cloud_has(&settings.cloud, CLOUD_API))
        settings.source = source_cloud(&settings.cloud);
    else
        runtime_idle(runtime,
                     arena_printf("no source is set; give --source-dir, or set %s", cloud_variable(CLOUD_API)));
    if (settings.source.list && !text_empty(namespace) && !text_equal(namespace, HOME_NAMESPACE))
        runtime_idle(runtime, "--namespace leaves out " HOME_NAMESPACE ", where all of its objects are");
    return 0;
}

static int setup(Runtime *runtime, Error *err) {
    runtime_add_gate(runtime, home_end_gate());
    settings.skip_cluster_management = text_equal(getenv(SKIP_MANAGEMENT_VARIABLE), "true");
    int r = choose_source(runtime, err);
    if (r >= 0)
        r = api_setup(&settings, err);
    if (r >= 0)
        r = sync_setup(runtime, &settings, err);
    if (r >= 0)
        r = plugin_setup(runtime, &settings, err);
    return r < 0 ? r : termination_setup(runtime, err);
}

static int start(Runtime *runtime, Error *err) {
    plugin_start(runtime);
    return api_start(runtime, &settings, err);
}

int main(int argc, char **argv) {
    static const CrdSpec crds[] = {{plugins_crd}, {registries_crd}, {users_crd}, {0}};
    static const DaemonSpec spec = {
        .name = "cloudsyncd",
        .summary = "Mirrors a cloud API or a folder into the cluster, and installs plugins.",
        .flags = {flags, &settings},
        .crds = crds,
        .withholds_crds = home_is_terminating,
        .original = ORIGINAL_COORDINATOR,
        .setup = setup,
        .start = start,
        .stop = api_stop,
    };
    return daemon_main(&spec, argc, argv);
}
