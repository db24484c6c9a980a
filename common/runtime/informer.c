#include "runtime/informer.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/metrics.h"
#include "base/text.h"
#include "base/trim.h"

static Metric lists_total = {"watchbill_watch_lists_total", METRIC_COUNTER, "Lists begun to fill a cache.", {"kind"}};
static Metric failures_total = {
    "watchbill_watch_failures_total", METRIC_COUNTER, "Lists and watches that failed.", {"kind"}};

uint64_t version_number(const char *version) {
    int64_t number;
    return text_to_int(version, &number) && number > 0 ? (uint64_t)number : 0;
}

static bool covers(const Informer *informer, const char *namespace) {
    return informer->shards == 1 ? informer->covered != 0
                                 : (informer->covered & shard_bit(shard_of(namespace, informer->shards))) != 0;
}

static void announce(const Informer *informer, const Stored *before, const Stored *after) {
    const InformerHandler *handler = &informer->handler;
    if (before && after && !text_equal(before->entry.uid, after->entry.uid)) {
        handler->changed(handler->context, informer, &before->entry, NULL);
        handler->changed(handler->context, informer, NULL, &after->entry);
    } else if (before && after ? before->digest != after->digest : before || after) {
        handler->changed(handler->context, informer, before ? &before->entry : NULL, after ? &after->entry : NULL);
    }
}

static bool on_namespace(void *context, const char *namespace) {
    return covers(context, namespace);
}

static void on_object(void *context, JsonText object, bool deleted) {
    Informer *informer = context;
    Metadata metadata = metadata_scan(object);
    const char *namespace = scan_string(metadata.namespace);
    Stored *after = deleted ? NULL : stored_new(informer->spec, object, &metadata, informer->shards);
    Stored *before = after ? cache_put(informer->cache, after)
                           : cache_remove(informer->cache, namespace, scan_string(metadata.name));
    announce(informer, before, after);
    stored_release(before);
    stored_release(after);
}

static void on_list_began(void *context) {
    Informer *informer = context;
    informer->lists_begun++;
    cache_begin_list(informer->cache);
    metric_add(&lists_total, LABELS(informer->spec->kind->name), 1);
}

static void on_list_ended(void *context) {
    Informer *informer = context;
    AUTO(stored_release_all) StoredList gone = {0};
    cache_end_list(informer->cache, &gone);
    informer->version = 0; /* after a restore of etcd, the list's own is lower than the old one */
    informer->list_done = informer->lists_begun;
    VEC_EACH(stored, &gone)
        announce(informer, *stored, NULL);
    stored_release_all(&gone);
    heap_trim();
    informer->problem.text[0] = '\0';
    if (atomic_exchange(&informer->synced, informer->covered) != informer->covered)
        informer->handler.synced(informer->handler.context, informer);
}

static void on_progress(void *context, const char *version) {
    Informer *informer = context;
    uint64_t number = version_number(version);
    if (atomic_exchange(&informer->version, number) < number)
        informer->advanced_at = clock_now();
    informer->handler.advanced(informer->handler.context);
}

static void on_failed(void *context, int result, const Error *err) {
    Informer *informer = context;
    metric_add(&failures_total, LABELS(informer->spec->kind->name), 1);
    log_at(text_equal(informer->problem.text, err->text) ? LEVEL_DEBUG : LEVEL_WARN, "%s; trying again", err->text);
    informer->problem = *err;
    if (result == KUBE_NOT_SERVED)
        informer->handler.not_served(informer->handler.context);
}

int informer_new(const WatchSpec *spec, const char *namespace, unsigned shards, uint64_t watch_timeout, Informer **out,
                 Error *err) {
    Informer *informer = arena_alloc(sizeof *informer);
    int r = selector_parse(text_or(spec->label_selector, ""), &informer->selector, err);
    if (r < 0)
        return error_wrap(err, r, "the selector of %s", spec->kind->plural);
    bool namespaced = spec->kind->namespaced;
    informer->spec = spec;
    informer->target = (WatchTarget){
        .kind = spec->kind,
        .namespace =
            namespaced ? text_or(spec->namespace, spec->all_namespaces ? NULL : text_or(namespace, NULL)) : NULL,
        .label_selector = spec->label_selector,
        .field_selector = spec->field_selector,
        .metadata_only = spec->metadata_only,
        .timeout = watch_timeout};
    informer->shards = spec->unsharded || spec->namespace || !namespaced ? 1 : shards;
    informer->cache = cache_new();
    informer->wanted = !spec->lazy;
    *out = informer;
    return 0;
}

void informer_cover(Informer *informer, Kube *kube, ShardSet shards) {
    if (!informer->wanted || !(shards & ~informer->covered))
        return;
    informer->covered |= shards;
    if (informer->watch)
        watch_relist(informer->watch);
    else
        informer->watch = watch_start(kube, &informer->target,
                                      &(WatchHandler){.list_began = on_list_began,
                                                      .object = on_object,
                                                      .list_ended = on_list_ended,
                                                      .progress = on_progress,
                                                      .failed = on_failed,
                                                      .context = informer,
                                                      .wants = informer->shards > 1 ? on_namespace : NULL});
}

static bool is_uncovered(const Stored *stored, void *informer) {
    return !covers(informer, stored->entry.namespace);
}

void informer_uncover(Informer *informer, ShardSet shards) {
    informer->covered &= ~shards;
    informer->synced &= ~shards;
    cache_drop(informer->cache, is_uncovered, informer);
    if (informer->covered == 0) {
        watch_free(informer->watch);
        informer->watch = NULL;
        informer->problem.text[0] = '\0';
    }
}

/* A field that the text lacks may only have been left out of a reply, so it counts as a match. */
static bool field_matches(const char *term, JsonText object) {
    size_t path_size = strcspn(term, "!=");
    const char *value = scan_string(scan_path(object, arena_copy(term, path_size)));
    const char *wanted = term + path_size + strspn(term + path_size, "!=");
    return !value || text_equal(value, wanted) == (term[path_size] != '!');
}

bool informer_selects(const Informer *informer, JsonText object) {
    Strings terms = strings_split(informer->target.field_selector, ',');
    VEC_EACH(term, &terms)
        if (!field_matches(*term, object))
            return false;
    return informer->selector.count == 0 ||
           selector_matches_text(&informer->selector, scan_path(object, "metadata.labels"));
}
