/* One pass over one plugin: what its steps share, the saving of its inventory, and its status. */
#pragma once

#include "kube/discovery.h"
#include "plugin/inventory.h"
#include "plugin/live.h"
#include "runtime/pass.h"
#include "settings.h"

#define WATCH_PLUGINS (&sync_kinds[SYNC_PLUGINS].watch)

/* The reasons of the condition Applied, of which only the first goes with True. */
#define REASON_APPLIED "Applied"
#define REASON_PROGRESSING "Progressing"
#define REASON_SOURCE_UNAVAILABLE "SourceUnavailable"
#define REASON_NOT_AT_SOURCE "NotAtSource"
#define REASON_SUSPENDED "Suspended"
#define REASON_APPLY_ERROR "ApplyError"

typedef struct Work {
    Pass *pass;
    const Settings *settings;
    Discovery *discovery;
    Marks marks;
    bool terminating;

    const Entry *entry; /* of the Plugin; NULL when it is being removed */
    const cJSON *plugin;
    const char *version, *content;

    Inventory inventory;
    const char *saved_version; /* of its ConfigMap; NULL while there is none */
    const cJSON *saved_data;
    bool save_failed;

    bool acts;  /* an action has been added */
    bool again; /* there is more to do as soon as this pass has succeeded */
    const char *reason, *message;
    bool troubled;           /* that reason deserves a warning */
    bool trusts_workloads;   /* whatever the reason, the wanted version is installed, so Ready follows its workloads */
    const char *unavailable; /* the first workload that is not available, and why */
} Work;

void work_add(Work *work, Action action);
/* Adds a write of the inventory as it is when that action's turn comes. Later actions wait for it. */
void work_save(Work *work);
/* Both set the reason and the message of the condition Applied. */
void work_say(Work *work, const char *reason, const char *format, ...) PRINTF(3, 4);
void work_warn(Work *work, const char *reason, const char *format, ...) PRINTF(3, 4);
/* Asks for another pass after `least`, and later the longer the Plugin has not been Ready. */
void work_poll(const Work *work, uint64_t least);
/* Adds the remedy to a refusal by RBAC. */
void work_explain(int result, Error *err);
/* Ends the pass, once its actions have run: saves the inventory, or deletes it if the plugin is gone, and writes the
 * status. */
void work_finish(Work *work);
