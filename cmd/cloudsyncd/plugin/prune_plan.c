#include "plugin/prune_plan.h"
#include "base/text.h"
#include "kinds.h"
#include "kube/conditions.h"
#include "plugin/work.h"
#include "termination/spared.h"

void needs_add(Needs *needs, const Inventory *inventory) {
    VEC_EACH(each, &inventory->records) {
        const Record *record = *each;
        if (record->dropped)
            continue;
        VEC_PUSH(&needs->keys, record->key);
        VEC_PUSH(&needs->kinds, arena_printf("%s.%s", record->kind, api_group(record->api_version)));
        if (record->uid)
            VEC_PUSH(&needs->uids, record->uid);
        if (record->namespace)
            VEC_PUSH(&needs->namespaces, record->namespace);
    }
}

void needs_finish(Needs *needs) {
    strings_sort(&needs->keys);
    strings_sort(&needs->uids);
    strings_sort(&needs->namespaces);
    strings_sort(&needs->kinds);
}

static int compare_with_text(const void *text, const void *element) {
    return strcmp(text, *(const char *const *)element);
}

static bool holds(const Strings *sorted, const char *text) {
    return text && sorted->count > 0 && bsearch(text, sorted->items, sorted->count, sizeof(char *), compare_with_text);
}

static bool record_is(const Record *record, const Kind *kind) {
    return kind_is(kind, record->api_version, record->kind);
}

/* The cluster or cloudsyncd itself rests on these. */
static bool is_foundation(const Record *record) {
    if (record_is(record, &kind_namespace))
        return namespace_is_system(record->name) || text_equal(record->name, HOME_NAMESPACE);
    ARRAY_EACH(kind, sync_kinds) {
        const Kind *synced = kind->watch.kind;
        if (record_is(record, &kind_crd) &&
            text_equal(record->name, arena_printf("%s.%s", synced->plural, api_group(synced->api_version))))
            return true;
    }
    return false;
}

Verdict prune_verdict(const Record *record, const Live *live, const Needs *needs, int64_t now) {
    bool ours = live->uid && (live->sent || (record->uid && text_equal(live->uid, record->uid)));
    if (!ours || live->keep || is_foundation(record) || holds(&needs->keys, record->key) ||
        holds(&needs->uids, live->uid))
        return PRUNE_FORGET;
    if (live->deleted) {
        /* A claim or a volume waits for pods, which may be of an earlier stage. */
        bool awaited = live->has_finalizers && !text_after(record->kind, "PersistentVolume");
        return awaited && now - live->deleted < FINALIZER_PATIENCE_SECONDS ? PRUNE_AWAIT : PRUNE_FORGET;
    }
    if ((record_is(record, &kind_namespace) && holds(&needs->namespaces, record->name)) ||
        holds(&needs->kinds, live->defines))
        return PRUNE_HOLD;
    return PRUNE_DELETE;
}

bool plugin_is_undecided(const cJSON *plugin, const Inventory *inventory) {
    if (text_equal(inventory->recorded, plugin_revision(plugin)))
        return false;
    const cJSON *status = json_member(plugin, "status");
    if (json_int(status, "observedGeneration", 0) != json_int(plugin, "metadata.generation", 0))
        return true;
    const char *reason = json_string(condition_find(status, "Applied"), "reason");
    bool stray = text_equal(reason, REASON_NOT_AT_SOURCE) && !object_annotation(plugin, SYNCED_ANNOTATION);
    return !stray && !text_equal(reason, REASON_SUSPENDED);
}

bool plugin_mirrors(const cJSON *plugin, const Item *item) {
    return plugin && !json_get(plugin, "metadata.deletionTimestamp") &&
           text_equal(text_or(json_string(plugin, "spec.version"), ""),
                      text_or(json_string(item->spec, "version"), "")) &&
           text_equal(object_annotation(plugin, CONTENT_ANNOTATION), item->content);
}
