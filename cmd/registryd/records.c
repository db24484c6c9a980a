/* The watches and their records. These functions run for every event, so they scan text and build no trees. */
#include "records.h"
#include "containership/home.h"
#include "credentials.h"
#include "token_plan.h"

static const char *member_string(JsonText object, const char *key) {
    return scan_string(scan_member(object, key));
}

static bool record_namespace(JsonText object, void *out, RecordBuilder *builder) {
    NamespaceRecord *record = out;
    JsonText metadata = scan_member(object, "metadata");
    JsonText annotations = scan_member(metadata, "annotations");
    record_text(builder, &record->labels, scan_member(metadata, "labels"));
    record_string(builder, &record->skips, member_string(annotations, SKIP_ANNOTATION));
    record->terminating = scan_present(scan_member(annotations, TERMINATING_ANNOTATION));
    return true;
}

static const char *renewal_failure(JsonText status) {
    SCAN_EACH(condition, scan_member(status, "conditions")) {
        if (scan_is(scan_member(condition.value, "type"), RENEWAL_CONDITION) &&
            scan_is(scan_member(condition.value, "status"), "False"))
            return member_string(condition.value, "message");
    }
    return NULL;
}

static bool record_registry(JsonText object, void *out, RecordBuilder *builder) {
    RegistryRecord *record = out;
    JsonText spec = scan_member(object, "spec");
    JsonText status = scan_member(object, "status");
    record_text(builder, &record->spec, spec);
    record_text(builder, &record->status, status);
    record_string(builder, &record->secret_name, scan_string(scan_path(spec, SECRET_REFERENCE)));
    record_string(builder, &record->renewal_failure, renewal_failure(status));
    return true;
}

static bool record_stray(JsonText object, void *out, RecordBuilder *builder) {
    StrayRecord *record = out;
    record_text(builder, &record->status, scan_member(object, "status"));
    return true;
}

static bool record_source(JsonText object, void *out, RecordBuilder *builder) {
    SourceRecord *record = out;
    JsonText data = scan_member(object, "data");
    const char *token_of = NULL;
    if (scan_is(scan_member(object, "type"), TOKEN_SECRET_TYPE))
        token_of = member_string(scan_path(object, "metadata.annotations"), REGISTRY_ANNOTATION);
    if (token_of)
        record_index(builder, token_of);
    record_string(builder, &record->token_of, token_of);
    if (token_of || credentials_recognized(data))
        record_text(builder, &record->data, data);
    return true;
}

static bool record_copy(JsonText object, void *out, RecordBuilder *builder) {
    CopyRecord *record = out;
    if (!copy_is_ours(object))
        return false;
    *record = copy_read(object);
    record_string(builder, &record->extras, record->extras);
    return true;
}

static bool record_account(JsonText object, void *out, RecordBuilder *builder) {
    AccountRecord *record = out;
    JsonText annotations = scan_path(object, "metadata.annotations");
    record_text(builder, &record->pull_secrets, scan_member(object, "imagePullSecrets"));
    record_string(builder, &record->added, member_string(annotations, ADDED_ANNOTATION));
    record_string(builder, &record->skips, member_string(annotations, SKIP_ANNOTATION));
    record->managed = containership_manages(object);
    return true;
}

const WatchSpec watch_namespaces = {
    .kind = &kind_namespace,
    .metadata_only = true,
    .record_size = sizeof(NamespaceRecord),
    .make_record = record_namespace,
};

const WatchSpec watch_registries = {
    .kind = &kind_registry,
    .namespace = HOME_NAMESPACE,
    .record_size = sizeof(RegistryRecord),
    .make_record = record_registry,
};

const WatchSpec watch_strays = {
    .kind = &kind_registry,
    .field_selector = "metadata.namespace!=" HOME_NAMESPACE,
    .record_size = sizeof(StrayRecord),
    .make_record = record_stray,
};

const WatchSpec watch_sources = {
    .kind = &kind_secret,
    .namespace = HOME_NAMESPACE,
    .record_size = sizeof(SourceRecord),
    .make_record = record_source,
};

const WatchSpec watch_copies = {
    .kind = &kind_secret,
    .label_selector = PULL_SECRET_SELECTOR,
    .record_size = sizeof(CopyRecord),
    .make_record = record_copy,
};

const WatchSpec watch_accounts = {
    .kind = &kind_service_account,
    .record_size = sizeof(AccountRecord),
    .make_record = record_account,
};
