/* Reading the caches. A View belongs to one pass or one handler call, and keeps alive every entry that it returned
 * until then.
 * Reads cannot fail. When a pass must not trust a cache, because it has not shown the key's last write, they go to the
 * server instead; if that fails they return nothing, and the runtime discards the pass's actions and tries again. */
#pragma once

#include "runtime/entry.h"

/* A set of objects to cache. Its address is its name: controllers that share the variable share one cache.
 * A daemon's setup may still fill in fields that depend on flags. */
typedef struct WatchSpec {
    const Kind *kind;
    const char *namespace; /* NULL follows --namespace */
    bool all_namespaces;   /* even under --namespace */
    const char *label_selector, *field_selector;
    bool metadata_only;
    bool unsharded; /* every replica keeps all of it; always so for a cluster-scoped kind or a fixed namespace */
    bool optional;  /* workers do not wait for it, so ask view_synced. When it syncs, its triggers fire */
    bool lazy;      /* optional, and not started until view_synced first asks */
    size_t record_size;
    RecordFn *make_record; /* NULL keeps the object's text. With one, a change that leaves the record, generation,
                              owner and deletion time alone fires no trigger */
} WatchSpec;

typedef struct View View;
typedef VEC(const Entry *) Entries; /* in no order */

const Entry *view_get(View *view, const WatchSpec *watch, const char *namespace, const char *name);
/* One namespace; with NULL, everything. */
Entries view_list(View *view, const WatchSpec *watch, const char *namespace);
/* What `owner` is the controller of. */
Entries view_owned(View *view, const WatchSpec *watch, const Entry *owner);
/* The entries of a namespace that have no controller. */
Entries view_orphans(View *view, const WatchSpec *watch, const char *namespace);
/* What record_index filed under `key`. */
Entries view_indexed(View *view, const WatchSpec *watch, const char *key);
/* The same within one namespace, which is all that is listed if the read goes to the server. */
Entries view_indexed_in(View *view, const WatchSpec *watch, const char *namespace, const char *key);
bool view_synced(View *view, const WatchSpec *watch);
/* From now on, this pass reads `watch` from the server. */
void view_bypass_cache(View *view, const WatchSpec *watch);

/* The controller of `child` if that is of the watch's kind and has the UID that the reference names; else NULL. */
const Entry *view_owner(View *view, const WatchSpec *watch, const Entry *child);
/* Whether `owner` controls `child`, directly or through objects of `through`, a list ended by NULL. */
bool view_controlled_by(View *view, const Entry *child, const Entry *owner, const WatchSpec *const *through);

void entries_sort_by_name(Entries *entries);
