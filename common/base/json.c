/* Reading, changing and comparing JSON trees. A node that is replaced or removed is only unlinked, so pointers to it
 * and to its strings stay good for as long as its arena. */
#include "base/json_build.h"

#include "base/hash.h"
#include "base/text.h"
#include <inttypes.h>

cJSON *json_new_int(int64_t value) {
    const int64_t exact_limit = INT64_C(1) << 53;
    if (value >= -exact_limit && value <= exact_limit)
        return cJSON_CreateNumber((double)value);
    return cJSON_CreateRaw(arena_printf("%" PRId64, value));
}

cJSON *json_new_strings(const Strings *strings) {
    cJSON *array = cJSON_CreateArray();
    VEC_EACH(item, strings)
        json_link(array, NULL, cJSON_CreateString(text_or(*item, "")));
    return array;
}

cJSON *json_copy(const cJSON *value) {
    return cJSON_Duplicate(value, true);
}

void json_link(cJSON *container, char *key, cJSON *value) {
    value->string = key;
    value->next = NULL;
    cJSON_AddItemToArray(container, value);
}

void json_note_line(cJSON *node, unsigned line) {
    if (cJSON_IsNumber(node))
        node->valuestring = arena_printf("%u%s", line, strchrnul(text_or(node->valuestring, ""), ' '));
    else
        node->valuedouble = line;
}

unsigned json_noted_line(const cJSON *node) {
    return cJSON_IsNumber(node) ? (unsigned)strtoul(text_or(node->valuestring, "0"), NULL, 10)
                                : (unsigned)node->valuedouble;
}

/* Finds a null too. */
static cJSON *find_member(const cJSON *object, const char *key, size_t size) {
    if (!cJSON_IsObject(object))
        return NULL;
    JSON_EACH(member, object)
        if (member->string && strncmp(member->string, key, size) == 0 && !member->string[size])
            return member;
    return NULL;
}

static cJSON *unless_null(const cJSON *value) {
    return cJSON_IsNull(value) ? NULL : (cJSON *)value;
}

cJSON *json_member(const cJSON *object, const char *key) {
    return key ? unless_null(find_member(object, key, strlen(key))) : NULL;
}

cJSON *json_get(const cJSON *object, const char *path) {
    while (object && *path) {
        const char *end = strchrnul(path, '.');
        object = find_member(object, path, (size_t)(end - path));
        path = *end ? end + 1 : end;
    }
    return unless_null(object);
}

const char *json_member_string(const cJSON *object, const char *key) {
    return cJSON_GetStringValue(json_member(object, key));
}

const char *json_string(const cJSON *object, const char *path) {
    return cJSON_GetStringValue(json_get(object, path));
}

int64_t json_int(const cJSON *object, const char *path, int64_t fallback) {
    const cJSON *value = json_get(object, path);
    int64_t integer;
    if (value && cJSON_IsRaw(value))
        return text_to_int(value->valuestring, &integer) ? integer : fallback;
    if (!value || !cJSON_IsNumber(value) || !(value->valuedouble >= -0x1p63 && value->valuedouble < 0x1p63))
        return fallback;
    integer = (int64_t)value->valuedouble;
    return (double)integer == value->valuedouble ? integer : fallback;
}

bool json_bool(const cJSON *object, const char *path, bool fallback) {
    const cJSON *value = json_get(object, path);
    return cJSON_IsBool(value) ? cJSON_IsTrue(value) : fallback;
}

Strings json_strings(const cJSON *object, const char *path) {
    Strings strings = {0};
    const cJSON *array = json_get(object, path);
    JSON_EACH(item, cJSON_IsArray(array) ? array : NULL)
        if (cJSON_IsString(item))
            VEC_PUSH(&strings, item->valuestring);
    return strings;
}

cJSON *json_find(const cJSON *array, const char *path, const char *value) {
    JSON_EACH(item, value && cJSON_IsArray(array) ? array : NULL) {
        const char *text = json_string(item, path);
        if (text && text_equal(text, value))
            return item;
    }
    return NULL;
}

