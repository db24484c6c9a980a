#include "source/item.h"
#include "base/text.h"
#include "base/yaml.h"
#include "kube/names.h"

#define SECRET_KEY_ALPHABET "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._"

/* People leave the quotes off versions and passwords, so a number is taken as it was spelled: 1.10 is not 1.1. */
static int read_text(const cJSON *value, cJSON **out, Error *err) {
    const char *text = cJSON_IsString(value) ? value->valuestring : yaml_spelling(value);
    bool whole = cJSON_IsRaw(value) || (cJSON_IsNumber(value) && !strpbrk(json_print(value), ".e"));
    if (!text && whole)
        text = json_print(value);
    if (!text && value && !cJSON_IsNull(value))
        return error_set(err, -EINVAL, "it must be text; put it in quotes");
    *out = text_empty(text) ? NULL : cJSON_CreateString(text);
    return 0;
}

static int read_credentials(const cJSON *value, cJSON **out, Error *err) {
    if (!cJSON_IsObject(value))
        return error_set(err, -EINVAL, "it must be a map, such as {username: ..., password: ...}");
    cJSON *credentials = cJSON_CreateObject();
    JSON_EACH(member, value) {
        const char *key = member->string;
        if (text_empty(key) || key[strspn(key, SECRET_KEY_ALPHABET)] || strlen(key) > SUBDOMAIN_LIMIT)
            return error_set(err, -EINVAL, "a key may hold only letters, digits and -._; put a space after each colon");
        cJSON *text;
        int r = read_text(member, &text, err);
        if (r < 0)
            return error_wrap(err, r, "%s", key);
        if (text)
            cJSON_AddItemToObject(credentials, key, text);
    }
    *out = json_first(credentials) ? credentials : NULL;
    return 0;
}

static int read_ssh_key(const cJSON *value, const char **out, Error *err) {
    static const char *const names[] = {"id", "name", "fingerprint", "key"};
    if (!cJSON_IsObject(value))
        return error_set(err, -EINVAL, "each entry must be a map, such as {key: ssh-ed25519 AAAA...}");
    cJSON *key = cJSON_CreateObject();
    ARRAY_EACH(name, names) {
        cJSON *text;
        int r = read_text(json_member(value, *name), &text, err);
        if (r < 0)
            return error_wrap(err, r, "%s", *name);
        json_set_member(key, *name, text);
    }
    *out = json_print(key);
    return 0;
}

/* Sorted, because their order means nothing. */
static int read_ssh_keys(const cJSON *value, cJSON **out, Error *err) {
    if (!cJSON_IsArray(value))
        return error_set(err, -EINVAL, "it must be a list");
    Strings keys = {0};
    JSON_EACH(element, value) {
        const char *key;
        int r = read_ssh_key(element, &key, err);
        if (r < 0)
            return r;
        VEC_PUSH(&keys, key);
    }
    strings_sort(&keys);
    *out = keys.count > 0 ? record_json(arena_printf("[%s]", strings_join(&keys, ","))) : NULL;
    return 0;
}

int field_read(const Field *field, const cJSON *value, cJSON **out, Error *err) {
    *out = NULL;
    if (!value || cJSON_IsNull(value))
        return 0;
    switch (field->type) {
    case FIELD_TEXT:
        return read_text(value, out, err);
    case FIELD_SSH_KEYS:
        return read_ssh_keys(value, out, err);
    case FIELD_CREDENTIALS:
        return read_credentials(value, out, err);
    case FIELD_FLAG:
        *out = json_copy(value);
        return cJSON_IsBool(value) ? 0 : error_set(err, -EINVAL, "it must be true or false, with no quotes");
    case FIELD_LIST:
        *out = json_copy(value);
        return cJSON_IsArray(value) ? 0 : error_set(err, -EINVAL, "it must be a list");
    case FIELD_MAP:
        if (!cJSON_IsObject(value))
            return error_set(err, -EINVAL, "it must be a map");
        *out = cJSON_CreateObject();
        json_merge(*out, value); /* drops the nulls, as the server will */
        return 0;
    default:
        return 0;
    }
}

static int refuse_field(const SyncKind *kind, const char *name, Error *err) {
    Strings known = {0};
    for (const Field *field = kind->fields; field->name; field++)
        VEC_PUSH(&known, field->name);
    return error_set(err, -EINVAL, "a %s has no field \"%s\"; it has %s", kind->watch.kind->name,
                     text_cut(name, MIN(strcspn(name, ":="), 64)), strings_join(&known, ", "));
}

static int check_item(const Item *item, Error *err) {
    if (!item->id)
        return error_set(err, -EINVAL, "it has no id; give it one");
    int r = name_check_subdomain(item->id, err);
    if (r < 0)
        return error_wrap(err, r, "its id cannot name an object");
    if (item->credentials && json_member(item->spec, "credentialsSecretRef"))
        return error_set(err, -EINVAL, "it has both credentials and credentialsSecretRef; keep one");
    if (strlen(json_print(json_make("[%p, %p]", item->spec, item->credentials))) > ITEM_SIZE_LIMIT)
        return error_set(err, -EFBIG, "it is larger than the limit of %d KiB", ITEM_SIZE_LIMIT >> 10);
    return 0;
}

int item_read(const SyncKind *kind, const cJSON *spec, bool strict, Item *out, const cJSON **culprit, Error *err) {
    *out = (Item){.spec = cJSON_CreateObject()};
    *culprit = spec;
    if (!cJSON_IsObject(spec))
        return error_set(err, -EINVAL, "it must be a map of a %s's fields", kind->watch.kind->name);
    JSON_EACH(member, spec) {
        *culprit = member;
        const Field *field = sync_kind_field(kind, member->string);
        if (!field && strict)
            return refuse_field(kind, member->string, err);
        if (!field)
            continue;
        cJSON *value;
        int r = field_read(field, member, &value, err);
        if (r < 0)
            return error_wrap(err, r, "%s", field->name);
        if (field->type == FIELD_CREDENTIALS)
            out->credentials = value;
        else
            json_set_member(out->spec, field->name, value);
    }
    *culprit = spec;
    out->id = json_string(out->spec, "id");
    return check_item(out, err);
}

static int compare_ids(const void *a, const void *b) {
    return strcmp(((const Item *)a)->id, ((const Item *)b)->id);
}

static bool items_agree(const Item *a, const Item *b) {
    return json_equal(a->spec, b->spec) && json_equal(a->credentials, b->credentials) &&
           text_equal(a->content, b->content);
}

void listing_finish(Listing *listing) {
    VEC_SORT(&listing->items, compare_ids);
    Item *items = listing->items.items;
    size_t kept = 0;
    for (size_t first = 0, end; first < listing->items.count; first = end) {
        const Item *rival = NULL;
        for (end = first + 1; end < listing->items.count && compare_ids(&items[first], &items[end]) == 0; end++)
            if (!items_agree(&items[first], &items[end]))
                rival = &items[end];
        if (rival)
            VEC_PUSH(&listing->problems, arena_printf("%s: the id %s is also used at %s; keep one of them",
                                                      rival->origin, rival->id, items[first].origin));
        else
            items[kept++] = items[first];
    }
    listing->items.count = kept;
}

const Item *listing_find(const Listing *listing, const char *id) {
    if (listing->items.count == 0)
        return NULL;
    return bsearch(&(Item){.id = id}, listing->items.items, listing->items.count, sizeof(Item), compare_ids);
}
