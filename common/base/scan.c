/* Scanning JSON text. Nearly all of the time goes into skipping: a string is crossed with memchr, and a container by
 * counting brackets, 64 bytes at a time where the processor can. Every skip returns NULL if the text ends first. */
#include "base/scan.h"

#include "base/arena.h"
#include "base/text.h"
#include <ctype.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { PLAIN, SPACE, SEPARATOR, QUOTE, OPENER, CLOSER };

static const unsigned char classes[256] = {
    [' '] = SPACE, ['\t'] = SPACE, ['\n'] = SPACE, ['\r'] = SPACE, [','] = SEPARATOR, [':'] = SEPARATOR,
    ['"'] = QUOTE, ['{'] = OPENER, ['['] = OPENER, ['}'] = CLOSER, [']'] = CLOSER,
};

static inline int class_of(char byte) {
    return classes[(unsigned char)byte];
}

static inline const char *skip_space(const char *at, const char *end) {
    while (at < end && class_of(*at) == SPACE)
        at++;
    return at;
}

static inline const char *skip_string(const char *at, const char *end) {
    for (;;) {
        at++;
        at = memchr(at, '"', (size_t)(end - at));
        if (!at)
            return NULL;
        const char *backslashes = at;
        while (backslashes[-1] == '\\') /* the opening quote stops it */
            backslashes--;
        if ((at - backslashes) % 2 == 0)
            return at + 1;
    }
}

#ifdef __SSE2__
enum { BLOCK = 64 };

/* A bit for each byte of a block. */
typedef struct Marks {
    uint64_t quotes, backslashes, openers, closers;
} Marks;

static inline uint64_t bits_equal(__m128i bytes, char wanted) {
    return (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(wanted)));
}

static inline Marks mark_block(const char *at) {
    Marks marks = {0};
    for (int offset = 0; offset < BLOCK; offset += (int)sizeof(__m128i)) {
        __m128i bytes = _mm_loadu_si128((const void *)(at + offset));
        __m128i folded = _mm_or_si128(bytes, _mm_set1_epi8('{' - '['));
        marks.quotes |= bits_equal(bytes, '"') << offset;
        marks.backslashes |= bits_equal(bytes, '\\') << offset;
        marks.openers |= bits_equal(folded, '{') << offset;
        marks.closers |= bits_equal(folded, '}') << offset;
    }
    return marks;
}

/* Counts the brackets of up to one block, which starts outside any string, and returns where it stopped: after the
 * bracket that brings `depth` to 0, or else outside any string. It leaves strings with escapes to the caller. */
static inline const char *skip_block(const char *at, size_t *depth) {
    Marks marks = mark_block(at);
    uint64_t quoted = marks.quotes; /* becomes: from each opening quote up to the closing one */
    for (int shift = 1; shift < BLOCK; shift *= 2)
        quoted ^= quoted << shift;
    int size = marks.backslashes ? __builtin_ctzll(marks.backslashes) : BLOCK;
    uint64_t plain = ~quoted & (size < BLOCK ? (UINT64_C(1) << size) - 1 : UINT64_MAX);
    for (uint64_t left = (marks.openers | marks.closers) & plain; left; left &= left - 1) {
        int place = __builtin_ctzll(left);
        *depth += 2 * (marks.openers >> place & 1) - 1;
        if (*depth == 0)
            return at + place + 1;
    }
    return plain ? at + BLOCK - __builtin_clzll(plain) : at;
}
#endif

static const char *skip_container(const char *at, const char *end) {
    size_t depth = 1;
    for (at++; at && at < end;) {
#ifdef __SSE2__
        if (end - at > BLOCK) {
            at = skip_block(at, &depth);
            if (depth == 0)
                return at;
        }
#endif
        int class = class_of(*at);
        if (class == QUOTE) {
            at = skip_string(at, end);
            continue;
        }
        at++;
        if (class == OPENER)
            depth++;
        else if (class == CLOSER && --depth == 0)
            return at;
    }
    return NULL;
}

static bool is_word(JsonText value, const char *word) {
    return value.size == strlen(word) && memcmp(value.start, word, value.size) == 0;
}