static int compare_keys(const void *a, const void *b) {
    return strcmp((*(cJSON *const *)a)->string, (*(cJSON *const *)b)->string);
}

JsonNodes json_sorted_members(const cJSON *object) {
    JsonNodes members = {0};
    JSON_EACH(member, cJSON_IsObject(object) ? object : NULL)
        VEC_PUSH(&members, member);
    VEC_SORT(&members, compare_keys);
    return members;
}

/* The API server sorts the keys of maps, and its structs are small: either way, no table is needed. */
static bool keys_are_plainly_unique(const cJSON *object) {
    enum { FEW = 32 };
    size_t count = 0;
    bool ascending = true;
    JSON_EACH(member, object) {
        count++;
        ascending = ascending && (!member->next || strcmp(member->string, member->next->string) < 0);
    }
    if (ascending || count > FEW)
        return ascending;
    JSON_EACH(member, object)
        for (const cJSON *later = member->next; later; later = later->next)
            if (*member->string == *later->string && strcmp(member->string, later->string) == 0)
                return false;
    return true;
}

void json_drop_repeated_keys(cJSON *object) {
    if (keys_are_plainly_unique(object))
        return;
    size_t slot_count = 2 * (size_t)cJSON_GetArraySize(object) + 1;
    cJSON **slots = arena_array(slot_count, sizeof(cJSON *));
    JSON_EACH(member, object) {
        size_t slot = hash_text(member->string) % slot_count;
        while (slots[slot] && strcmp(slots[slot]->string, member->string) != 0)
            slot = (slot + 1) % slot_count;
        if (slots[slot])
            cJSON_DetachItemViaPointer(object, slots[slot]);
        slots[slot] = member;
    }
}

/* Puts `value` in the place of `old`. */
static void replace_member(cJSON *object, cJSON *old, cJSON *value) {
    value->string = old->string;
    value->prev = old;
    value->next = old->next;
    (old->next ? old->next : object->child)->prev = value; /* the first child's `prev` is the last child */
    old->next = value;
    cJSON_DetachItemViaPointer(object, old);
}

static void set_member(cJSON *object, const char *key, size_t size, cJSON *value) {
    cJSON *old = find_member(object, key, size);
    if (!cJSON_IsObject(object) || old == value)
        return;
    if (!value)
        cJSON_DetachItemViaPointer(object, old);
    else if (old)
        replace_member(object, old, value);
    else
        json_link(object, arena_copy(key, size), value);
}

void json_set_member(cJSON *object, const char *key, cJSON *value) {
    set_member(object, key, strlen(key), value);
}

void json_set(cJSON *object, const char *path, cJSON *value) {
    for (const char *dot; (dot = strchr(path, '.')); path = dot + 1) {
        cJSON *inner = find_member(object, path, (size_t)(dot - path));
        if (!cJSON_IsObject(inner) && value) {
            inner = cJSON_CreateObject();
            set_member(object, path, (size_t)(dot - path), inner);
        }
        object = inner;
    }
    json_set_member(object, path, value);
}

void json_set_string(cJSON *object, const char *path, const char *value) {
    json_set(object, path, value ? cJSON_CreateString(value) : NULL);
}

static cJSON *set_new(cJSON *object, const char *path, cJSON *value) {
    json_set(object, path, value);
    return value;
}

cJSON *json_ensure_object(cJSON *object, const char *path) {
    cJSON *found = json_get(object, path);
    return found && cJSON_IsObject(found) ? found : set_new(object, path, cJSON_CreateObject());
}

cJSON *json_ensure_array(cJSON *object, const char *path) {
    cJSON *found = json_get(object, path);
    return found && cJSON_IsArray(found) ? found : set_new(object, path, cJSON_CreateArray());
}

/* Looks up many keys in one object. Each search starts after the last hit, so keys in the same order cost one step. */
typedef struct Finder {
    const cJSON *object, *last;
} Finder;

