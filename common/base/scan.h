/* Reads single values out of JSON text without building a tree: the fast path for watch events and replies.
 * It does not validate, but never reads outside its text and never recurses. Malformed text reads as absent. */
#pragma once

#include "base/buf.h"

/* Stands for \u0000 in decoded strings and keys, where a NUL would end them. It is no valid UTF-8, so it means nothing
 * else, and it is printed as \u0000 again. */
#define JSON_NUL "\xC0\x80"

/* One JSON value inside some text, with no NUL after it. {0} is "absent". */
typedef struct JsonText {
    const char *start;
    size_t size;
} JsonText;

/* Walks the members of an object or the elements of an array. */
typedef struct ScanCursor {
    JsonText key; /* with its quotes; absent in an array */
    JsonText value;
    const char *next, *end;
    bool in_object;
} ScanCursor;

ScanCursor scan_enter(JsonText container);
bool scan_next(ScanCursor *cursor);
/* For several members of one object, one walk is cheaper than a look-up for each. */
#define SCAN_EACH(cursor, container) for (ScanCursor cursor = scan_enter(container); scan_next(&(cursor));)

JsonText scan_member(JsonText object, const char *key);
/* Follows a path such as "metadata.name". */
JsonText scan_path(JsonText object, const char *path);
/* The same, but it reads no further than the value, so it does not notice that an object on the way never ends. */
JsonText scan_peek(JsonText object, const char *path);

/* Present, and not null. */
bool scan_present(JsonText value);
/* Whether `value` (or a cursor's key) is the string `text`. */
bool scan_is(JsonText value, const char *text);
/* Decoded into the current arena; NULL unless it is a string. */
char *scan_string(JsonText value);
int64_t scan_int(JsonText value, int64_t fallback);
bool scan_true(JsonText value);

/* The length of the value at the start of `text`, with any white space before it, or 0 if it does not end within
 * `size` bytes. A number ends only where something follows it. */
size_t scan_value_size(const char *text, size_t size);
