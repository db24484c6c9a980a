/* tappd: runs TApps, whose numbered pods each have their own template and are updated in place. */
#include "controller.h"
#include "runtime/daemon.h"

extern const char tapps_crd[];

static Settings settings;

static const Flag flags[] = {
    {"delete-pod-after-app-finish", flag_bool, offsetof(Settings, delete_after_app_finish), "true",
     "Delete finished pods when their whole TApp has finished; if false, each as soon as it finishes"},
    {0},
};

/* The original's names. */
static const Flag aliases[] = {
    {"worker", flag_positive, offsetof(CommonOptions, workers)},
    {"create-crd", flag_bool, offsetof(CommonOptions, install_crds)},
    {0},
};

static int setup(Runtime *runtime, Error *err) {
    ControllerSpec controller = tapp_controller;
    controller.context = &settings;
    return runtime_register(runtime, &controller, err);
}

int main(int argc, char **argv) {
    static const CrdSpec crds[] = {{.manifest = tapps_crd}, {0}};
    static const DaemonSpec spec = {
        .name = "tappd",
        .summary = "Runs TApps: numbered pods, each with its own template, updated in place.",
        .flags = {flags, &settings},
        .common_aliases = aliases,
        .crds = crds,
        .original = "kube-system/tapp-controller",
        .event_component = "tapp-controller",
        .shardable = true,
        .setup = setup,
    };
    return daemon_main(&spec, argc, argv);
}
