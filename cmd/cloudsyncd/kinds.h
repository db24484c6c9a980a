/* The kinds that are mirrored from the source. A kind is one row of sync_kinds, with its CRD and its rights. */
#pragma once

#include "containership/names.h"
#include "runtime/view.h"

/* On an object that the sync may delete: "created" or "adopted". */
#define SYNCED_ANNOTATION "watchbill.dev/synced"
/* The optional fields that the source has set, joined by commas. */
#define FIELDS_ANNOTATION "watchbill.dev/synced-fields"
/* On a Plugin: the version that it had when it was adopted. */
#define ADOPTED_VERSION_ANNOTATION "watchbill.dev/adopted-version"
/* On a Plugin from a folder: a hash of its manifests and Jobs, so that an edit is seen without a new version. */
#define CONTENT_ANNOTATION "watchbill.dev/content"
#define HISTORY_ANNOTATION "containership.io/plugin-history"

typedef enum FieldType {
    FIELD_TEXT,
    FIELD_SSH_KEYS,
    FIELD_CREDENTIALS, /* goes into a Secret */
    FIELD_CONTENT,     /* a plugin's manifests or Jobs, which never reach the object */
    FIELD_IGNORED,
    /* The optional ones. The cloud does not know them, so an operator's value stays unless the source sets one. */
    FIELD_FLAG,
    FIELD_LIST,
    FIELD_MAP,
} FieldType;

typedef struct Field {
    const char *name; /* NULL ends a table */
    FieldType type;
} Field;

typedef struct SyncKind {
    WatchSpec watch;
    const char *cloud_path;
    const Field *fields;
    const char *update_event;
    bool versioned; /* keeps a history of its versions */
} SyncKind;

enum { SYNC_REGISTRIES, SYNC_USERS, SYNC_PLUGINS, SYNC_KIND_COUNT };

extern const SyncKind sync_kinds[SYNC_KIND_COUNT];

static inline bool field_is_optional(const Field *field) {
    return field->type >= FIELD_FLAG;
}

/* By its name or its plural, in any case. NULL if it is not synced. */
const SyncKind *sync_kind_named(const char *name);
const Field *sync_kind_field(const SyncKind *kind, const char *name);