static const char *skip_value(const char *at, const char *end) {
    if (at == end)
        return NULL;
    if (*at == '"')
        return skip_string(at, end);
    if (class_of(*at) == OPENER)
        return skip_container(at, end);
    const char *start = at;
    while (at < end && class_of(*at) == PLAIN)
        at++;
    JsonText word = {start, (size_t)(at - start)};
    bool ended = at < end || is_word(word, "true") || is_word(word, "false") || is_word(word, "null");
    return ended && at > start ? at : NULL;
}

size_t scan_value_size(const char *text, size_t size) {
    const char *after = size ? skip_value(skip_space(text, text + size), text + size) : NULL;
    return after ? (size_t)(after - text) : 0;
}

static inline JsonText trim(JsonText value) {
    while (value.size > 0 && class_of(*value.start) == SPACE)
        value = (JsonText){value.start + 1, value.size - 1};
    while (value.size > 0 && class_of(value.start[value.size - 1]) == SPACE)
        value.size--;
    return value;
}

ScanCursor scan_enter(JsonText container) {
    container = trim(container);
    if (container.size == 0 || class_of(*container.start) != OPENER)
        return (ScanCursor){0};
    return (ScanCursor){
        .next = container.start + 1, .end = container.start + container.size, .in_object = *container.start == '{'};
}

/* Reads the value at the cursor into `out`, and leaves the cursor on the byte after it and its white space. */
static inline bool take_value(ScanCursor *cursor, JsonText *out) {
    const char *start = skip_space(cursor->next, cursor->end);
    const char *after = skip_value(start, cursor->end);
    if (!after)
        return false;
    *out = (JsonText){start, (size_t)(after - start)};
    cursor->next = skip_space(after, cursor->end);
    return true;
}

static inline bool take_byte(ScanCursor *cursor, char byte) {
    bool found = cursor->next < cursor->end && *cursor->next == byte;
    cursor->next += found;
    return found;
}

static inline bool take_key(ScanCursor *cursor) {
    return take_value(cursor, &cursor->key) && *cursor->key.start == '"' && take_byte(cursor, ':');
}

bool scan_next(ScanCursor *cursor) {
    if (!cursor->next || (cursor->in_object && !take_key(cursor)) || !take_value(cursor, &cursor->value)) {
        *cursor = (ScanCursor){0};
        return false;
    }
    if (!take_byte(cursor, ','))
        cursor->next = NULL;
    return true;
}

/* The text between a string's quotes. */
typedef struct Content {
    const char *at, *end;
} Content;

static inline bool open_string(JsonText value, Content *content) {
    value = trim(value);
    if (value.size < 2 || *value.start != '"' || value.start[value.size - 1] != '"')
        return false;
    *content = (Content){value.start + 1, value.start + value.size - 1};
    return true;
}

/* Takes \uXXXX and returns its number, or takes nothing and returns -1. */
static int32_t take_code_unit(Content *content) {
    const char *at = content->at;
    if (content->end - at < 6 || at[0] != '\\' || at[1] != 'u')
        return -1;
    int32_t unit = 0;
    for (int i = 2; i < 6; i++) {
        int digit = tolower((unsigned char)at[i]);
        if (!isxdigit(digit))
            return -1;
        unit = unit * 16 + (isdigit(digit) ? digit - '0' : digit - 'a' + 10);
    }
    content->at += 6;
    return unit;
}

/* Half a surrogate pair reads as U+FFFD, as it does in the API server. */
static int32_t take_code_point(Content *content) {
    int32_t first = take_code_unit(content);
    if (first < 0xD800 || first > 0xDFFF)
        return first;
    Content ahead = *content;
    int32_t second = take_code_unit(&ahead);
    if (first > 0xDBFF || second < 0xDC00 || second > 0xDFFF)
        return 0xFFFD;
    *content = ahead;
    return 0x10000 + ((first - 0xD800) << 10) + (second - 0xDC00);
}

