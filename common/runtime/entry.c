/* Packs an object's identity and its record into one block.
 * A RecordFn builds in scratch memory. Each of its pointers owns one piece; packing copies the pieces side by side
 * and points each field at the copy. */
#include "runtime/stored.h"

#include "base/buf.h"
#include "base/clock.h"
#include "base/hash.h"
#include "base/intern.h"
#include "base/log.h"
#include "base/slab.h"
#include "base/text.h"
#include "runtime/grants.h"
#include <assert.h>
#include <stdalign.h>

/* Versions up to this long take the same room, so that an entry's successor fits a cell like the one it leaves. */
enum { VERSION_ROOM = 10 };

static_assert((int)SHARD_LIMIT <= (int)SLAB_GROUPS, "each shard has its slabs, which go when it is given up");

typedef struct Piece {
    char *bytes;
    size_t size;
    size_t offset;       /* of its copy, from the start of the record */
    size_t field_offset; /* of the pointer to it, likewise */
    bool holds_fields;
} Piece;

struct RecordBuilder {
    VEC(Piece) pieces; /* the first is the record itself */
    size_t size;
    const char *index;
    const Entry *entry;
};

static size_t aligned(size_t size) {
    return roundup(size, alignof(uint64_t));
}

static size_t offset_of_field(const RecordBuilder *builder, const void *field) {
    for (size_t i = builder->pieces.count; i-- > 0;) {
        const Piece *piece = &builder->pieces.items[i];
        size_t offset = (uintptr_t)field - (uintptr_t)piece->bytes;
        if (piece->holds_fields && offset < piece->size)
            return piece->offset + offset;
    }
    log_error("bug: a record's field lies outside the record and its arrays");
    abort();
}

static void add_piece(RecordBuilder *builder, void *field, Piece piece) {
    piece.offset = piece.holds_fields ? aligned(builder->size) : builder->size;
    if (field) {
        piece.field_offset = offset_of_field(builder, field);
        memcpy(field, &piece.bytes, sizeof piece.bytes); /* so that the RecordFn can read it back */
    }
    builder->size = piece.offset + piece.size;
    VEC_PUSH(&builder->pieces, piece);
}

void record_text(RecordBuilder *builder, const char **field, JsonText value) {
    if (value.start)
        add_piece(builder, field, (Piece){.bytes = arena_copy(value.start, value.size), .size = value.size + 1});
}

void record_string(RecordBuilder *builder, const char **field, const char *text) {
    record_text(builder, field, (JsonText){text, text ? strlen(text) : 0});
}

void *record_array(RecordBuilder *builder, void *field, size_t count, size_t item_size) {
    void *items = arena_array(count, item_size);
    if (count > 0)
        add_piece(builder, field, (Piece){.bytes = items, .size = count * item_size, .holds_fields = true});
    return items;
}

void record_index(RecordBuilder *builder, const char *key) {
    builder->index = arena_strdup(key);
}

const Entry *record_entry(const RecordBuilder *builder) {
    return builder->entry;
}

cJSON *record_json(const char *text) {
    return text ? json_from((JsonText){text, strlen(text)}) : NULL;
}

/* Copies the record to `target`, and returns a hash that does not depend on where that is. */
static uint64_t pack_record(const RecordBuilder *builder, char *target) {
    const Piece *pieces = builder->pieces.items;
    for (size_t i = 0; i < builder->pieces.count; i++)
        memcpy(target + pieces[i].offset, pieces[i].bytes, pieces[i].size);
    for (size_t i = 1; i < builder->pieces.count; i++)
        memcpy(target + pieces[i].field_offset, &pieces[i].offset, sizeof(size_t));
    uint64_t hash = hash_bytes(target, builder->size);
    for (size_t i = 1; i < builder->pieces.count; i++) {
        const char *copy = target + pieces[i].offset;
        memcpy(target + pieces[i].field_offset, &copy, sizeof copy);
    }
    return hash;
}

