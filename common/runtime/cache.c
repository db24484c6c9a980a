#include "runtime/cache.h"

#include "base/slab.h"
#include "base/text.h"

/* The entries that share one key of an index. */
typedef struct Bucket {
    Stored *first;
    UT_hash_handle hh;
    char key[];
} Bucket;

struct Cache {
    pthread_mutex_t lock;
    Stored *entries;
    Bucket *indexes[INDEX_COUNT];
    uint32_t list;
};

Cache *cache_new(void) {
    Cache *cache = heap_alloc(sizeof *cache);
    pthread_mutex_init(&cache->lock, NULL);
    return cache;
}

static Bucket *find_bucket(const Cache *cache, IndexName index, const char *key) {
    Bucket *bucket;
    HASH_FIND_STR(cache->indexes[index], key, bucket);
    return bucket;
}

static void file_in(Cache *cache, IndexName index, Stored *stored) {
    const char *key = stored_index_key(stored, index);
    if (!key)
        return;
    Bucket *bucket = find_bucket(cache, index, key);
    if (!bucket) {
        size_t size = strlen(key);
        bucket = slab_alloc(sizeof *bucket + size + 1);
        memcpy(bucket->key, key, size + 1);
        HASH_ADD(hh, cache->indexes[index], key, size, bucket);
    }
    stored->links[index] = (struct IndexLink){.next = bucket->first};
    if (bucket->first)
        bucket->first->links[index].prev = stored;
    bucket->first = stored;
}

static void unfile_from(Cache *cache, IndexName index, const Stored *stored) {
    const char *key = stored_index_key(stored, index);
    if (!key)
        return;
    struct IndexLink link = stored->links[index];
    if (link.next)
        link.next->links[index].prev = link.prev;
    if (link.prev) {
        link.prev->links[index].next = link.next;
        return;
    }
    Bucket *bucket = find_bucket(cache, index, key);
    bucket->first = link.next;
    if (!bucket->first) {
        HASH_DEL(cache->indexes[index], bucket);
        slab_free(bucket);
    }
}

static Stored *take_out(Cache *cache, Stored *stored) {
    if (!stored)
        return NULL;
    for (IndexName index = 0; index < INDEX_COUNT; index++)
        unfile_from(cache, index, stored);
    HASH_DEL(cache->entries, stored);
    return stored;
}

static Stored *find_key(const Cache *cache, const char *key, size_t size) {
    Stored *stored;
    HASH_FIND(hh, cache->entries, key, size, stored);
    return stored;
}

static Stored *find_name(const Cache *cache, const char *namespace, const char *name) {
    char key[1024];
    size_t namespace_size = strlen(text_or(namespace, "")) + 1, name_size = strlen(text_or(name, ""));
    if (namespace_size + name_size > sizeof key)
        return NULL;
    memcpy(mempcpy(key, text_or(namespace, ""), namespace_size), text_or(name, ""), name_size);
    return find_key(cache, key, namespace_size + name_size);
}

Stored *cache_put(Cache *cache, Stored *stored) {
    LOCK(&cache->lock);
    Stored *replaced = take_out(cache, find_key(cache, stored->key, stored->key_size));
    stored_retain(stored)->list_seen = cache->list;
    HASH_ADD_KEYPTR(hh, cache->entries, stored->key, stored->key_size, stored);
    for (IndexName index = 0; index < INDEX_COUNT; index++)
        file_in(cache, index, stored);
    return replaced;
}

Stored *cache_remove(Cache *cache, const char *namespace, const char *name) {
    LOCK(&cache->lock);
    return take_out(cache, find_name(cache, namespace, name));
}

void cache_begin_list(Cache *cache) {
    LOCK(&cache->lock);
    cache->list++;
}

void cache_end_list(Cache *cache, StoredList *gone) {
    LOCK(&cache->lock);
    for (Stored *stored = cache->entries, *next; stored; stored = next) {
        next = stored->hh.next;
        if (stored->list_seen != cache->list)
            VEC_PUSH(gone, take_out(cache, stored));
    }
}

void cache_drop(Cache *cache, bool (*drop)(const Stored *stored, void *context), void *context) {
    LOCK(&cache->lock);
    for (Stored *stored = cache->entries, *next; stored; stored = next) {
        next = stored->hh.next;
        if (!drop || drop(stored, context))
            stored_release(take_out(cache, stored));
    }
}

void cache_free(Cache *cache) {
    cache_drop(cache, NULL, NULL);
    pthread_mutex_destroy(&cache->lock);
    free(cache);
}

Stored *cache_get(Cache *cache, const char *namespace, const char *name) {
    LOCK(&cache->lock);
    Stored *stored = find_name(cache, namespace, name);
    return stored ? stored_retain(stored) : NULL;
}

void cache_find(Cache *cache, IndexName index, const char *key, StoredList *out) {
    LOCK(&cache->lock);
    if (!key) {
        for (Stored *stored = cache->entries; stored; stored = stored->hh.next)
            VEC_PUSH(out, stored_retain(stored));
        return;
    }
    const Bucket *bucket = find_bucket(cache, index, key);
    for (Stored *stored = bucket ? bucket->first : NULL; stored; stored = stored->links[index].next)
        VEC_PUSH(out, stored_retain(stored));
}

size_t cache_count(Cache *cache) {
    LOCK(&cache->lock);
    return HASH_COUNT(cache->entries);
}
