/* Decides what becomes of an object that its plugin has dropped. All of it is pure. */
#pragma once

#include "plugin/inventory.h"
#include "plugin/live.h"
#include "source/item.h"

/* How long the objects of earlier stages, such as its operator, wait for one that has finalizers. */
enum { FINALIZER_PATIENCE_SECONDS = 120 };

/* What some plugins still want, and what that rests on. */
typedef struct Needs {
    Strings keys, uids, namespaces, kinds;
} Needs;

typedef enum Verdict {
    PRUNE_FORGET, /* it is gone, or is not ours to delete */
    PRUNE_HOLD,   /* something that is wanted would go with it */
    PRUNE_DELETE,
    PRUNE_AWAIT, /* it is being deleted */
} Verdict;

void needs_add(Needs *needs, const Inventory *inventory);
/* Call it once, after the last needs_add. */
void needs_finish(Needs *needs);

Verdict prune_verdict(const Record *record, const Live *live, const Needs *needs, int64_t now);
/* Whether a Plugin is about to want objects that its inventory does not show yet. */
bool plugin_is_undecided(const cJSON *plugin, const Inventory *inventory);
/* Whether a Plugin, which may be NULL, has the version and the content that the source lists. */
bool plugin_mirrors(const cJSON *plugin, const Item *item);