Metadata metadata_scan(JsonText object) {
    static const struct {
        const char *key;
        size_t offset;
    } members[] = {
        {"name", offsetof(Metadata, name)},
        {"namespace", offsetof(Metadata, namespace)},
        {"uid", offsetof(Metadata, uid)},
        {"resourceVersion", offsetof(Metadata, version)},
        {"generation", offsetof(Metadata, generation)},
        {"creationTimestamp", offsetof(Metadata, created)},
        {"deletionTimestamp", offsetof(Metadata, deleted)},
        {"ownerReferences", offsetof(Metadata, owners)},
        {"managedFields", offsetof(Metadata, managed_fields)},
    };
    Metadata metadata = {0};
    SCAN_EACH(cursor, scan_member(object, "metadata"))
        ARRAY_EACH(member, members)
            if (scan_is(cursor.key, member->key)) {
                *(JsonText *)((char *)&metadata + member->offset) = cursor.value;
                break;
            }
    return metadata;
}

static Owner controlling_owner(JsonText references) {
    SCAN_EACH(cursor, references)
        if (scan_true(scan_member(cursor.value, "controller")))
            return (Owner){
                scan_string(scan_member(cursor.value, "apiVersion")), scan_string(scan_member(cursor.value, "kind")),
                scan_string(scan_member(cursor.value, "name")), scan_string(scan_member(cursor.value, "uid"))};
    return (Owner){0};
}

/* The object's text, with null in the place of its managedFields. */
static Piece compact_text(JsonText object, JsonText managed_fields) {
    char *text = arena_copy(object.start, object.size);
    size_t size = object.size + 1;
    if (managed_fields.size > strlen("null")) {
        size_t start = (size_t)(managed_fields.start - object.start), end = start + managed_fields.size;
        char *after = mempcpy(text + start, "null", strlen("null"));
        memmove(after, text + end, size - end);
        size -= managed_fields.size - strlen("null");
    }
    return (Piece){.bytes = text, .size = size};
}

static bool build_record(RecordBuilder *builder, const WatchSpec *spec, JsonText object, const Metadata *metadata) {
    if (!spec->make_record) {
        add_piece(builder, NULL, compact_text(object, metadata->managed_fields));
        return true;
    }
    char *record = arena_alloc(spec->record_size);
    add_piece(builder, NULL, (Piece){.bytes = record, .size = spec->record_size, .holds_fields = true});
    return spec->make_record(object, record, builder);
}

/* The first two make the key. */
static const size_t own_texts[] = {offsetof(Stored, entry.namespace), offsetof(Stored, entry.name),
                                   offsetof(Stored, entry.uid), offsetof(Stored, entry.version)};
/* Siblings have these alike, and share one copy. */
static const size_t common_texts[] = {offsetof(Stored, entry.owner.uid), offsetof(Stored, entry.owner.api_version),
                                      offsetof(Stored, entry.owner.kind), offsetof(Stored, entry.owner.name),
                                      offsetof(Stored, index)};

static const char **text_at(Stored *stored, size_t offset) {
    return (const char **)((char *)stored + offset);
}

/* Those of the texts that are set, side by side, each with its NUL. */
static Buf join_texts(Stored *stored, const size_t *offsets, size_t count) {
    Buf joined = {0};
    for (size_t i = 0; i < count; i++) {
        const char *text = *text_at(stored, offsets[i]);
        if (text)
            buf_append(&joined, text, strlen(text) + 1);
    }
    return joined;
}

/* Points the fields into a copy of what join_texts made of them. */
static void point_texts(Stored *stored, const size_t *offsets, size_t count, const char *copy) {
    for (size_t i = 0; i < count; i++) {
        const char **field = text_at(stored, offsets[i]);
        if (*field) {
            *field = copy;
            copy += strlen(copy) + 1;
        }
    }
}

