/* registryd: keeps a pull Secret for each Registry, and a ServiceAccount that names them, in every namespace. */
#include "containership/home.h"
#include "controllers.h"
#include "ecr.h"

extern const char registries_crd[];

static int setup(Runtime *runtime, Error *err) {
    static Registryd registryd = {.problems = PROBLEMS_INITIALIZER};
    registryd.shards = (unsigned)runtime_options(runtime)->shards;
    registryd.only_namespace = runtime_options(runtime)->namespace;
    int r = ecr_endpoint_from_environment(&registryd.ecr_endpoint, err);
    if (r < 0)
        return r;

    runtime_add_gate(runtime, home_gate());
    ControllerSpec controllers[] = {namespace_controller, token_controller, status_controller, stray_controller};
    ARRAY_EACH(controller, controllers) {
        controller->context = &registryd;
        r = runtime_register(runtime, controller, err);
        if (r < 0)
            return r;
    }
    registryd.status = runtime_controller(runtime, status_controller.name);
    return 0;
}

int main(int argc, char **argv) {
    static const CrdSpec crds[] = {{.manifest = registries_crd}, {0}};
    static const DaemonSpec spec = {
        .name = "registryd",
        .summary = "Keeps image pull Secrets and ServiceAccounts right in every namespace.",
        .crds = crds,
        .original = ORIGINAL_COORDINATOR,
        .shardable = true,
        .setup = setup,
    };
    return daemon_main(&spec, argc, argv);
}
