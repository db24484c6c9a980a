/* Text to trees, for JSON and for json_make's templates, which are JSON with ' and placeholders.
 * cJSON's own parser will not do: it rounds large integers, cuts strings at \u0000, keeps repeated keys and writes a
 * global variable. The recursion here ends at JSON_DEPTH_LIMIT. */
#include "base/json_build.h"

#include "base/text.h"
#include <ctype.h>
#include <math.h>
#include <stdio.h>

typedef struct Parser {
    const char *at, *end;
    va_list *arguments; /* NULL unless the text is a template */
    size_t nodes_left;
    int depth_limit;
    unsigned line; /* 0 unless lines are noted */
    bool too_deep;
} Parser;

static bool parse_value(Parser *parser, int depth, cJSON **out);

/* The next byte that is not white space, or NUL at the end. */
static char peek(Parser *parser) {
    for (; parser->at < parser->end; parser->at++) {
        if (*parser->at != ' ' && *parser->at != '\n' && *parser->at != '\r' && *parser->at != '\t')
            return *parser->at;
        if (parser->line && *parser->at == '\n')
            parser->line++;
    }
    return '\0';
}

static bool take(Parser *parser, const char *word) {
    size_t size = strlen(word);
    bool found = (size_t)(parser->end - parser->at) >= size && memcmp(parser->at, word, size) == 0;
    parser->at += found ? size : 0;
    return found;
}

static bool take_mark(Parser *parser, char mark) {
    bool found = peek(parser) == mark;
    parser->at += found;
    return found;
}

static bool take_digits(Parser *parser) {
    const char *start = parser->at;
    while (parser->at < parser->end && isdigit((unsigned char)*parser->at))
        parser->at++;
    return parser->at > start;
}

static char *parse_single_quoted(Parser *parser) {
    const char *start = parser->at + 1, *close = strchr(start, '\'');
    if (!close)
        return NULL;
    parser->at = close + 1;
    char *content = arena_copy(start, (size_t)(close - start));
    if (!strpbrk(content, "\\%"))
        return content;
    content = text_replace(content, "%%", "%");
    content = text_replace(text_replace(content, "\\\"", "\""), "\"", "\\\"");
    return scan_string((JsonText){arena_printf("\"%s\"", content), strlen(content) + 2});
}

/* `out` is NULL if the template's argument is. */
static bool parse_string(Parser *parser, char **out) {
    char first = peek(parser);
    *out = NULL;
    if (parser->arguments && take(parser, "%s")) {
        *out = arena_strdup(va_arg(*parser->arguments, const char *));
        return true;
    }
    if (parser->arguments && first == '\'') {
        *out = parse_single_quoted(parser);
    } else if (first == '"') {
        size_t size = scan_value_size(parser->at, (size_t)(parser->end - parser->at));
        *out = scan_string((JsonText){parser->at, size});
        parser->at += *out ? size : 0;
    }
    return *out != NULL;
}

static bool parse_number(Parser *parser, cJSON **out) {
    const char *start = parser->at;
    take(parser, "-");
    if (!take(parser, "0") && !take_digits(parser))
        return false;
    const char *integer_end = parser->at;
    if (take(parser, ".") && !take_digits(parser))
        return false;
    if (take(parser, "e") || take(parser, "E")) {
        if (!take(parser, "+"))
            take(parser, "-");
        if (!take_digits(parser))
            return false;
    }
    const char *text = arena_copy(start, (size_t)(parser->at - start));
    int64_t integer;
    if (parser->at == integer_end) {
        *out = text_to_int(text, &integer) ? json_new_int(integer) : cJSON_CreateRaw(text);
        return true;
    }
    double number = strtod(text, NULL);
    *out = isfinite(number) ? cJSON_CreateNumber(number) : cJSON_CreateRaw(text);
    return true;
}

static bool parse_placeholder(Parser *parser, cJSON **out) {
    if (take(parser, "%d"))
        *out = json_new_int(va_arg(*parser->arguments, int));
    else if (take(parser, "%c"))
        *out = cJSON_CreateBool(va_arg(*parser->arguments, int) != 0);
    else if (take(parser, "%p"))
        *out = json_copy(va_arg(*parser->arguments, const cJSON *));
    else if (take(parser, "%lld"))
        *out = json_new_int(va_arg(*parser->arguments, long long));
    else
        return false;
    return true;
}

