#include "runtime/expect.h"

#include "base/text.h"
#include <utlist.h>

typedef struct Removal {
    const char *namespace, *name, *uid;
    bool must_vanish; /* else a deletionTimestamp will do */
    struct Removal *next;
} Removal;

/* What one cache has yet to show. */
struct Expectation {
    const Informer *informer;
    uint64_t version;
    Removal *removals;
    bool unknown;
    uint64_t lists_begun; /* when the last write ended */
    uint64_t since;
    Arena arena;
    Expectation *next;
};

typedef struct Waiting {
    Expectation *list;
    unsigned shard;
    bool parked;
    struct Waiting *prev, *next; /* among the parked */
    UT_hash_handle hh;
    char key[];
} Waiting;

static Expectation *find(const Expectation *list, const Informer *informer) {
    while (list && list->informer != informer)
        list = list->next;
    return (Expectation *)list;
}

static Expectation *renew(Expectation **list, const Informer *informer) {
    Expectation *expectation = find(*list, informer);
    if (!expectation) {
        expectation = heap_alloc(sizeof *expectation);
        expectation->informer = informer;
        expectation->since = clock_now();
        LL_PREPEND(*list, expectation);
    }
    expectation->lists_begun = informer->lists_begun;
    return expectation;
}

static void add_removal(Expectation *expectation, const KubeRequest *request, const char *uid, bool must_vanish) {
    ARENA_USE(&expectation->arena);
    Removal *removal = arena_alloc(sizeof *removal);
    *removal = (Removal){arena_strdup(request->namespace), arena_strdup(request->name), arena_strdup(uid), must_vanish};
    LL_PREPEND(expectation->removals, removal);
}

/* The write that takes the last finalizer off deletes the object, and its reply keeps the old version. */
static bool was_finalized(JsonText metadata) {
    ScanCursor finalizers = scan_enter(scan_member(metadata, "finalizers"));
    return scan_present(scan_member(metadata, "deletionTimestamp")) && !scan_next(&finalizers) &&
           scan_int(scan_member(metadata, "deletionGracePeriodSeconds"), 0) == 0;
}

void expect_write(Expectation **list, const Informer *informer, const KubeRequest *request, int result,
                  const KubeReply *reply) {
    const char *namespace = informer->target.namespace;
    if (!informer->wanted || !kind_is(informer->spec->kind, request->kind->api_version, request->kind->name) ||
        (namespace && !text_equal(namespace, request->namespace)) || (result < 0 && !reply->unknown))
        return;
    Stored *cached = cache_get(informer->cache, request->namespace, request->name);
    const char *uid = request->uid ? request->uid : cached ? arena_strdup(cached->entry.uid) : NULL;
    bool is_cached = cached != NULL;
    stored_release(cached);

    if (request->verb == KUBE_DELETE || text_equal(request->subresource, "eviction")) {
        if (uid)
            add_removal(renew(list, informer), request, uid, false);
        if (result >= 0)
            return;
    }
    if (result < 0) {
        renew(list, informer)->unknown = true;
        return;
    }
    if (!is_cached && !informer_selects(informer, reply->body))
        return;
    JsonText metadata = scan_member(reply->body, "metadata");
    Expectation *expectation = renew(list, informer);
    uint64_t version = version_number(scan_string(scan_member(metadata, "resourceVersion")));
    expectation->version = MAX(expectation->version, version);
    if (uid && was_finalized(metadata))
        add_removal(expectation, request, uid, true);
}

void expect_read(Expectation **list, const Informer *informer, uint64_t version) {
    Expectation *expectation = find(*list, informer);
    if (expectation && expectation->unknown) {
        expectation->unknown = false;
        expectation->version = MAX(expectation->version, version);
        expectation->since = 0;
    }
}

static bool removal_shown(const Informer *informer, const Removal *removal) {
    Stored *stored = cache_get(informer->cache, removal->namespace, removal->name);
    bool shown =
        !stored || !text_equal(stored->entry.uid, removal->uid) || (stored->entry.deleted && !removal->must_vanish);
    stored_release(stored);
    return shown;
}

static bool shown(Expectation *expectation) {
    const Informer *informer = expectation->informer;
    if (informer->list_done > expectation->lists_begun)
        return true;
    if (expectation->unknown || informer->version < expectation->version)
        return false;
    while (expectation->removals && removal_shown(informer, expectation->removals))
        expectation->removals = expectation->removals->next;
    return !expectation->removals;
}