/* U+0000 takes two bytes, which makes it JSON_NUL. */
static size_t encode_utf8(int32_t point, char *out) {
    static const unsigned char markers[] = {[1] = 0, [2] = 0xC0, [3] = 0xE0, [4] = 0xF0};
    size_t length = point > 0 && point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
    for (size_t i = length - 1; i > 0; i--, point >>= 6)
        out[i] = (char)(0x80 | (point & 0x3F));
    out[0] = (char)(markers[length] | point);
    return length;
}

/* Decodes the escape that `content` is at into at most 4 bytes. Returns their number, or 0 if it is malformed. */
static size_t take_escape(Content *content, char *out) {
    static const char meanings[256] = {
        ['"'] = '"', ['\\'] = '\\', ['/'] = '/', ['b'] = '\b', ['f'] = '\f', ['n'] = '\n', ['r'] = '\r', ['t'] = '\t'};
    if (content->end - content->at >= 2 && meanings[(unsigned char)content->at[1]]) {
        *out = meanings[(unsigned char)content->at[1]];
        content->at += 2;
        return 1;
    }
    int32_t point = take_code_point(content);
    return point < 0 ? 0 : encode_utf8(point, out);
}

static bool string_is(JsonText value, const char *text, size_t size) {
    Content content;
    if (!open_string(value, &content) || (size_t)(content.end - content.at) < size)
        return false;
    size_t matched = 0;
    while (content.at < content.end) {
        if (*content.at != '\\') {
            if (matched == size || *content.at++ != text[matched++])
                return false;
            continue;
        }
        char decoded[4];
        size_t length = take_escape(&content, decoded);
        if (length == 0 || length > size - matched || memcmp(decoded, text + matched, length) != 0)
            return false;
        matched += length;
    }
    return matched == size;
}

bool scan_is(JsonText value, const char *text) {
    return text && string_is(value, text, strlen(text));
}

char *scan_string(JsonText value) {
    Content content;
    if (!open_string(value, &content))
        return NULL;
    char *text = arena_take((size_t)(content.end - content.at) + 1), *out = text; /* decoding never lengthens */
    while (content.at < content.end) {
        char byte = *content.at;
        if ((unsigned char)byte < ' ' || byte == '"')
            return NULL;
        if (byte != '\\') {
            *out++ = byte;
            content.at++;
            continue;
        }
        size_t length = take_escape(&content, out);
        if (length == 0)
            return NULL;
        out += length;
    }
    *out = '\0';
    return text;
}

static JsonText find_member(JsonText object, const char *key, size_t size) {
    SCAN_EACH(member, object)
        if (string_is(member.key, key, size))
            return member.value;
    return (JsonText){0};
}

JsonText scan_member(JsonText object, const char *key) {
    return key ? find_member(object, key, strlen(key)) : (JsonText){0};
}

JsonText scan_path(JsonText object, const char *path) {
    while (*path) {
        const char *end = strchrnul(path, '.');
        object = find_member(object, path, (size_t)(end - path));
        path = *end ? end + 1 : end;
    }
    return object;
}

/* The text from the start of a member's value to the end of `object`. */
static JsonText find_member_start(JsonText object, const char *key, size_t size) {
    ScanCursor cursor = scan_enter(object);
    while (cursor.in_object && take_key(&cursor)) {
        if (string_is(cursor.key, key, size))
            return (JsonText){cursor.next, (size_t)(cursor.end - cursor.next)};
        if (!take_value(&cursor, &cursor.value) || !take_byte(&cursor, ','))
            break;
    }
    return (JsonText){0};
}

JsonText scan_peek(JsonText object, const char *path) {
    for (const char *dot; (dot = strchr(path, '.')); path = dot + 1)
        object = find_member_start(object, path, (size_t)(dot - path));
    return scan_path(object, path);
}

bool scan_present(JsonText value) {
    value = trim(value);
    return value.size > 0 && !is_word(value, "null");
}

int64_t scan_int(JsonText value, int64_t fallback) {
    value = trim(value);
    char digits[sizeof "-9223372036854775808"] = {0};
    if (value.size == 0 || value.size >= sizeof digits)
        return fallback;
    memcpy(digits, value.start, value.size);
    int64_t number;
    return text_to_int(digits, &number) ? number : fallback;
}

bool scan_true(JsonText value) {
    return is_word(trim(value), "true");
}
