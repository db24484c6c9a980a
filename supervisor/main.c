/* watchbilld: runs the daemons, restarts them, and holds their Leases. */
#include "supervisor.h"
#include <malloc.h>

int main(int argc, char **argv) {
    mallopt(M_ARENA_MAX, 1);
    ARENA_SCOPE(lasting);
    Settings settings;
    Error err;
    int r = settings_parse(argc, argv, &settings, &err);
    if (r >= 0 && settings_print_information(&settings))
        return 0;
    log_setup("watchbilld", settings.common.log_format, settings.common.verbosity);
    supervisor_take_signals();
    KubeConfig cluster;
    if (r >= 0)
        r = settings_complete(&settings, &err);
    if (r >= 0)
        r = kubeconfig_load(settings.common.kubeconfig, settings.common.context, &cluster, &err);
    if (r < 0) {
        log_error("%s", err.text);
        return EXIT_USAGE;
    }
    return supervisor_run(&settings, &cluster);
}