static const cJSON *find_next(Finder *finder, const char *key) {
    const cJSON *found = finder->last ? finder->last->next : NULL;
    if (!found || !text_equal(found->string, key))
        found = find_member(finder->object, key, strlen(key));
    if (found)
        finder->last = found;
    return found;
}

typedef bool Relation(const cJSON *a, const cJSON *b);

static bool elements_relate(const cJSON *a, const cJSON *b, Relation *relation) {
    for (a = json_first(a), b = json_first(b); a && b; a = a->next, b = b->next)
        if (!relation(a, b))
            return false;
    return !a && !b;
}

/* Whether each member of `b` relates to its namesake in `a`. */
static bool members_relate(const cJSON *a, const cJSON *b, Relation *relation) {
    Finder finder = {a};
    JSON_EACH(member, b)
        if (!relation(find_next(&finder, member->string), member))
            return false;
    return true;
}

static bool print_alike(const cJSON *a, const cJSON *b) {
    AUTO(buf_release) Buf first = {0};
    AUTO(buf_release) Buf second = {0};
    json_append(&first, a);
    json_append(&second, b);
    return text_equal(first.data, second.data);
}

bool json_equal(const cJSON *a, const cJSON *b) {
    if (!a || !b)
        return a == b;
    if (cJSON_IsRaw(a) || cJSON_IsRaw(b))
        return print_alike(a, b);
    if ((a->type & 0xFF) != (b->type & 0xFF))
        return false;
    if (cJSON_IsObject(a))
        return cJSON_GetArraySize(a) == cJSON_GetArraySize(b) && members_relate(a, b, json_equal);
    if (cJSON_IsArray(a))
        return elements_relate(a, b, json_equal);
    if (cJSON_IsString(a))
        return text_equal(a->valuestring, b->valuestring);
    return !cJSON_IsNumber(a) || a->valuedouble == b->valuedouble;
}

bool json_contains(const cJSON *whole, const cJSON *part) {
    whole = unless_null(whole);
    if (cJSON_IsObject(part))
        return (!whole || cJSON_IsObject(whole)) && members_relate(whole, part, json_contains);
    if (cJSON_IsArray(part))
        return (!whole || cJSON_IsArray(whole)) && elements_relate(whole, part, json_contains);
    return !unless_null(part) || json_equal(whole, part);
}

void json_merge(cJSON *target, const cJSON *patch) {
    JSON_EACH(change, cJSON_IsObject(patch) ? patch : NULL) {
        if (!cJSON_IsObject(change)) {
            json_set_member(target, change->string, json_copy(unless_null(change)));
            continue;
        }
        cJSON *inner = json_member(target, change->string);
        if (!cJSON_IsObject(inner)) {
            inner = cJSON_CreateObject();
            json_set_member(target, change->string, inner);
        }
        json_merge(inner, change);
    }
}

/* What a merge patch says for a member that is `old` and shall be `wanted`; NULL for nothing. */
static cJSON *diff_member(const cJSON *old, const cJSON *wanted) {
    if (cJSON_IsObject(old) && cJSON_IsObject(wanted))
        return json_diff(old, wanted);
    return json_equal(unless_null(old), unless_null(wanted)) ? NULL : json_copy(wanted);
}

cJSON *json_diff(const cJSON *from, const cJSON *to) {
    cJSON *patch = cJSON_CreateObject();
    Finder in_from = {from}, in_to = {to};
    JSON_EACH(wanted, cJSON_IsObject(to) ? to : NULL) {
        cJSON *change = diff_member(find_next(&in_from, wanted->string), wanted);
        if (change)
            json_link(patch, arena_strdup(wanted->string), change);
    }
    JSON_EACH(old, cJSON_IsObject(from) ? from : NULL)
        if (!find_next(&in_to, old->string) && !cJSON_IsNull(old))
            json_link(patch, arena_strdup(old->string), cJSON_CreateNull());
    return json_first(patch) ? patch : NULL;
}

char *json_pointer_escape(const char *key) {
    return text_replace(text_replace(key, "~", "~0"), "/", "~1");
}
