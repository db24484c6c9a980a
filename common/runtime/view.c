#include "runtime/private.h"

#include "base/log.h"
#include "base/text.h"

/* What to read: one object, the objects under one key of an index, or everything. */
typedef struct Query {
    const char *namespace, *name;
    IndexName index;
    const char *key;
} Query;

typedef struct ServerRead {
    View *view;
    const Informer *informer;
    const Query *query;
    uint64_t newest;
} ServerRead;

static Informer *informer_of(const View *view, const WatchSpec *watch) {
    Informer *informer = runtime_informer(view->runtime, watch);
    if (!informer) {
        log_error("bug: no controller has a trigger for this watch of %s", watch->kind->plural);
        abort();
    }
    return informer;
}

static bool answers(const Query *query, const Stored *stored) {
    const char *key = stored_index_key(stored, query->index);
    return (!query->namespace || text_equal(query->namespace, stored->entry.namespace)) &&
           (!query->key || (key && text_equal(query->key, key)));
}

static int keep_item(void *context, JsonText item, UNUSED Error *err) {
    ServerRead *read = context;
    Stored *stored;
    {
        ARENA_SCOPE(scratch);
        Metadata metadata = metadata_scan(item);
        read->newest = MAX(read->newest, version_number(scan_string(metadata.version)));
        stored = stored_new(read->informer->spec, item, &metadata, 1);
    }
    if (stored && answers(read->query, stored))
        VEC_PUSH(&read->view->held, stored);
    else
        stored_release(stored);
    return 0;
}

/* Even one object is read with a list, so that the server applies the watch's selectors. */
static void read_server(View *view, const Informer *informer, const Query *query) {
    const WatchTarget *target = &informer->target;
    if (view->failure < 0 ||
        (target->namespace && query->namespace && !text_equal(target->namespace, query->namespace)))
        return;
    Strings fields = strings_split(target->field_selector, ',');
    if (query->name) {
        const char *name = text_replace(text_replace(query->name, "\\", "\\\\"), ",", "\\,");
        VEC_PUSH(&fields, arena_printf("metadata.name=%s", text_replace(name, "=", "\\=")));
    }
    KubeRequest request = {.kind = target->kind,
                           .namespace = text_or(query->namespace, target->namespace),
                           .label_selector = target->label_selector,
                           .field_selector = strings_join(&fields, ","),
                           .metadata_only = target->metadata_only};
    ServerRead read = {view, informer, query};
    view->failure = kube_list_each(view->runtime->kube, &request, keep_item, &read, &view->error);
    if (view->failure >= 0)
        expect_read(&view->expected, informer, read.newest);
}

static void read_cache(View *view, const Informer *informer, const Query *query) {
    if (query->name) {
        Stored *stored = cache_get(informer->cache, query->namespace, query->name);
        if (stored)
            VEC_PUSH(&view->held, stored);
    } else if (query->namespace && text_empty(query->key)) {
        cache_find(informer->cache, BY_NAMESPACE, query->namespace, &view->held);
    } else {
        cache_find(informer->cache, query->index, query->key, &view->held);
    }
}

static Entries read_entries(View *view, const WatchSpec *watch, Query query) {
    const Informer *informer = informer_of(view, watch);
    query.namespace = watch->kind->namespaced ? text_or(query.namespace, NULL) : NULL;
    size_t first = view->held.count;
    {
        ARENA_USE(&view->arena);
        if (view->bypassed & UINT64_C(1) << informer->number)
            read_server(view, informer, &query);
        else
            read_cache(view, informer, &query);
    }
    size_t most = view->held.count - first;
    Entries entries = {.items = most ? arena_array(most, sizeof(Entry *)) : NULL, .capacity = most};
    for (size_t i = 0; i < most; i++)
        if (answers(&query, view->held.items[first + i]))
            entries.items[entries.count++] = &view->held.items[first + i]->entry;
    return entries;
}

const Entry *view_get(View *view, const WatchSpec *watch, const char *namespace, const char *name) {
    if (text_empty(name) || (watch->kind->namespaced && text_empty(namespace)))
        return NULL;
    Entries found = read_entries(view, watch, (Query){.namespace = namespace, .name = name});
    return found.count > 0 ? found.items[0] : NULL;
}

Entries view_list(View *view, const WatchSpec *watch, const char *namespace) {
    return read_entries(view, watch, (Query){.namespace = namespace});
}

Entries view_owned(View *view, const WatchSpec *watch, const Entry *owner) {
    return read_entries(view, watch, (Query){.namespace = owner->namespace, .index = BY_OWNER, .key = owner->uid});
}

Entries view_orphans(View *view, const WatchSpec *watch, const char *namespace) {
    return read_entries(view, watch, (Query){.namespace = namespace, .index = BY_OWNER, .key = ""});
}

Entries view_indexed(View *view, const WatchSpec *watch, const char *key) {
    return view_indexed_in(view, watch, NULL, key);
}

Entries view_indexed_in(View *view, const WatchSpec *watch, const char *namespace, const char *key) {
    Query query = {.namespace = namespace, .index = BY_RECORD, .key = key};
    return key ? read_entries(view, watch, query) : (Entries){0};
}

bool view_synced(View *view, const WatchSpec *watch) {
    Informer *informer = informer_of(view, watch);
    if (!atomic_exchange(&informer->wanted, true))
        loop_post(view->runtime->loop, review_soon, view->runtime);
    return (informer->synced & (view->in_pass ? shard_bit(view->shard) : view->runtime->ready)) != 0;
}

void view_bypass_cache(View *view, const WatchSpec *watch) {
    if (view->in_pass)
        view->bypassed |= UINT64_C(1) << informer_of(view, watch)->number;
}

const Entry *view_owner(View *view, const WatchSpec *watch, const Entry *child) {
    if (!child->owner.uid || !kind_is(watch->kind, child->owner.api_version, child->owner.kind))
        return NULL;
    const Entry *owner = view_get(view, watch, child->namespace, child->owner.name);
    return owner && entry_owned_by(child, owner) ? owner : NULL;
}

bool view_controlled_by(View *view, const Entry *child, const Entry *owner, const WatchSpec *const *through) {
    for (; child && !entry_owned_by(child, owner); through++)
        child = through && *through ? view_owner(view, *through, child) : NULL;
    return child != NULL;
}

static int compare_names(const void *a, const void *b) {
    const Entry *first = *(const Entry *const *)a, *second = *(const Entry *const *)b;
    int order = strcmp(text_or(first->namespace, ""), text_or(second->namespace, ""));
    return order != 0 ? order : strcmp(first->name, second->name);
}

void entries_sort_by_name(Entries *entries) {
    VEC_SORT(entries, compare_names);
}

void view_release(View *view) {
    stored_release_all(&view->held);
    arena_release(&view->arena);
}
