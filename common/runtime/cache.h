/* A set of entries, indexed by namespace, by owner and by a key of the record's choice. Any thread may call it.
 * Every entry that it returns carries a reference for the caller; lists grow in the current arena.
 * A relist updates entries as they arrive and sweeps the unseen ones at its end, so it never holds two copies of the
 * set, and one that fails deletes nothing. */
#pragma once

#include "runtime/stored.h"

typedef struct Cache Cache;

Cache *cache_new(void);
void cache_free(Cache *cache);

/* Takes a reference of its own. Returns the entry that it replaced, or NULL. */
Stored *cache_put(Cache *cache, Stored *stored);
Stored *cache_remove(Cache *cache, const char *namespace, const char *name);
void cache_begin_list(Cache *cache);
/* Removes what was not put since cache_begin_list. */
void cache_end_list(Cache *cache, StoredList *gone);
/* Removes every entry that `drop` chooses; with NULL, all. */
void cache_drop(Cache *cache, bool (*drop)(const Stored *stored, void *context), void *context);

Stored *cache_get(Cache *cache, const char *namespace, const char *name);
/* Appends what an index has under `key`; with a NULL key, everything. */
void cache_find(Cache *cache, IndexName index, const char *key, StoredList *out);
size_t cache_count(Cache *cache);
