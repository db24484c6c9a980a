/* The observe step of the controllers. */
#include "observe.h"
#include "base/text.h"
#include "containership/names.h"

static JsonText as_text(const char *json) {
    return (JsonText){json, json ? strlen(json) : 0};
}

/* Reads an annotation such as "a, b". */
static Strings split_names(const char *text) {
    Strings parts = strings_split(text, ',');
    Strings names = {0};
    VEC_EACH(part, &parts) {
        const char *name = text_trim(*part);
        if (!text_empty(name))
            VEC_PUSH(&names, name);
    }
    return names;
}

const Entry *observe_registry_entry(View *view, const char *name) {
    const Entry *entry = view_get(view, &watch_registries, HOME_NAMESPACE, name);
    return entry && !entry->deleted ? entry : NULL;
}

static const SourceRecord *find_source(View *view, const char *name) {
    const Entry *entry = text_empty(name) ? NULL : view_get(view, &watch_sources, HOME_NAMESPACE, name);
    return entry ? entry->record : NULL;
}

Registry observe_registry(View *view, const Entry *entry) {
    const RegistryRecord *record = entry->record;
    const SourceRecord *secret = find_source(view, record->secret_name);
    const SourceRecord *token = find_source(view, token_secret_name(entry->uid));
    return registry_resolve(&(RegistrySource){
        .name = entry->name,
        .generation = entry->generation,
        .spec = record_json(record->spec),
        .secret_exists = secret != NULL,
        .secret_data = secret ? record_json(secret->data) : NULL,
        .token_data = token && token->token_of ? record_json(token->data) : NULL,
    });
}

Registries observe_registries(View *view) {
    Entries entries = view_list(view, &watch_registries, HOME_NAMESPACE);
    entries_sort_by_name(&entries);
    Registries registries = {0};
    VEC_EACH(entry, &entries) {
        if (!(*entry)->deleted)
            VEC_PUSH(&registries, observe_registry(view, *entry));
    }
    return registries;
}

Strings observe_users_of(View *view, const Entry *source) {
    Strings users = {0};
    const SourceRecord *record = source->record;
    if (record->token_of)
        VEC_PUSH(&users, record->token_of);
    Entries registries = view_list(view, &watch_registries, HOME_NAMESPACE);
    VEC_EACH(entry, &registries) {
        const RegistryRecord *registry = (*entry)->record;
        if (text_equal(registry->secret_name, source->name))
            VEC_PUSH(&users, (*entry)->name);
    }
    return users;
}

bool observe_home_is_open(View *view) {
    const Entry *home = view_get(view, &watch_namespaces, NULL, HOME_NAMESPACE);
    return home && !home->deleted && !((const NamespaceRecord *)home->record)->terminating;
}

bool observe_is_served(const Registryd *registryd, const Entry *namespace) {
    return namespace && !namespace->deleted &&
           (text_empty(registryd->only_namespace) || text_equal(registryd->only_namespace, namespace->name));
}

static Copy copy_from(const Entry *entry) {
    return (Copy){entry->name, entry->uid, entry->version, entry->deleted != 0, *(const CopyRecord *)entry->record};
}

static Account account_from(const Entry *entry) {
    const AccountRecord *record = entry->record;
    Account account = {
        .name = entry->name,
        .uid = entry->uid,
        .version = entry->version,
        .managed = record->managed,
        .added = split_names(record->added),
        .skips = split_names(record->skips),
    };
    SCAN_EACH(item, as_text(record->pull_secrets))
        VEC_PUSH(&account.pull_secrets, text_or(scan_string(scan_member(item.value, "name")), ""));
    return account;
}

NamespaceView observe_namespace(View *view, const Entry *namespace, const char *only_registry) {
    const NamespaceRecord *record = namespace->record;
    NamespaceView out = {
        .name = namespace->name, .labels = as_text(record->labels), .skips = split_names(record->skips)};
    if (only_registry) {
        const Entry *copy = view_get(view, &watch_copies, out.name, only_registry);
        if (copy)
            VEC_PUSH(&out.copies, copy_from(copy));
    } else {
        Entries copies = view_list(view, &watch_copies, out.name);
        VEC_EACH(copy, &copies)
            VEC_PUSH(&out.copies, copy_from(*copy));
    }
    Entries accounts = view_list(view, &watch_accounts, out.name);
    entries_sort_by_name(&accounts);
    VEC_EACH(account, &accounts)
        VEC_PUSH(&out.accounts, account_from(*account));
    return out;
}

int observe_uncached_secret(Kube *kube, NamespaceView *namespace, const char *name, Error *err) {
    /* Metadata first: the data of somebody else's Secret is none of our business. */
    KubeRequest request = {KUBE_GET, &kind_secret, namespace->name, name, .metadata_only = true};
    KubeReply reply;
    int r = kube_call(kube, &request, &reply, err);
    if (r == 0 && copy_is_ours(reply.body)) {
        request.metadata_only = false;
        r = kube_call(kube, &request, &reply, err);
    }
    if (r < 0)
        return r == KUBE_NOT_FOUND ? 0 : r;

    if (!copy_is_ours(reply.body)) {
        VEC_PUSH(&namespace->taken, name);
        return 0;
    }
    JsonText metadata = scan_member(reply.body, "metadata");
    VEC_PUSH(&namespace->copies, (Copy){
                                     .name = name,
                                     .uid = scan_string(scan_member(metadata, "uid")),
                                     .version = scan_string(scan_member(metadata, "resourceVersion")),
                                     .deleting = scan_present(scan_member(metadata, "deletionTimestamp")),
                                     .record = copy_read(reply.body),
                                 });
    return 0;
}

bool registry_spec_changed(const Change *change) {
    return !change->before || !change->after || change->before == change->after ||
           change->before->generation != change->after->generation || change->before->deleted != change->after->deleted;
}
