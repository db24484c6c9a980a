#include "observe/records.h"

#include "base/hash.h"
#include "base/text.h"
#include "plan/secrets.h"
#include "plan/status.h"

cJSON *record_object(const Entry *entry) {
    return entry ? record_json(((const Record *)entry->record)->text) : NULL;
}

const char *cluster_key(const char *namespace, const char *cluster) {
    return arena_printf("%s/%s", namespace, cluster);
}

/* Of the managed fields, only those that we applied are read. */
static cJSON *read_trimmed(JsonText text) {
    cJSON *object = json_from(text), *ours = cJSON_CreateArray();
    if (!cJSON_IsObject(object))
        return cJSON_CreateObject();
    JSON_EACH(entry, json_get(object, "metadata.managedFields"))
        if (text_after(json_string(entry, "manager"), MANAGER_MAIN) &&
            text_equal(json_string(entry, "operation"), "Apply"))
            cJSON_AddItemToArray(ours, json_copy(entry));
    json_set(object, "metadata.managedFields", ours->child ? ours : NULL);
    json_set_member(json_ensure_object(object, "metadata.annotations"),
                    "kubectl.kubernetes.io/last-applied-configuration", NULL);
    return object;
}

static bool keep(const cJSON *object, const char *cluster, Record *record, RecordBuilder *builder) {
    record_string(builder, &record->text, json_print(object));
    record_string(builder, &record->cluster, cluster);
    return true;
}

static bool record_control_plane(JsonText text, void *record, RecordBuilder *builder) {
    cJSON *object = read_trimmed(text);
    keep(object, json_string(owner_of_kind(object, &kind_cluster), "name"), record, builder);
    ((Record *)record)->settled = status_is_settled(object);
    json_set(object, "status", NULL);
    json_set(object, "metadata.resourceVersion", NULL);
    ((Record *)record)->shape = hash_text(json_print(object));
    return true;
}

static bool record_cluster(JsonText text, void *record, RecordBuilder *builder) {
    static const char *const paths[] = {"metadata.name",
                                        "metadata.uid",
                                        "metadata.annotations",
                                        "spec.paused",
                                        "spec.controlPlaneEndpoint",
                                        "spec.controlPlaneRef",
                                        "spec.topology.version",
                                        "status.initialization.infrastructureProvisioned",
                                        STATUS_INITIALIZED,
                                        "status.failureDomains"};
    cJSON *object = read_trimmed(text), *kept = cJSON_CreateObject();
    ARRAY_EACH(path, paths)
        if (json_get(object, *path))
            json_set(kept, *path, json_copy(json_get(object, *path)));
    return keep(kept, name_of(object), record, builder);
}

static bool record_labelled(JsonText text, void *record, RecordBuilder *builder) {
    const cJSON *object = read_trimmed(text);
    const char *cluster = object_label(object, LABEL_CLUSTER);
    if (cluster)
        record_index(builder, cluster_key(json_string(object, "metadata.namespace"), cluster));
    return keep(object, cluster, record, builder);
}

/* Bootstrap data has the same label, and is left out. */
static bool record_secret(JsonText text, void *record, RecordBuilder *builder) {
    JsonText metadata = scan_member(text, "metadata");
    const char *cluster = scan_string(scan_member(scan_member(metadata, "labels"), LABEL_CLUSTER));
    ARRAY_EACH(suffix, secret_suffixes)
        if (cluster && scan_is(scan_member(metadata, "name"), arena_printf("%s-%s", cluster, *suffix)))
            return keep(read_trimmed(text), cluster, record, builder);
    return false;
}

#define RECORD(function) .record_size = sizeof(Record), .make_record = (function)

WatchSpec control_planes_watch = {.kind = &kind_control_plane, RECORD(record_control_plane)};
const WatchSpec clusters_watch = {.kind = &kind_cluster, RECORD(record_cluster)};
const WatchSpec machines_watch = {
    .kind = &kind_machine, .label_selector = LABEL_CONTROL_PLANE, RECORD(record_labelled)};
const WatchSpec configs_watch = {
    .kind = &kind_kubeadm_config, .label_selector = LABEL_CONTROL_PLANE, RECORD(record_labelled)};
const WatchSpec secrets_watch = {.kind = &kind_secret, .label_selector = LABEL_CLUSTER, RECORD(record_secret)};
