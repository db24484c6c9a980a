/* A folder as a source. Its documents look like the objects that they become, and a Plugin's spec also holds its
 * manifests and Jobs. One file at a time is in memory as a tree.
 * Whatever is not understood is a problem and never just skipped, because a skipped document would be deleted. */
#include "base/file.h"
#include "base/hash.h"
#include "base/text.h"
#include "base/yaml.h"
#include "plugin/bundle.h"
#include "source/files.h"
#include "source/source.h"

typedef struct Reading {
    const SyncKind *kind;
    Listing *listing;
    Arena *arena;        /* what outlasts a file goes here */
    const char *path;    /* of the current file */
    size_t documents;    /* of any kind */
    const char *keep_id; /* the plugin whose content is wanted */
    cJSON *kept;
} Reading;

static void note_problem(const Reading *reading, const char *text) {
    ARENA_USE(reading->arena);
    VEC_PUSH(&reading->listing->problems, arena_strdup(text));
}

static const char *place_of(const Reading *reading, const cJSON *node, const cJSON *document) {
    return arena_printf("%s:%u", reading->path, yaml_line(node) ? yaml_line(node) : yaml_line(document));
}

static void refuse(const Reading *reading, const cJSON *node, const cJSON *document, const char *cause) {
    note_problem(reading, arena_printf("%s: %s", place_of(reading, node, document), cause));
}

static void keep_item(Reading *reading, const cJSON *document, const Item *item, const cJSON *content) {
    const char *sorted = content ? json_print_sorted(content) : NULL;
    ARENA_USE(reading->arena);
    VEC_PUSH(&reading->listing->items,
             (Item){arena_strdup(item->id), place_of(reading, document, document), json_copy(item->spec),
                    json_copy(item->credentials), sorted ? text_cut(sha256_hex(sorted, strlen(sorted)), 16) : NULL});
    if (text_equal(item->id, reading->keep_id))
        reading->kept = json_copy(content);
}

static const cJSON *stray_member(const cJSON *document) {
    static const char *const known[] = {"apiVersion", "kind", "metadata", "spec", "status"};
    JSON_EACH(member, document)
        if (!strings_contain(&(Strings){(const char **)known, COUNT(known)}, member->string))
            return member;
    return NULL;
}

static void read_object(Reading *reading, cJSON *document) {
    const cJSON *culprit = stray_member(document), *name = json_get(document, "metadata.name");
    if (culprit)
        return refuse(reading, culprit, document, "this does not belong beside kind and spec; indent it under spec");
    cJSON *spec = json_member(document, "spec");
    if (!cJSON_IsObject(spec))
        return refuse(reading, spec, document, "spec is missing, or is no map");
    bool has_id = json_member(spec, "id");
    if (!has_id && name)
        json_set_member(spec, "id", json_copy(name));

    Item item;
    Error err;
    if (item_read(reading->kind, spec, true, &item, &culprit, &err) < 0)
        return refuse(reading, culprit, document, err.text);
    if (cJSON_IsString(name) && !text_equal(cJSON_GetStringValue(name), item.id))
        return refuse(reading, name, document, "metadata.name and spec.id differ; keep one of them");

    cJSON *content = NULL;
    if (sync_kind_field(reading->kind, "manifests")) {
        content = json_make("{'manifests': %p, 'jobs': %p}", json_member(spec, "manifests"), json_member(spec, "jobs"));
        Bundle bundle;
        if (bundle_read(spec, true, &bundle, &culprit, &err) < 0)
            return refuse(reading, culprit, document, err.text);
    }
    keep_item(reading, document, &item, content);
}

static void read_document(Reading *reading, cJSON *document) {
    const char *name = json_string(document, "kind");
    const SyncKind *kind = sync_kind_named(name);
    const cJSON *elements = text_ends_with(name, "List") ? json_member(document, "items") : document;
    if (cJSON_IsArray(elements)) {
        JSON_EACH(element, elements)
            read_document(reading, element);
    } else if (!kind) {
        refuse(reading, json_member(document, "kind"), document,
               "kind must be Registry, User or Plugin; put other objects into a Plugin's spec.manifests, or move the "
               "file away");
    } else if (kind == reading->kind) {
        read_object(reading, document);
    }
}

static void read_file(Reading *reading) {
    /* The kinds are polled side by side, and a file at the limit of values takes over 100 MiB as a tree. */
    static pthread_mutex_t one_tree = PTHREAD_MUTEX_INITIALIZER;
    LOCK(&one_tree);
    ARENA_SCOPE(scratch);
    char *text;
    size_t size;
    cJSON *documents;
    Error err;
    if (file_read(reading->path, YAML_SIZE_LIMIT, &text, &size, &err) < 0 ||
        yaml_parse_all(reading->path, text, size, &documents, &err) < 0)
        return note_problem(reading, err.text);
    if (size == 0)
        note_problem(reading, arena_printf("%s:1: the file is empty; delete it, or write [] in it", reading->path));
    JSON_EACH(document, documents) {
        reading->documents++;
        read_document(reading, document);
    }
}

static int read_folder(const char *folder, Reading *reading, Error *err) {
    *reading->listing = (Listing){0};
    Strings paths;
    int r = files_find(folder, &paths, err);
    if (r < 0)
        return r;
    reading->arena = arena_current();
    VEC_EACH(path, &paths) {
        reading->path = *path;
        read_file(reading);
        if (reading->listing->items.count + reading->listing->problems.count > ITEM_COUNT_LIMIT)
            return error_set(err, -EFBIG, "%s has more than %d %s", folder, ITEM_COUNT_LIMIT,
                             reading->kind->watch.kind->plural);
    }
    if (reading->documents == 0 && reading->listing->problems.count == 0)
        return error_set(err, -ENODATA,
                         "%s holds no YAML or JSON document; if nothing is wanted, add a file that holds []", folder);
    listing_finish(reading->listing);
    return 0;
}

static int list(const Source *source, UNUSED Http *http, const SyncKind *kind, Listing *out, Error *err) {
    return read_folder(source->folder, &(Reading){kind, out}, err);
}

static int content(const Source *source, UNUSED Http *http, const ContentRequest *request, cJSON **out, Error *err) {
    Listing listing;
    Reading reading = {&sync_kinds[SYNC_PLUGINS], &listing, .keep_id = request->id};
    if (read_folder(source->folder, &reading, err) < 0)
        return -EIO;
    const Item *item = listing_find(&listing, request->id);
    if (!item && listing.problems.count > 0)
        return error_set(err, -EBADMSG, "%s", listing.problems.items[0]);
    if (!item)
        return error_set(err, -ENOENT, "%s has no Plugin %s; add it there", source->folder, request->id);
    if (!text_equal(json_string(item->spec, "version"), request->version) ||
        !text_equal(item->content, request->content))
        return error_set(err, -EAGAIN, "%s has changed; waiting for the next poll", item->origin);
    *out = reading.kept;
    return 0;
}

Source source_folder(const char *path) {
    return (Source){list, content, .folder = path};
}