static void drop_first(Expectation **list) {
    Expectation *first = *list;
    *list = first->next;
    arena_release(&first->arena);
    free(first);
}

void expect_prune(Expectation **list) {
    while (*list)
        if (shown(*list))
            drop_first(list);
        else
            list = &(*list)->next;
}

/* A watch that is behind but moving means a busy server, which lists would only burden further. */
static uint64_t patient_until(const Expectation *expectation) {
    const Informer *informer = expectation->informer;
    uint64_t since = expectation->since, advanced = informer->advanced_at;
    if (informer->version < expectation->version)
        since = MAX(since, MIN(advanced, since + EXPECT_LONGEST_LAG));
    return since + EXPECT_PATIENCE;
}

uint64_t expect_deadline(const Expectation *list) {
    uint64_t deadline = 0;
    for (; list; list = list->next)
        if (!list->unknown && list->since != 0)
            deadline = MAX(deadline, patient_until(list));
    return deadline;
}

bool expect_behind(const Expectation *list, const Informer *informer) {
    return find(list, informer) != NULL;
}

void expect_free(Expectation *list) {
    while (list)
        drop_first(&list);
}

static void set_parked(Expectations *all, Waiting *waiting, bool parked) {
    if (parked && !waiting->parked)
        DL_APPEND(all->parked, waiting);
    else if (!parked && waiting->parked)
        DL_DELETE(all->parked, waiting);
    waiting->parked = parked;
}

static Expectation *forget(Expectations *all, Waiting *waiting) {
    Expectation *list = waiting->list;
    set_parked(all, waiting, false);
    HASH_DEL(all->keys, waiting);
    free(waiting);
    return list;
}

uint64_t expectations_claim(Expectations *all, const char *key, Expectation **list, uint64_t now) {
    LOCK(&all->lock);
    *list = NULL;
    Waiting *waiting;
    HASH_FIND_STR(all->keys, key, waiting);
    if (!waiting)
        return 0;
    expect_prune(&waiting->list);
    uint64_t deadline = expect_deadline(waiting->list);
    if (deadline > now) {
        set_parked(all, waiting, true);
        return deadline;
    }
    *list = forget(all, waiting);
    return 0;
}

void expectations_return(Expectations *all, const char *key, unsigned shard, Expectation *list) {
    expect_prune(&list);
    if (!list)
        return;
    size_t size = strlen(key);
    Waiting *waiting = heap_alloc(sizeof *waiting + size + 1);
    memcpy(waiting->key, key, size + 1);
    waiting->list = list;
    waiting->shard = shard;
    LOCK(&all->lock);
    HASH_ADD(hh, all->keys, key, size, waiting);
}

/* Keys that never run again would keep their lists for ever. */
static void sweep(Expectations *all) {
    for (Waiting *waiting = all->keys, *next; waiting; waiting = next) {
        next = waiting->hh.next;
        if (waiting->parked)
            continue;
        expect_prune(&waiting->list);
        if (!waiting->list)
            forget(all, waiting);
    }
}

void expectations_review(Expectations *all, void (*wake)(void *context, const char *key, unsigned shard),
                         void *context) {
    LOCK(&all->lock);
    uint64_t now = clock_now();
    for (Waiting *waiting = all->parked, *next; waiting; waiting = next) {
        next = waiting->next;
        expect_prune(&waiting->list);
        if (expect_deadline(waiting->list) <= now) {
            set_parked(all, waiting, false);
            wake(context, waiting->key, waiting->shard);
        }
    }
    if (now - all->swept >= SECOND) {
        all->swept = now;
        sweep(all);
    }
}

void expectations_drop(Expectations *all, ShardSet shards) {
    LOCK(&all->lock);
    for (Waiting *waiting = all->keys, *next; waiting; waiting = next) {
        next = waiting->hh.next;
        if (shards & shard_bit(waiting->shard))
            expect_free(forget(all, waiting));
    }
}

size_t expectations_parked(Expectations *all) {
    LOCK(&all->lock);
    size_t count = 0;
    for (const Waiting *waiting = all->parked; waiting; waiting = waiting->next)
        count++;
    return count;
}
