#include "records.h"

#include "keys.h"
#include "tapp/names.h"

static const char *index_key(const char *namespace, const char *stem) {
    return arena_printf("%s/%s", text_or(namespace, ""), stem);
}

Entries records_named(View *view, const WatchSpec *watch, const char *namespace, const char *stem) {
    return view_indexed_in(view, watch, namespace, index_key(namespace, stem));
}

static void file_under(RecordBuilder *builder, const char *stem) {
    record_index(builder, index_key(record_entry(builder)->namespace, stem));
}

static bool record_tapp(JsonText object, void *out, RecordBuilder *builder) {
    TappRecord *record = out;
    JsonText metadata = scan_member(object, "metadata"), spec = scan_member(object, "spec");
    ScanCursor labels = scan_enter(scan_member(metadata, "labels"));
    record->has_labels = scan_next(&labels);
    record_text(builder, &record->spec, spec);
    record_text(builder, &record->status, scan_member(object, "status"));
    record_string(builder, &record->change_cause,
                  scan_string(scan_member(scan_member(metadata, "annotations"), CHANGE_CAUSE_ANNOTATION)));
    if (scan_true(scan_member(spec, "forceDeletePod")))
        record_index(builder, FORCE_DELETING);
    return true;
}

static bool record_pod(JsonText object, void *out, RecordBuilder *builder) {
    Pod *pod = out;
    const char *tapp = pod_scan(object, pod);
    if (!tapp)
        return false;
    file_under(builder, tapp);
    const uint32_t *claims = pod->claims;
    if (pod->claim_count > 0)
        memcpy(record_array(builder, &pod->claims, pod->claim_count, sizeof *claims), claims,
               pod->claim_count * sizeof *claims);
    record_string(builder, &pod->labels, pod->labels);
    record_string(builder, &pod->node, pod->node);
    return true;
}

static bool record_claim(JsonText object, void *out, RecordBuilder *builder) {
    ClaimRecord *record = out;
    const char *suffix, *stem = name_stem(record_entry(builder)->name, &suffix);
    record->id = id_parse(suffix);
    if (record->id < 0)
        return false;
    file_under(builder, stem);
    JsonText metadata = scan_member(object, "metadata"), phase = scan_path(object, "status.phase");
    const char *size = scan_string(scan_path(object, "spec.resources.requests.storage"));
    if (quantity_parse(text_or(size, "0"), &record->size, NULL) < 0)
        record->size = (Quantity){0};
    record->bound = scan_is(phase, "Bound");
    record->lost = scan_is(phase, "Lost");
    record->made_by_tappd = scan_present(scan_member(scan_member(metadata, "annotations"), MADE_FOR_ANNOTATION));
    record_text(builder, &record->labels, scan_member(metadata, "labels"));
    return true;
}

static bool record_revision(JsonText object, void *out, RecordBuilder *builder) {
    const char *suffix, *stem = name_stem(record_entry(builder)->name, &suffix);
    if (!stem)
        return false;
    file_under(builder, stem);
    ((RevisionRecord *)out)->number = scan_int(scan_member(object, "revision"), 0);
    return true;
}

bool node_is_lost(JsonText node) {
    SCAN_EACH(condition, scan_path(node, "status.conditions"))
        if (scan_is(scan_member(condition.value, "type"), "Ready"))
            return !scan_is(scan_member(condition.value, "status"), "True");
    return false;
}

static bool record_node(JsonText object, void *out, UNUSED RecordBuilder *builder) {
    ((NodeRecord *)out)->lost = node_is_lost(object);
    return true;
}

const WatchSpec watch_tapps = {
    .kind = &kind_tapp,
    .record_size = sizeof(TappRecord),
    .make_record = record_tapp,
};

const WatchSpec watch_pods = {
    .kind = &kind_pod,
    .label_selector = ID_LABEL,
    .record_size = sizeof(Pod),
    .make_record = record_pod,
};

const WatchSpec watch_revisions = {
    .kind = &kind_controller_revision,
    .label_selector = TAPP_REVISION_LABEL,
    .record_size = sizeof(RevisionRecord),
    .make_record = record_revision,
};

const WatchSpec watch_claims = {
    .kind = &kind_claim,
    .lazy = true,
    .record_size = sizeof(ClaimRecord),
    .make_record = record_claim,
};

const WatchSpec watch_nodes = {
    .kind = &kind_node,
    .lazy = true,
    .record_size = sizeof(NodeRecord),
    .make_record = record_node,
};
