/* What is known of one installed plugin, kept in a ConfigMap that outlives the Plugin. So a Plugin needs no finalizer,
 * and one that is deleted while nothing runs is still uninstalled. An object is recorded before it is applied.
 * All but the watch is pure. */
#pragma once

#include "plugin/bundle.h"
#include "runtime/view.h"

/* "true" on each of those ConfigMaps. */
#define INVENTORY_LABEL "watchbill.dev/inventory"

enum { INVENTORY_SIZE_LIMIT = 900 << 10 };

typedef struct Record {
    const char *api_version, *kind, *namespace, *name;
    const char *key; /* the same in every version of its group, such as "Deployment.apps team-a/web" */
    unsigned stage;
    bool dropped;   /* no longer wanted, and not pruned yet */
    bool forgotten; /* left out when the inventory is saved */
    bool claimed;   /* in this pass, by a manifest */
    /* Of the last apply; NULL before the first. */
    const char *uid;
    const char *sent;  /* a hash of the manifest */
    const char *owned; /* a hash of the set of fields that we owned afterwards */
} Record;

typedef struct Inventory {
    const char *applied_version, *applied_content; /* the last that was completed; a NULL version if none */
    const char *recorded;     /* the plugin_revision whose objects the records show; NULL once its removal has begun */
    const char *jobs_version; /* whose Jobs the counts are about */
    unsigned jobs_done[JOB_PHASE_COUNT], job_failures;
    VEC(Record *) records; /* by key */
} Inventory;

extern const WatchSpec watch_inventories;

/* A Plugin's version and content, as one text. */
const char *plugin_revision(const cJSON *plugin);
const char *inventory_name(const char *plugin);
const char *inventory_plugin(const Entry *entry);
/* A NULL entry gives an empty inventory. */
int inventory_of(const Entry *entry, Inventory *out, Error *err);

/* From and to a ConfigMap's `data`. */
int inventory_read(const cJSON *data, Inventory *out, Error *err);
cJSON *inventory_data(const Inventory *inventory, const char *plugin);
/* The most that its data can grow to once every object has been applied. */
size_t inventory_full_size(const Inventory *inventory);

const char *record_key(const char *api_version, const char *kind, const char *namespace, const char *name);
/* The record of a manifest whose kind is known, which is added if it is new. It is marked as wanted. */
Record *inventory_want(Inventory *inventory, const Manifest *manifest);