Stored *stored_new(const WatchSpec *spec, JsonText object, const Metadata *metadata, unsigned shards) {
    Stored draft = {.entry = {.kind = spec->kind,
                              .namespace = text_or(scan_string(metadata->namespace), ""),
                              .name = scan_string(metadata->name),
                              .uid = text_or(scan_string(metadata->uid), ""),
                              .version = text_or(scan_string(metadata->version), ""),
                              .owner = controlling_owner(metadata->owners),
                              .generation = scan_int(metadata->generation, 0),
                              .created = time_parse(scan_string(metadata->created)),
                              .deleted = time_parse(scan_string(metadata->deleted))}};
    RecordBuilder builder = {.entry = &draft.entry};
    if (text_empty(draft.entry.name) || !build_record(&builder, spec, object, metadata))
        return NULL;
    draft.index = builder.index;

    AUTO(buf_release) Buf own = join_texts(&draft, own_texts, COUNT(own_texts));
    AUTO(buf_release) Buf common = join_texts(&draft, common_texts, COUNT(common_texts));
    size_t padding = VERSION_ROOM - MIN(strlen(draft.entry.version), VERSION_ROOM);
    Stored *stored =
        slab_alloc_in(shard_of(draft.entry.namespace, shards), sizeof draft + builder.size + own.size + padding);
    *stored = draft;
    char *record = (char *)(stored + 1);
    point_texts(stored, own_texts, COUNT(own_texts), memcpy(record + builder.size, buf_text(&own), own.size));
    if (common.size > 0)
        point_texts(stored, common_texts, COUNT(common_texts), intern(common.data, common.size));

    Entry *entry = &stored->entry;
    uint64_t watched[] = {pack_record(&builder, record), (uint64_t)entry->generation, (uint64_t)entry->deleted,
                          hash_text(text_or(entry->owner.uid, "")), hash_text(text_or(stored->index, ""))};
    stored->digest = hash_bytes(watched, sizeof watched);
    stored->key = entry->namespace;
    stored->key_size = (uint32_t)(strlen(entry->namespace) + 1 + strlen(entry->name));
    stored->text_size = spec->make_record ? 0 : (uint32_t)builder.size - 1;
    entry->record = record;
    entry->namespace = text_or(entry->namespace, NULL);
    atomic_init(&stored->references, 1);
    return stored;
}

Stored *stored_retain(Stored *stored) {
    atomic_fetch_add_explicit(&stored->references, 1, memory_order_relaxed);
    return stored;
}

void stored_release(Stored *stored) {
    if (!stored || atomic_fetch_sub_explicit(&stored->references, 1, memory_order_acq_rel) > 1)
        return;
    const char *first = NULL;
    ARRAY_EACH(offset, common_texts)
        first = first ?: *text_at(stored, *offset);
    intern_release(first);
    slab_free(stored);
}

void stored_release_all(StoredList *list) {
    VEC_EACH(stored, list)
        stored_release(*stored);
    list->count = 0;
}

const char *stored_index_key(const Stored *stored, IndexName index) {
    if (index == BY_NAMESPACE)
        return stored->entry.namespace;
    return index == BY_OWNER ? text_or(stored->entry.owner.uid, "") : stored->index;
}

JsonText entry_text(const Entry *entry) {
    const Stored *stored = (const Stored *)entry;
    return entry && stored->text_size ? (JsonText){entry->record, stored->text_size} : (JsonText){0};
}

cJSON *entry_json(const Entry *entry) {
    cJSON *object = json_from(entry_text(entry));
    if (!object)
        return NULL;
    json_set(object, "metadata.managedFields", NULL);
    json_set_string(object, "apiVersion", entry->kind->api_version);
    json_set_string(object, "kind", entry->kind->name);
    return object;
}

ObjectRef entry_ref(const Entry *entry) {
    return (ObjectRef){entry->kind, entry->namespace, entry->name, entry->uid};
}

bool entry_owned_by(const Entry *entry, const Entry *owner) {
    return entry->owner.uid && text_equal(entry->owner.uid, owner->uid);
}
