/* An Entry as the cache stores it: counted, and with room for its indexes. Private to the runtime. */
#pragma once

#include "runtime/view.h"
#include <stdatomic.h>
#include <uthash.h>

typedef enum IndexName { BY_NAMESPACE, BY_OWNER, BY_RECORD, INDEX_COUNT } IndexName;

typedef struct Stored {
    Entry entry;
    atomic_uint references;
    uint32_t key_size;
    uint32_t text_size; /* of a record that is the object's text */
    uint32_t list_seen; /* the cache's, as below */
    const char *key;    /* the namespace, a NUL and the name */
    const char *index;  /* from record_index */
    uint64_t digest;    /* of all that makes a change worth a trigger */

    /* The rest belongs to the cache that holds it, under that cache's lock. */
    UT_hash_handle hh;
    struct IndexLink {
        struct Stored *prev, *next;
    } links[INDEX_COUNT];
} Stored;

/* The parts of an object's metadata that an Entry holds, found in one walk. */
typedef struct Metadata {
    JsonText name, namespace, uid, version, generation, created, deleted, owners, managed_fields;
} Metadata;

Metadata metadata_scan(JsonText object);

/* With one reference; NULL if the object has no name or the watch's RecordFn leaves it out. Needs an arena.
 * `shards` is the number that the watch is divided into. */
Stored *stored_new(const WatchSpec *spec, JsonText object, const Metadata *metadata, unsigned shards);
Stored *stored_retain(Stored *stored);
void stored_release(Stored *stored); /* accepts NULL */
/* Its key in an index, or NULL. Entries with no controller are filed by owner under "". */
const char *stored_index_key(const Stored *stored, IndexName index);

typedef VEC(Stored *) StoredList;

void stored_release_all(StoredList *list);
