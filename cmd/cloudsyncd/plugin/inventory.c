/* `data.objects` is a JSON array with one short array for each object, in the order of Column. */
#include "plugin/inventory.h"
#include "base/text.h"
#include "kinds.h"
#include "kube/names.h"

typedef enum Column { API_VERSION, KIND, NAMESPACE, NAME, STAGE, DROPPED, UID, SENT, OWNED, COLUMN_COUNT } Column;

enum { ROW_OVERHEAD = 120 }; /* punctuation, the numbers, a UID and two hashes */

typedef struct Cached {
    const char *plugin, *data;
} Cached;

static bool record_inventory(JsonText object, void *out, RecordBuilder *builder) {
    Cached *cached = out;
    JsonText data = scan_member(object, "data");
    const char *plugin = scan_string(scan_member(data, "plugin"));
    if (text_empty(plugin) || !text_equal(record_entry(builder)->name, inventory_name(plugin)))
        return false; /* somebody's copy */
    record_string(builder, &cached->plugin, plugin);
    record_text(builder, &cached->data, data);
    return true;
}

const WatchSpec watch_inventories = {
    .kind = &kind_config_map,
    .namespace = HOME_NAMESPACE,
    .label_selector = INVENTORY_LABEL "=true",
    .record_size = sizeof(Cached),
    .make_record = record_inventory,
};

const char *plugin_revision(const cJSON *plugin) {
    return arena_printf("%s@%s", text_or(json_string(plugin, "spec.version"), ""),
                        text_or(object_annotation(plugin, CONTENT_ANNOTATION), ""));
}

const char *inventory_name(const char *plugin) {
    return name_fit_subdomain(arena_printf("watchbill-plugin-%s", plugin), SUBDOMAIN_LIMIT);
}

const char *inventory_plugin(const Entry *entry) {
    return ((const Cached *)entry->record)->plugin;
}

int inventory_of(const Entry *entry, Inventory *out, Error *err) {
    *out = (Inventory){0};
    int r = entry ? inventory_read(record_json(((const Cached *)entry->record)->data), out, err) : 0;
    return r < 0 ? error_wrap(err, r, "ConfigMap " HOME_NAMESPACE "/%s", entry->name) : 0;
}

const char *record_key(const char *api_version, const char *kind, const char *namespace, const char *name) {
    const char *group = api_group(api_version);
    return arena_printf("%s%s%s %s%s%s", kind, *group ? "." : "", group, text_or(namespace, ""), namespace ? "/" : "",
                        name);
}

static const char *cell(const cJSON *row, Column column) {
    return text_or(cJSON_GetStringValue(cJSON_GetArrayItem(row, column)), NULL);
}

static Record *read_row(const cJSON *row) {
    Record record = {cell(row, API_VERSION),
                     cell(row, KIND),
                     cell(row, NAMESPACE),
                     cell(row, NAME),
                     .stage = (unsigned)json_int(cJSON_GetArrayItem(row, STAGE), "", 0),
                     .dropped = cJSON_IsTrue(cJSON_GetArrayItem(row, DROPPED)),
                     .uid = cell(row, UID),
                     .sent = cell(row, SENT),
                     .owned = cell(row, OWNED)};
    if (cJSON_GetArraySize(row) < COLUMN_COUNT || !record.api_version || !record.kind || !record.name)
        return NULL;
    record.key = record_key(record.api_version, record.kind, record.namespace, record.name);
    return arena_copy(&record, sizeof record);
}

static int compare_keys(const void *a, const void *b) {
    return strcmp((*(const Record *const *)a)->key, (*(const Record *const *)b)->key);
}

int inventory_read(const cJSON *data, Inventory *out, Error *err) {
    const cJSON *state = record_json(json_string(data, "state")), *rows = record_json(json_string(data, "objects"));
    *out = (Inventory){
        .applied_version = json_string(state, "appliedVersion"),
        .applied_content = json_string(state, "appliedContent"),
        .recorded = json_string(state, "recorded"),
        .jobs_version = json_string(state, "jobs.version"),
        .jobs_done = {(unsigned)json_int(state, "jobs.pre_apply", 0), (unsigned)json_int(state, "jobs.post_apply", 0)},
        .job_failures = (unsigned)json_int(state, "jobs.failures", 0),
    };
    bool sound = cJSON_IsObject(state) && cJSON_IsArray(rows);
    JSON_EACH(row, rows) {
        Record *record = read_row(row);
        sound &= record != NULL;
        if (record)
            VEC_PUSH(&out->records, record);
    }
    VEC_SORT(&out->records, compare_keys);
    return sound ? 0
                 : error_set(err, -EBADMSG, "the inventory is damaged; restore it, or delete it to start a new one");
}

cJSON *inventory_data(const Inventory *inventory, const char *plugin) {
    AUTO(buf_release) Buf rows = {0};
    VEC_EACH(each, &inventory->records) {
        const Record *record = *each;
        if (record->forgotten)
            continue;
        ARENA_SCOPE(scratch);
        buf_puts(&rows, rows.size > 0 ? ",\n" : "");
        json_append(&rows, json_make("[%s, %s, %s, %s, %d, %c, %s, %s, %s]", record->api_version, record->kind,
                                     text_or(record->namespace, ""), record->name, (int)record->stage, record->dropped,
                                     text_or(record->uid, ""), text_or(record->sent, ""), text_or(record->owned, "")));
    }
    const cJSON *jobs = json_make("{'version': %s, 'pre_apply': %d, 'post_apply': %d, 'failures': %d}",
                                  inventory->jobs_version, (int)inventory->jobs_done[PRE_APPLY],
                                  (int)inventory->jobs_done[POST_APPLY], (int)inventory->job_failures);
    const cJSON *state = json_make("{'appliedVersion': %s, 'appliedContent': %s, 'recorded': %s, 'jobs': %p}",
                                   inventory->applied_version, inventory->applied_content, inventory->recorded, jobs);
    return json_make("{'plugin': %s, 'state': %s, 'objects': %s}", plugin, json_print(state),
                     arena_printf("[%s]", buf_text(&rows)));
}

size_t inventory_full_size(const Inventory *inventory) {
    size_t size = 0;
    VEC_EACH(record, &inventory->records)
        size += strlen((*record)->key) + ROW_OVERHEAD;
    return size;
}

Record *inventory_want(Inventory *inventory, const Manifest *manifest) {
    const char *key = record_key(manifest->api_version, manifest->kind_name, manifest->namespace, manifest->name);
    size_t low = 0, high = inventory->records.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (strcmp(inventory->records.items[middle]->key, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == inventory->records.count || !text_equal(inventory->records.items[low]->key, key)) {
        VEC_PUSH(&inventory->records, NULL);
        Record **place = &inventory->records.items[low];
        memmove(place + 1, place, (inventory->records.count - 1 - low) * sizeof *place);
        Record added = {
            .kind = manifest->kind_name, .namespace = manifest->namespace, .name = manifest->name, .key = key};
        *place = arena_copy(&added, sizeof added);
    }
    Record *record = inventory->records.items[low];
    record->api_version = manifest->api_version;
    record->stage = manifest->stage;
    record->dropped = false;
    return record;
}
