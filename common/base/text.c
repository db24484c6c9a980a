/* Strings and their encodings. Nothing here depends on the locale. */
#include "base/text.h"

#include "base/arena.h"
#include "base/buf.h"
#include <ctype.h>
#include <stdio.h>

#define LETTERS_AND_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

static const char base64_digits[] = LETTERS_AND_DIGITS "+/";

const char *text_after(const char *text, const char *prefix) {
    text = text_or(text, "");
    prefix = text_or(prefix, "");
    size_t size = strlen(prefix);
    return strncmp(text, prefix, size) == 0 ? text + size : NULL;
}

bool text_ends_with(const char *text, const char *suffix) {
    text = text_or(text, "");
    size_t size = strlen(text), suffix_size = strlen(text_or(suffix, ""));
    return size >= suffix_size && text_equal(text + size - suffix_size, suffix);
}

char *text_trim(const char *text) {
    text = text_or(text, "");
    while (isspace((unsigned char)*text))
        text++;
    size_t size = strlen(text);
    while (size > 0 && isspace((unsigned char)text[size - 1]))
        size--;
    return arena_copy(text, size);
}

char *text_replace(const char *text, const char *from, const char *to) {
    text = text_or(text, "");
    AUTO(buf_release) Buf out = {0};
    for (const char *found; !text_empty(from) && (found = strstr(text, from)); text = found + strlen(from)) {
        buf_append(&out, text, (size_t)(found - text));
        buf_puts(&out, to);
    }
    buf_puts(&out, text);
    return arena_copy(out.data, out.size);
}

size_t utf8_length(const char *text) {
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xC2 || bytes[0] > 0xF4)
        return 0;
    size_t length = bytes[0] < 0xE0 ? 2 : bytes[0] < 0xF0 ? 3 : 4;
    uint32_t point = bytes[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        point = point << 6 | (bytes[i] & 0x3FU);
    }
    static const uint32_t smallest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    bool surrogate = point >= 0xD800 && point <= 0xDFFF;
    return point < smallest[length] || point > 0x10FFFF || surrogate ? 0 : length;
}

char *text_cut(const char *text, size_t size) {
    AUTO(buf_release) Buf out = {0};
    for (text = text_or(text, ""); *text;) {
        size_t length = utf8_length(text);
        size_t written = length ? length : strlen(UTF8_REPLACEMENT);
        if (written > size - out.size)
            break;
        buf_append(&out, length ? text : UTF8_REPLACEMENT, written);
        text += MAX(length, 1);
    }
    return arena_copy(out.data, out.size);
}

bool text_to_int(const char *text, int64_t *out) {
    if (!text || !isdigit((unsigned char)text[*text == '-' || *text == '+']))
        return false;
    char *end;
    errno = 0;
    int64_t value = strtoll(text, &end, 10);
    if (errno != 0 || *end)
        return false;
    *out = value;
    return true;
}

char *url_escape(const char *text) {
    text = text_or(text, "");
    char *escaped = arena_alloc(3 * strlen(text) + 1), *end = escaped;
    for (; *text; text++) {
        if (isalnum((unsigned char)*text) || strchr("-._~", *text))
            *end++ = *text;
        else
            end += snprintf(end, sizeof "%00", "%%%02X", (unsigned char)*text);
    }
    return escaped;
}

char *base64_encode(const void *bytes, size_t size) {
    const unsigned char *in = bytes;
    char *text = arena_alloc((size + 2) / 3 * 4 + 1), *end = text;
    for (size_t at = 0; at < size; at += 3) {
        size_t taken = MIN(size - at, 3);
        uint32_t group = 0;
        for (size_t i = 0; i < taken; i++)
            group |= (uint32_t)in[at + i] << (16 - 8 * i);
        for (size_t i = 0; i < 4; i++)
            *end++ = (char)(i <= taken ? base64_digits[group >> (18 - 6 * i) & 63] : '=');
    }
    return text;
}

static int base64_value(char digit) {
    const char *found = strchr(base64_digits, digit == '-' ? '+' : digit == '_' ? '/' : digit);
    return found ? (int)(found - base64_digits) : -1;
}

char *base64_decode(const char *text, size_t *size) {
    text = text_or(text, "");
    char *bytes = arena_alloc(strlen(text) / 4 * 3 + 3);
    size_t used = 0, digits = 0, padding = 0;
    uint32_t bits = 0;
    for (; *text; text++) {
        if (isspace((unsigned char)*text))
            continue;
        if (*text == '=') {
            padding++;
            continue;
        }
        int value = base64_value(*text);
        if (value < 0 || padding > 0)
            return NULL;
        bits = (bits & 0xFF) << 6 | (uint32_t)value;
        size_t place = digits++ % 4;
        if (place > 0)
            bytes[used++] = (char)(bits >> (6 - 2 * place));
    }
    if (digits % 4 == 1 || (padding > 0 && padding != (4 - digits % 4) % 4))
        return NULL;
    if (size)
        *size = used;
    return bytes;
}

char *hex_encode(const void *bytes, size_t size) {
    static const char digits[] = "0123456789abcdef";
    const unsigned char *in = bytes;
    char *text = arena_alloc(2 * size + 1);
    for (size_t i = 0; i < size; i++) {
        text[2 * i] = digits[in[i] >> 4];
        text[2 * i + 1] = digits[in[i] & 15];
    }
    return text;
}
