/* The table of synced kinds. Their watches are optional, so that a termination resumes when their CRDs are gone. */
#include "kinds.h"
#include "base/text.h"
#include "containership/cloud.h"

static const Field registry_fields[] = {
    {"id"},
    {"added_at"},
    {"created_at"},
    {"updated_at"},
    {"description"},
    {"organization_id"},
    {"email"},
    {"serveraddress"},
    {"provider"},
    {"owner"},
    {"credentials", FIELD_CREDENTIALS},
    {"authToken", FIELD_IGNORED},
    {"credentialsSecretRef", FIELD_MAP},
    {"namespaceSelector", FIELD_MAP},
    {"serviceAccounts", FIELD_LIST},
    {"secretTemplate", FIELD_MAP},
    {0},
};

static const Field user_fields[] = {{"id"}, {"name"}, {"avatar_url"}, {"added_at"}, {"ssh_keys", FIELD_SSH_KEYS}, {0}};

static const Field plugin_fields[] = {
    {"id"},
    {"added_at"},
    {"created_at"},
    {"updated_at"},
    {"description"},
    {"type"},
    {"version"},
    {"implementation"},
    {"manifests", FIELD_CONTENT},
    {"jobs", FIELD_CONTENT},
    {"suspend", FIELD_FLAG},
    {0},
};

#define IN_HOME(kind) \
    { &(kind), HOME_NAMESPACE, .optional = true }

const SyncKind sync_kinds[SYNC_KIND_COUNT] = {
    [SYNC_REGISTRIES] = {IN_HOME(kind_registry), CLOUD_ORGANIZATION "/registries", registry_fields, "SyncUpdate"},
    [SYNC_USERS] = {IN_HOME(kind_user), CLOUD_ORGANIZATION "/users", user_fields, "SyncUpdate"},
    [SYNC_PLUGINS] = {IN_HOME(kind_plugin), CLOUD_CLUSTER "/plugins", plugin_fields, "PluginUpdate", true},
};

const SyncKind *sync_kind_named(const char *name) {
    name = text_or(name, "");
    ARRAY_EACH(kind, sync_kinds)
        if (strcasecmp(kind->watch.kind->name, name) == 0 || strcasecmp(kind->watch.kind->plural, name) == 0)
            return kind;
    return NULL;
}

const Field *sync_kind_field(const SyncKind *kind, const char *name) {
    for (const Field *field = kind->fields; field->name; field++)
        if (text_equal(field->name, name))
            return field;
    return NULL;
}
