#include "output.h"

#include "base/buf.h"
#include "base/text.h"
#include <stdio.h>

enum { COLUMN_GAP = 3 };

static bool is_control(const unsigned char *character) {
    return *character < ' ' || *character == 0x7F || (character[0] == 0xC2 && character[1] < 0xA0);
}

const char *printable(const char *text) {
    AUTO(buf_release) Buf clean = {0};
    for (const char *at = text_or(text, ""); *at;) {
        size_t length = utf8_length(at);
        if (length == 0)
            buf_puts(&clean, UTF8_REPLACEMENT);
        else if (is_control((const unsigned char *)at))
            buf_puts(&clean, " ");
        else
            buf_append(&clean, at, length);
        at += MAX(length, 1);
    }
    return arena_strdup(buf_text(&clean));
}

const char *age_format(int64_t then, int64_t now) {
    if (then == 0)
        return "-";
    long long seconds = MAX(now - then, 0), minutes = seconds / 60, hours = minutes / 60;
    if (seconds < 120)
        return arena_printf("%llds", seconds);
    if (minutes < 180)
        return arena_printf("%lldm", minutes);
    return hours < 48 ? arena_printf("%lldh", hours) : arena_printf("%lldd", hours / 24);
}

static size_t count_characters(const char *text) {
    size_t count = 0;
    for (; *text; text++)
        count += (*text & 0xC0) != 0x80;
    return count;
}

const char *clip(const char *text, size_t width) {
    if (count_characters(text) <= width)
        return text;
    int dots = (int)MIN(width, 3);
    const char *end = text;
    for (size_t kept = (size_t)dots; kept < width; kept++)
        end += MAX(utf8_length(end), 1);
    return arena_printf("%.*s%.*s", (int)(end - text), text, dots, "...");
}

void table_add(Table *table, const char *const *cells, size_t count) {
    Strings row = {0};
    for (size_t i = 0; i < count; i++)
        if (cells[i])
            VEC_PUSH(&row, text_or(printable(cells[i]), "-"));
    VEC_PUSH(table, row);
}

const char *table_render(const Table *table) {
    size_t columns = 0;
    VEC_EACH(row, table)
        columns = MAX(columns, row->count);
    size_t *widths = arena_array(columns, sizeof *widths);
    VEC_EACH(row, table)
        for (size_t i = 0; i < row->count; i++)
            widths[i] = MAX(widths[i], count_characters(row->items[i]));

    AUTO(buf_release) Buf text = {0};
    VEC_EACH(row, table) {
        for (size_t i = 0; i < row->count; i++) {
            size_t padding = i + 1 < row->count ? widths[i] - count_characters(row->items[i]) + COLUMN_GAP : 0;
            buf_printf(&text, "%s%*s", row->items[i], (int)padding, "");
        }
        buf_puts(&text, "\n");
    }
    return arena_strdup(buf_text(&text));
}

void say(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    puts(printable(arena_vprintf(format, arguments)));
    va_end(arguments);
    fflush(stdout);
}

void complain(const char *format, ...) {
    fflush(stdout);
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s\n", printable(arena_vprintf(format, arguments)));
    va_end(arguments);
}
