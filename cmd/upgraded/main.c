/* upgraded: upgrades a cluster's nodes in order. With --agent it is the half that runs on each node. */
#include "agent/agent.h"
#include "base/text.h"
#include "containership/names.h"
#include "controller.h"

extern const char cluster_upgrades_crd[];

static AgentOptions agent_options;

static int setup(Runtime *runtime, Error *err) {
    static Cloud cloud;
    int r = cloud_from_environment(&cloud, err);
    if (r < 0)
        return r;
    bool upgrades = strcasecmp(text_trim(getenv("ENABLE_CLUSTER_UPGRADE")), "false") != 0;
    if (!upgrades && !agent_options.authorized_keys)
        runtime_idle(runtime, "ENABLE_CLUSTER_UPGRADE is false");
    if (agent_options.enabled)
        return agent_setup(runtime, &agent_options, upgrades ? &cloud : NULL, err);

    for (const Flag *flag = agent_flags; flag->name; flag++)
        if (flag->offset != offsetof(AgentOptions, enabled) && flags_given(runtime_command_line(runtime), flag->name))
            return error_set(err, -EINVAL, "--%s is a flag of the agent; add --agent", flag->name);
    return controller_setup(runtime, &cloud, err);
}

int main(int argc, char **argv) {
    static const CrdSpec crds[] = {{.manifest = cluster_upgrades_crd}, {0}};
    static const DaemonSpec spec = {
        .name = "upgraded",
        .summary = "Upgrades a cluster's nodes in order. With --agent, hands one node its upgrade script.",
        .flags = {agent_flags, &agent_options},
        .crds = crds,
        .original = ORIGINAL_COORDINATOR,
        .setup = setup,
    };
    return daemon_main(&spec, argc, argv);
}
