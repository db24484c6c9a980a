/* Strings and their encodings. Results are in the current arena. NULL reads as the empty string. */
#pragma once

#include "base/error.h"

#define UTF8_BOM "\xEF\xBB\xBF"
#define UTF8_REPLACEMENT "\xEF\xBF\xBD"

static inline bool text_empty(const char *text) {
    return !text || !*text;
}

static inline const char *text_or(const char *text, const char *fallback) {
    return text_empty(text) ? fallback : text;
}

static inline bool text_equal(const char *a, const char *b) {
    return strcmp(a ? a : "", b ? b : "") == 0;
}

/* What follows `prefix`, or NULL if `text` does not start with it. */
const char *text_after(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);
char *text_trim(const char *text);
char *text_replace(const char *text, const char *from, const char *to);
/* At most `size` bytes, cut at a character boundary, with bad UTF-8 replaced. */
char *text_cut(const char *text, size_t size);
/* The length of the UTF-8 character that starts a text ended by a NUL, or 0 if it is malformed. */
size_t utf8_length(const char *text);
/* A whole decimal number and nothing else. */
bool text_to_int(const char *text, int64_t *out);

/* Percent-encodes all but unreserved characters: safe as a path segment or a query value. */
char *url_escape(const char *text);
char *base64_encode(const void *bytes, size_t size);
/* Standard or URL alphabet, padded or not; white space is skipped. A NUL follows the result. `size` may be NULL.
 * Returns NULL when malformed. */
char *base64_decode(const char *text, size_t *size);
char *hex_encode(const void *bytes, size_t size);
