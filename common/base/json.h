/* JSON trees, on cJSON. Trees and strings are in the current arena: never call cJSON_Delete or cJSON_free.
 * These functions avoid cJSON's traps: keys are case-sensitive and never doubled, 64-bit integers and strings that
 * hold \u0000 survive a parse and a print, and comparing is not exponential.
 * (An integer beyond 2^53 is a cJSON_Raw item, which json_int reads; \u0000 is JSON_NUL.)
 * Readers accept NULL and values of the wrong type, which read as absent. A `path` is keys joined by dots, and "" is
 * the value itself; for a key that may hold a dot, use the `member` forms. */
#pragma once

#include "base/error.h"
#include "base/scan.h"
#include "base/vec.h"
#include <cjson/cJSON.h>

enum { JSON_DEPTH_LIMIT = 1000 };

/* The whole text must be one value. -EBADMSG gives the line and column, and none of the text. */
int json_parse(const char *text, size_t size, cJSON **out, Error *err);
/* NULL if absent or malformed. */
cJSON *json_from(JsonText text);
char *json_print(const cJSON *value) ALLOCATES;
/* With sorted keys, so equal values give equal text. */
char *json_print_sorted(const cJSON *value) ALLOCATES;
char *json_print_pretty(const cJSON *value) ALLOCATES;
/* These two append compact JSON to `out`, and need no arena. */
void json_append(Buf *out, const cJSON *value);
void json_append_string(Buf *out, const char *text);

/* Builds a tree from a literal template, in which ' may stand for ". Arguments stand only for whole keys or values:
 *   %s a string   %d an int   %lld a long long   %c true or false   %p a cJSON tree, which is copied
 * A NULL string or tree leaves out its member or element. A malformed template aborts.
 *   json_make("{'metadata': {'name': %s, 'labels': {%s: 'true'}}, 'spec': %p}", name, label, spec) */
cJSON *json_make(const char *format, ...) PRINTF(1, 2) ALLOCATES;
cJSON *json_new_int(int64_t value) ALLOCATES;
cJSON *json_new_strings(const Strings *strings) ALLOCATES;
cJSON *json_copy(const cJSON *value); /* NULL gives NULL */

/* A JSON null reads as NULL. */
cJSON *json_member(const cJSON *object, const char *key);
cJSON *json_get(const cJSON *object, const char *path);
const char *json_member_string(const cJSON *object, const char *key);
const char *json_string(const cJSON *object, const char *path);
int64_t json_int(const cJSON *object, const char *path, int64_t fallback);
bool json_bool(const cJSON *object, const char *path, bool fallback);
Strings json_strings(const cJSON *object, const char *path);
/* The first element of `array` that has the string `value` at `path`. */
cJSON *json_find(const cJSON *array, const char *path, const char *value);

typedef VEC(cJSON *) JsonNodes;
/* The members of an object in the order of their keys. */
JsonNodes json_sorted_members(const cJSON *object);

static inline cJSON *json_first(const cJSON *container) {
    return container ? container->child : NULL;
}
#define JSON_EACH(item, container) for (cJSON *item = json_first(container); item; item = item->next)

/* Writers link `value` into the tree, so it must not be part of another. A NULL value removes the member. */
void json_set_member(cJSON *object, const char *key, cJSON *value);
/* Makes the objects that are missing along the path. */
void json_set(cJSON *object, const char *path, cJSON *value);
void json_set_string(cJSON *object, const char *path, const char *value);
/* The object or array at `path`, made if it is missing. */
cJSON *json_ensure_object(cJSON *object, const char *path) ALLOCATES;
cJSON *json_ensure_array(cJSON *object, const char *path) ALLOCATES;

/* Ignores the order of keys. Two NULLs are equal. */
bool json_equal(const cJSON *a, const cJSON *b);
/* Whether every value set in `part` is equal in `whole`. Arrays must be equally long and are paired by position. */
bool json_contains(const cJSON *whole, const cJSON *part);
/* Applies a merge patch (RFC 7386) to the object `target`. */
void json_merge(cJSON *target, const cJSON *patch);
/* The merge patch that turns the object `from` into `to`, or NULL when they are equal. */
cJSON *json_diff(const cJSON *from, const cJSON *to);
/* Escapes one key for a JSON patch's path. */
char *json_pointer_escape(const char *key) ALLOCATES;