static bool parse_child(Parser *parser, int depth, cJSON *container) {
    peek(parser);
    unsigned line = parser->line;
    bool is_member = cJSON_IsObject(container);
    char *key = NULL;
    cJSON *value;
    if (is_member && !(parse_string(parser, &key) && take_mark(parser, ':')))
        return false;
    if (parser->nodes_left-- == 0 || !parse_value(parser, depth, &value))
        return false;
    if (value && line)
        json_note_line(value, line);
    if (value && (key || !is_member))
        json_link(container, key, value);
    return true;
}

static bool parse_container(Parser *parser, int depth, cJSON **out) {
    parser->too_deep = depth > parser->depth_limit;
    if (parser->too_deep)
        return false;
    bool is_object = *parser->at++ == '{';
    char closer = is_object ? '}' : ']';
    *out = is_object ? cJSON_CreateObject() : cJSON_CreateArray();
    if (take_mark(parser, closer))
        return true;
    do {
        if (!parse_child(parser, depth, *out))
            return false;
    } while (take_mark(parser, ','));
    if (is_object)
        json_drop_repeated_keys(*out);
    return take_mark(parser, closer);
}

/* `depth` counts the containers around the value. `out` is NULL if the template's argument is. */
static bool parse_value(Parser *parser, int depth, cJSON **out) {
    char first = peek(parser), *text;
    *out = NULL;
    if (first == '{' || first == '[')
        return parse_container(parser, depth + 1, out);
    if (first == '-' || isdigit((unsigned char)first))
        return parse_number(parser, out);
    if (parse_string(parser, &text)) {
        if (text)
            *out = arena_copy(&(cJSON){.type = cJSON_String, .valuestring = text}, sizeof(cJSON));
    } else if (take(parser, "true") || take(parser, "false")) {
        *out = cJSON_CreateBool(first == 't');
    } else if (take(parser, "null")) {
        *out = cJSON_CreateNull();
    } else {
        return parser->arguments && parse_placeholder(parser, out);
    }
    return true;
}

static Parser start_parser(const char *text, size_t size) {
    Parser parser = {.at = text, .end = text + size, .nodes_left = SIZE_MAX, .depth_limit = JSON_DEPTH_LIMIT};
    take(&parser, UTF8_BOM);
    return parser;
}

static bool parse_whole(Parser *parser, cJSON **out) {
    return parse_value(parser, 0, out) && !peek(parser) && parser->at == parser->end;
}

static int describe_failure(const Parser *parser, const char *text, Error *err) {
    size_t line = 1, column = 1;
    for (; text < parser->at; text++) {
        line += *text == '\n';
        column = *text == '\n' ? 1 : column + 1;
    }
    if (parser->too_deep)
        return error_set(err, -EBADMSG, "JSON is nested more than %d deep at line %zu, column %zu", JSON_DEPTH_LIMIT,
                         line, column);
    return error_set(err, -EBADMSG, "%s at line %zu, column %zu",
                     parser->at == parser->end ? "JSON ends too early" : "malformed JSON", line, column);
}

int json_parse(const char *text, size_t size, cJSON **out, Error *err) {
    text = size ? text : "";
    Parser parser = start_parser(text, size);
    if (parse_whole(&parser, out))
        return 0;
    *out = NULL;
    return describe_failure(&parser, text, err);
}

cJSON *json_from(JsonText text) {
    cJSON *value;
    return json_parse(text.start, text.size, &value, NULL) < 0 ? NULL : value;
}

cJSON *json_parse_series(const char *text, size_t size, int depth_limit, size_t node_limit) {
    Parser parser = start_parser(text, size);
    parser.depth_limit = depth_limit;
    parser.nodes_left = node_limit;
    parser.line = 1;
    cJSON *values = cJSON_CreateArray();
    while (peek(&parser) == '{' || peek(&parser) == '[')
        if (!parse_child(&parser, 0, values))
            return NULL;
    return parser.at == parser.end ? values : NULL;
}

cJSON *json_make(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Parser parser = start_parser(format, strlen(format));
    parser.arguments = &arguments;
    cJSON *value;
    bool parsed = parse_whole(&parser, &value);
    va_end(arguments);
    if (!parsed) {
        fprintf(stderr, "bug: malformed JSON template at byte %td: %s\n", parser.at - format, format);
        abort();
    }
    return value ? value : cJSON_CreateNull();
}
