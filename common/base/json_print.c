/* Trees to text. Unlike cJSON's printer, it writes every digit of an integer and only valid UTF-8. */
#include "base/json.h"

#include "base/text.h"
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

typedef struct Printer {
    Buf *out;
    bool sorted, pretty;
} Printer;

static void print_value(const Printer *printer, const cJSON *value, int depth);

/* The number of bytes at the start of `text` that stand for themselves in a JSON string. */
static size_t plain_size(const char *text) {
    const char *at = text;
    while ((unsigned char)*at >= ' ' && *at != '"' && *at != '\\') {
        size_t length = (unsigned char)*at < 0x80 ? 1 : utf8_length(at);
        if (length == 0)
            break;
        at += length;
    }
    return (size_t)(at - text);
}

/* Returns what follows the character that it escaped. */
static const char *append_escape(Buf *out, const char *text) {
    static const char *const short_forms[256] = {
        ['"'] = "\\\"", ['\\'] = "\\\\", ['\n'] = "\\n", ['\r'] = "\\r", ['\t'] = "\\t"};
    unsigned char byte = (unsigned char)*text;
    const char *after_nul = text_after(text, JSON_NUL);
    if (short_forms[byte])
        buf_puts(out, short_forms[byte]);
    else if (byte < ' ' || after_nul)
        buf_printf(out, "\\u%04x", after_nul ? 0 : byte);
    else
        buf_puts(out, UTF8_REPLACEMENT);
    return after_nul ? after_nul : text + 1;
}

void json_append_string(Buf *out, const char *text) {
    buf_append(out, "\"", 1);
    for (text = text_or(text, ""); *text;) {
        size_t size = plain_size(text);
        buf_append(out, text, size);
        text = text[size] ? append_escape(out, text + size) : text + size;
    }
    buf_append(out, "\"", 1);
}

static void append_number(Buf *out, double number) {
    if (!isfinite(number)) {
        buf_puts(out, "null");
    } else if (number != floor(number)) {
        char text[32];
        int digits = 15;
        do
            snprintf(text, sizeof text, "%.*g", digits++, number);
        while (digits <= 17 && strtod(text, NULL) != number);
        buf_puts(out, text);
    } else if (fabs(number) < 0x1p63) {
        buf_printf(out, "%" PRId64, (int64_t)number);
    } else {
        buf_printf(out, "%.0f", number);
    }
}

static void start_line(const Printer *printer, int depth) {
    if (printer->pretty)
        buf_printf(printer->out, "\n%*s", 2 * depth, "");
}

static void print_child(const Printer *printer, const cJSON *child, bool with_key, bool first, int depth) {
    if (!first)
        buf_append(printer->out, ",", 1);
    start_line(printer, depth);
    if (with_key) {
        json_append_string(printer->out, child->string);
        buf_puts(printer->out, printer->pretty ? ": " : ":");
    }
    print_value(printer, child, depth);
}

static void print_container(const Printer *printer, const cJSON *container, int depth) {
    bool is_object = cJSON_IsObject(container);
    buf_append(printer->out, is_object ? "{" : "[", 1);
    if (is_object && printer->sorted) {
        JsonNodes members = json_sorted_members(container);
        VEC_EACH(member, &members)
            print_child(printer, *member, true, member == members.items, depth + 1);
    } else {
        JSON_EACH(child, container)
            print_child(printer, child, is_object, child == container->child, depth + 1);
    }
    if (container->child)
        start_line(printer, depth);
    buf_append(printer->out, is_object ? "}" : "]", 1);
}

static void print_value(const Printer *printer, const cJSON *value, int depth) {
    switch (value ? value->type & 0xFF : cJSON_NULL) {
    case cJSON_Object:
    case cJSON_Array:
        print_container(printer, value, depth);
        break;
    case cJSON_String:
        json_append_string(printer->out, value->valuestring);
        break;
    case cJSON_Number:
        append_number(printer->out, value->valuedouble);
        break;
    case cJSON_Raw:
        buf_puts(printer->out, text_or(value->valuestring, "null"));
        break;
    default:
        buf_puts(printer->out, cJSON_IsTrue(value) ? "true" : cJSON_IsFalse(value) ? "false" : "null");
    }
}

void json_append(Buf *out, const cJSON *value) {
    print_value(&(Printer){.out = out}, value, 0);
}

static char *print_to_arena(const cJSON *value, bool sorted, bool pretty) {
    AUTO(buf_release) Buf out = {0};
    print_value(&(Printer){&out, sorted, pretty}, value, 0);
    return arena_copy(out.data, out.size);
}

char *json_print(const cJSON *value) {
    return print_to_arena(value, false, false);
}

char *json_print_sorted(const cJSON *value) {
    return print_to_arena(value, true, false);
}

char *json_print_pretty(const cJSON *value) {
    return print_to_arena(value, false, true);
}
