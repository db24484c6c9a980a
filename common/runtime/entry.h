/* What a cache holds for one object: its identity, and a small record made by the controller's own function.
 * An entry never changes; an update replaces it. */
#pragma once

#include "kube/kind.h"

/* The owner reference that has `controller: true`. All NULL when there is none. */
typedef struct Owner {
    const char *api_version, *kind, *name, *uid;
} Owner;

typedef struct Entry {
    const Kind *kind;
    const char *namespace; /* NULL when cluster-scoped */
    const char *name, *uid;
    const char *version; /* resourceVersion */
    Owner owner;
    int64_t generation;
    int64_t created, deleted; /* Unix seconds; `deleted` is the deletionTimestamp, or 0 */
    const void *record;
} Entry;

typedef struct RecordBuilder RecordBuilder;

/* Fills the zeroed `record` from an object. It runs for every event, with a scratch arena, so scan the text where
 * objects are many. Items of a list may lack `kind` and `apiVersion`. Returns false to keep the object out of the
 * cache. For an object that makes no sense, keep a record that says so, and let its reconcile report it. */
typedef bool RecordFn(JsonText object, void *record, RecordBuilder *builder);

/* Every pointer in a record must be set through one of these, which move its target into the entry.
 * `field` lies in the record, or in an array that record_array returned. Set each field once. */
void record_string(RecordBuilder *builder, const char **field, const char *text); /* NULL stays NULL */
/* Keeps a JSON value's text; read it with record_json. An absent value leaves NULL. */
void record_text(RecordBuilder *builder, const char **field, JsonText value);
/* Points `field`, the address of a pointer, at `count` zeroed items, and returns them for you to fill. */
void *record_array(RecordBuilder *builder, void *field, size_t count, size_t item_size);
/* Files the entry under one key of your choice, for view_indexed. */
void record_index(RecordBuilder *builder, const char *key);
/* The identity of the object, which is scanned already. It has no record yet, and lasts as long as the builder. */
const Entry *record_entry(const RecordBuilder *builder);

/* Parses what record_text kept, into the current arena. */
cJSON *record_json(const char *text);

/* A watch with no RecordFn keeps each object's text, less its managedFields. */
JsonText entry_text(const Entry *entry);
/* That text as a tree in the current arena; yours to edit. NULL for a NULL entry, or for one nested too deeply. */
cJSON *entry_json(const Entry *entry);

ObjectRef entry_ref(const Entry *entry);
/* Whether `owner` is the controller of `entry`, by UID. */
bool entry_owned_by(const Entry *entry, const Entry *owner);
