/* The files through which the agent and the host's runner (manifests/systemd) talk. In the scripts' folder:
 *   upgrade-kubernetes-<version>-<id>.sh.env   the script's environment, which names the upgrade's UID
 *   upgrade-kubernetes-<version>-<id>.sh       the script
 *   current                                    the trigger: the script's path
 *   runs/<UID>/                                made by the runner before the script starts; holds `log` and `exit`
 * They are written in this order, each by a rename, so what a crash leaves can be completed. A script from the
 * original's agent has no environment, and its run goes by the script's name. */
#pragma once

#include "report.h"

typedef struct HostFiles {
    bool trigger_exists, trigger_matches; /* it matches if it names this upgrade's script */
    bool script_exists;
    const char *script_owner; /* the UID in its environment, or NULL */
    bool run_started;
    const char *exit, *output; /* NULL until the run has ended */
} HostFiles;

typedef struct HandoverPlan {
    bool withdraw, install, trigger; /* in this order */
    Report report;
} HandoverPlan;

/* Pure. Whether a ClusterUpgrade tells this node to upgrade now. */
bool handover_is_turn(JsonText upgrade, const char *node);
/* Pure. `upgrade` is NULL when it is not this node's turn. A trigger that we have seen and is gone was taken by the
 * host, and is not written again. */
HandoverPlan handover_plan(const Upgrade *upgrade, const HostFiles *files, bool seen_trigger);

/* Each `upgrade` has no fault. Only handover_observe accepts NULL. */
const char *handover_script_path(const char *folder, const Upgrade *upgrade);
int handover_observe(const char *folder, const Upgrade *upgrade, HostFiles *out, Error *err);
int handover_install(const char *folder, const Upgrade *upgrade, const char *node, const char *script, size_t size,
                     Error *err);
int handover_trigger(const char *folder, const Upgrade *upgrade, Error *err);
int handover_withdraw(const char *folder, Error *err);
