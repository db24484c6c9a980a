/* A daemon's main loop: flags, logs, probes, leadership, caches, workers, signals and exit status.
 * A main.c fills in a DaemonSpec and returns daemon_main(). */
#pragma once

#include "kube/client.h"
#include "kube/crd.h"
#include "runtime/controller.h"
#include "runtime/options.h"

typedef struct DaemonSpec {
    const char *name;
    const char *summary;        /* one line, for --help */
    FlagSet flags;              /* its own */
    const Flag *common_aliases; /* optional: further names for common flags, as offsets into CommonOptions */
    const CrdSpec *crds;        /* optional: installed or updated before the caches fill */
    /* Optional: while it is true, no CRD is installed. It is asked on a worker, after the gates have been read. */
    bool (*withholds_crds)(void);
    const char *original;        /* the default of --original-deployment: "namespace/name" */
    const char *event_component; /* default: the name */
    bool shardable;
    /* Runs once after the flags are read, before any other thread, with an arena that lasts as long as the process.
     * It checks the settings and registers controllers. A failure exits with status 2. */
    int (*setup)(Runtime *runtime, Error *err);
    /* Optional: start and stop what runs beside the controllers, leader or not, such as an HTTP server. */
    int (*start)(Runtime *runtime, Error *err);
    void (*stop)(Runtime *runtime);
} DaemonSpec;

int daemon_main(const DaemonSpec *spec, int argc, char **argv);

/* One object that can keep the daemon from working. It is watched by standbys too. While a gate objects, or has not
 * been read yet, the daemon holds no Lease, writes nothing and says why. */
typedef struct Gate {
    const Kind *kind;
    const char *namespace, *name;
    bool metadata_only;
    /* Why the daemon must stand by, or NULL. `object` is NULL when absent. Runs on the I/O thread. */
    const char *(*objection)(const struct Gate *gate, const cJSON *object);
} Gate;

/* For `setup`. Structs are copied; what they point to must last. */

/* A second controller of one name is refused with -EEXIST. */
int runtime_register(Runtime *runtime, const ControllerSpec *spec, Error *err);
void runtime_add_gate(Runtime *runtime, Gate gate);
/* A gate that objects until the CRD "plural.group" exists. */
void runtime_require_crd(Runtime *runtime, const char *name);
/* The daemon is not configured: it stays up and ready, never campaigns, and gives this reason. */
void runtime_idle(Runtime *runtime, const char *reason);
/* Yours to change in `setup`, as a node agent turns off the election. */
CommonOptions *runtime_options(Runtime *runtime);
const CommandLine *runtime_command_line(const Runtime *runtime);
/* Drops the gate on the original's Deployment and the CRDs, for a mode that replaces no controller. */
void runtime_stand_alone(Runtime *runtime);

/* For any thread. The two clients exist from `start` on. */

Controller *runtime_controller(Runtime *runtime, const char *name); /* NULL if unknown */
Kube *runtime_kube(Runtime *runtime);
Http *runtime_http(Runtime *runtime);
/* Whether the daemon leads or campaigns: it is configured, and no gate objects. Not for the I/O thread. */
bool runtime_able(Runtime *runtime);
