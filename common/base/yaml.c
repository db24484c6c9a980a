/* Reads YAML from libyaml's events, because only they tell a plain scalar from a quoted or tagged one, and because
 * reading can then stop at the first limit that is passed. An alias is a copy of its anchor, and is charged against
 * the limits before it is made. The recursion ends at YAML_DEPTH_LIMIT. */
#include "base/yaml.h"

#include "base/file.h"
#include "base/json_build.h"
#include "base/text.h"
#include "base/yaml_scalar.h"
#include <yaml.h>

#define uthash_malloc(size) arena_take(size)
#define uthash_free(block, size)
#include <uthash.h>

typedef struct Anchor {
    const cJSON *value; /* NULL until its end is read */
    UT_hash_handle hh;
} Anchor;

typedef struct Reader {
    const char *source, *text;
    yaml_parser_t parser;
    yaml_event_t event; /* the current one */
    Anchor *anchors;    /* of the current document */
    size_t nodes, copied_bytes;
    Error *err;
} Reader;

static int read_value(Reader *reader, int depth, cJSON **out);

static void reader_release(Reader *reader) {
    yaml_event_delete(&reader->event);
    yaml_parser_delete(&reader->parser);
}

static unsigned current_line(const Reader *reader) {
    return (unsigned)reader->event.start_mark.line + 1;
}

static int refuse_at(const Reader *reader, size_t line, const char *cause) {
    return error_set(reader->err, -EBADMSG, "%s:%zu: %s", reader->source, line, cause);
}

static int refuse(const Reader *reader, const char *cause) {
    return refuse_at(reader, current_line(reader), cause);
}

static int refuse_syntax(const Reader *reader) {
    const yaml_parser_t *parser = &reader->parser;
    const char *problem = text_or(parser->problem, "out of memory");
    if (parser->error == YAML_READER_ERROR) {
        size_t line = 1;
        for (size_t i = 0; i < parser->problem_offset; i++)
            line += reader->text[i] == '\n';
        return refuse_at(reader, line, arena_printf("%s; save the file as UTF-8 text", problem));
    }
    if (parser->context && parser->context_mark.line != parser->problem_mark.line)
        problem = arena_printf("%s (%s from line %zu)", problem, parser->context, parser->context_mark.line + 1);
    else if (parser->error == YAML_SCANNER_ERROR && text_after(problem, "found character that cannot start"))
        problem = arena_printf("%s; indent with spaces, and quote a value that starts with @, %% or `", problem);
    return refuse_at(reader, parser->problem_mark.line + 1, problem);
}

static int advance(Reader *reader) {
    yaml_event_delete(&reader->event);
    return yaml_parser_parse(&reader->parser, &reader->event) ? 0 : refuse_syntax(reader);
}

/* Counts one node, which has `depth` containers around it, itself included. */
static int charge_node(Reader *reader, int depth) {
    if (depth > YAML_DEPTH_LIMIT)
        return refuse(reader, arena_printf("nested more than %d deep", YAML_DEPTH_LIMIT));
    if (++reader->nodes > YAML_NODE_LIMIT)
        return refuse(reader, arena_printf("more than %d values, with aliases expanded", YAML_NODE_LIMIT));
    return 0;
}

static int charge_copy(Reader *reader, const cJSON *value, int depth) {
    depth += cJSON_IsObject(value) || cJSON_IsArray(value);
    reader->copied_bytes += strlen(text_or(value->string, "")) + strlen(text_or(value->valuestring, ""));
    if (reader->copied_bytes > YAML_SIZE_LIMIT)
        return refuse(reader, arena_printf("aliases expand to more than %d MiB", YAML_SIZE_LIMIT >> 20));
    int r = charge_node(reader, depth);
    for (const cJSON *child = value->child; child && r == 0; child = child->next)
        r = charge_copy(reader, child, depth);
    return r;
}

static Anchor *find_anchor(const Reader *reader, const yaml_char_t *name) {
    Anchor *anchor;
    HASH_FIND_STR(reader->anchors, (const char *)name, anchor);
    return anchor;
}

/* From here on, `name` means the new anchor, also if it was used before. */
static Anchor *open_anchor(Reader *reader, const yaml_char_t *name) {
    if (!name)
        return NULL;
    Anchor *earlier = find_anchor(reader, name), *anchor = arena_alloc(sizeof *anchor);
    if (earlier)
        HASH_DEL(reader->anchors, earlier);
    const char *key = arena_strdup((const char *)name);
    HASH_ADD_KEYPTR(hh, reader->anchors, key, strlen(key), anchor);
    return anchor;
}

static int read_alias(Reader *reader, int depth, cJSON **out) {
    const Anchor *anchor = find_anchor(reader, reader->event.data.alias.anchor);
    if (!anchor)
        return refuse(reader, "an alias names no earlier anchor; quote a value that starts with *");
    if (!anchor->value)
        return refuse(reader, "an alias is inside its own anchor");
    int r = charge_copy(reader, anchor->value, depth);
    if (r == 0)
        *out = json_copy(anchor->value);
    return r;
}

/* Bytes as a string, with JSON_NUL for each NUL. */
static const char *string_from(const char *bytes, size_t size) {
    AUTO(buf_release) Buf text = {0};
    for (const char *nul; (nul = memchr(bytes, '\0', size)); size -= (size_t)(nul + 1 - bytes), bytes = nul + 1)
        buf_printf(&text, "%s" JSON_NUL, bytes);
    buf_append(&text, bytes, size);
    return arena_copy(text.data, text.size);
}

static bool fits_tag(const cJSON *value, const char *type) {
    if (text_equal(type, "null"))
        return cJSON_IsNull(value);
    if (text_equal(type, "bool"))
        return cJSON_IsBool(value);
    if (!cJSON_IsNumber(value) && !cJSON_IsRaw(value))
        return false;
    return text_equal(type, "float") || !strpbrk(json_print(value), ".e");
}

static bool is_plain(const yaml_event_t *event) {
    return event->type == YAML_SCALAR_EVENT && !event->data.scalar.tag &&
           event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
}

static int read_scalar(const Reader *reader, cJSON **out) {
    const yaml_event_t *event = &reader->event;
    const char *text = (const char *)event->data.scalar.value;
    const char *type = text_after((const char *)event->data.scalar.tag, "tag:yaml.org,2002:");
    size_t size = event->data.scalar.length;
    if (is_plain(event)) {
        *out = yaml_plain_value(text);
        if (cJSON_IsNumber(*out) || cJSON_IsBool(*out)) /* after the space that json_note_line looks for */
            (*out)->valuestring = arena_printf(" %s", text);
        return *out ? 0 : refuse(reader, "JSON has no infinity and no NaN; quote the value if it is text");
    }
    if (text_equal(type, "null") || text_equal(type, "bool") || text_equal(type, "int") || text_equal(type, "float")) {
        *out = yaml_plain_value(text);
        return fits_tag(*out, type) ? 0 : refuse(reader, arena_printf("the value does not fit its tag !!%s", type));
    }
    if (text_equal(type, "binary"))
        text = base64_decode(text, &size);
    if (!text)
        return refuse(reader, "a !!binary value is not base64");
    *out = cJSON_CreateString(strlen(text) == size ? text : string_from(text, size));
    return 0;
}

static int read_key(Reader *reader, int depth, char **out) {
    const yaml_event_t *event = &reader->event;
    const char *key = NULL;
    cJSON *value = NULL;
    if (is_plain(event) && !event->data.scalar.anchor) {
        key = yaml_plain_key((const char *)event->data.scalar.value);
    } else if (event->type == YAML_SCALAR_EVENT || event->type == YAML_ALIAS_EVENT) {
        int r = read_value(reader, depth, &value);
        if (r < 0)
            return r;
        bool printable = cJSON_IsNumber(value) || cJSON_IsRaw(value) || cJSON_IsBool(value);
        key = printable ? json_print(value) : cJSON_GetStringValue(value);
    }
    *out = arena_strdup(key);
    return key ? 0
               : refuse(reader, "a key must be text, a number or a boolean; quote it, or a value that starts with {{");
}

/* The members are appended, so they override earlier ones. `source` is in no tree, so its children can be shared. */
static int merge_map(Reader *reader, cJSON *object, const cJSON *source) {
    if (!cJSON_IsObject(source))
        return refuse(reader, "the value of << must be a map or a list of maps");
    JSON_EACH(member, source) {
        int r = charge_node(reader, 0);
        if (r < 0)
            return r;
        json_link(object, member->string, arena_copy(member, sizeof *member));
    }
    return 0;
}

static int merge(Reader *reader, cJSON *object, const cJSON *value) {
    if (!cJSON_IsArray(value))
        return merge_map(reader, object, value);
    JsonNodes maps = {0};
    JSON_EACH(map, value)
        VEC_PUSH(&maps, map);
    int r = 0;
    for (size_t i = maps.count; r == 0 && i-- > 0;) /* the first map wins */
        r = merge_map(reader, object, maps.items[i]);
    return r;
}

static bool is_merge_key(const yaml_event_t *event) {
    return event->type == YAML_SCALAR_EVENT && text_equal((const char *)event->data.scalar.value, "<<") &&
           (is_plain(event) || text_equal((const char *)event->data.scalar.tag, "tag:yaml.org,2002:merge"));
}

/* Reads the member or element that starts with the current event. */
static int read_child(Reader *reader, int depth, cJSON *container) {
    unsigned line = current_line(reader);
    bool is_member = cJSON_IsObject(container), merges = is_member && is_merge_key(&reader->event);
    char *key = NULL;
    cJSON *value = NULL;
    int r = is_member ? read_key(reader, depth, &key) : 0;
    if (r == 0 && is_member)
        r = advance(reader);
    if (r == 0)
        r = read_value(reader, depth, &value);
    if (r < 0)
        return r;
    if (merges)
        return merge(reader, container, value);
    json_note_line(value, line);
    json_link(container, key, value);
    return 0;
}

static int read_children(Reader *reader, int depth, cJSON *container) {
    int r;
    while ((r = advance(reader)) == 0) {
        if (reader->event.type == YAML_SEQUENCE_END_EVENT)
            return 0;
        if (reader->event.type == YAML_MAPPING_END_EVENT) {
            json_drop_repeated_keys(container);
            return 0;
        }
        r = read_child(reader, depth, container);
        if (r < 0)
            break;
    }
    return r;
}

/* Reads the value that starts with the current event, up to its last one. `depth` counts the containers around it. */
static int read_value(Reader *reader, int depth, cJSON **out) {
    const yaml_event_t *event = &reader->event;
    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(reader, depth, out);
    bool is_scalar = event->type == YAML_SCALAR_EVENT, is_map = event->type == YAML_MAPPING_START_EVENT;
    int r = charge_node(reader, depth + !is_scalar);
    if (r < 0)
        return r;
    Anchor *anchor;
    if (is_scalar) {
        anchor = open_anchor(reader, event->data.scalar.anchor);
        r = read_scalar(reader, out);
    } else {
        anchor = open_anchor(reader, is_map ? event->data.mapping_start.anchor : event->data.sequence_start.anchor);
        *out = is_map ? cJSON_CreateObject() : cJSON_CreateArray();
        r = read_children(reader, depth + 1, *out);
    }
    if (anchor)
        anchor->value = *out;
    return r;
}

static int read_documents(Reader *reader, cJSON *documents) {
    int r;
    while ((r = advance(reader)) == 0 && reader->event.type != YAML_STREAM_END_EVENT) {
        yaml_event_type_t type = reader->event.type;
        if (type == YAML_STREAM_START_EVENT || type == YAML_DOCUMENT_START_EVENT || type == YAML_DOCUMENT_END_EVENT)
            continue;
        reader->anchors = NULL;
        r = read_child(reader, 0, documents);
        if (r < 0)
            break;
        cJSON *newest = documents->child->prev;
        if (cJSON_IsNull(newest))
            cJSON_DetachItemViaPointer(documents, newest);
    }
    return r;
}

/* Files that were joined with `cat` have a byte order mark in each document, and libyaml skips only the first. */
static const char *drop_inner_marks(const char *text, size_t *size) {
    static const char inner_mark[] = "\n" UTF8_BOM;
    if (!memmem(text, *size, inner_mark, strlen(inner_mark)) || memchr(text, '\0', *size)) /* UTF-16 has NULs */
        return text;
    text = text_replace(arena_copy(text, *size), inner_mark, "\n");
    *size = strlen(text);
    return text;
}

/* A large text is first tried apart, so that a failure does not leave its tree beside the one that libyaml then fills.
 */
static cJSON *read_as_json(const char *text, size_t size) {
    enum { LARGE = 256 << 10 };
    if (size > LARGE) {
        ARENA_SCOPE(trial);
        if (!json_parse_series(text, size, YAML_DEPTH_LIMIT, YAML_NODE_LIMIT))
            return NULL;
    }
    return json_parse_series(text, size, YAML_DEPTH_LIMIT, YAML_NODE_LIMIT);
}

int yaml_parse_all(const char *source, const char *text, size_t size, cJSON **documents, Error *err) {
    *documents = NULL;
    if (size > YAML_SIZE_LIMIT)
        return error_set(err, -EFBIG, "%s is larger than the limit of %d MiB", source, YAML_SIZE_LIMIT >> 20);
    text = drop_inner_marks(size ? text : "", &size);
    /* JSON comes first, because libyaml refuses some of it: surrogate pairs, and several values in a row. */
    *documents = read_as_json(text, size);
    if (*documents)
        return 0;
    AUTO(reader_release) Reader reader = {.source = source, .text = text, .err = err};
    if (!yaml_parser_initialize(&reader.parser))
        return error_set(err, -ENOMEM, "%s: %m", source);
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text, size);
    cJSON *found = cJSON_CreateArray();
    int r = read_documents(&reader, found);
    *documents = r < 0 ? NULL : found;
    return r;
}

int yaml_parse(const char *source, const char *text, size_t size, cJSON **out, Error *err) {
    *out = NULL;
    cJSON *documents;
    int r = yaml_parse_all(source, text, size, &documents, err);
    cJSON *first = json_first(documents);
    if (r < 0 || !first)
        return r;
    if (first->next)
        return error_set(err, -EBADMSG, "%s:%u: a second document starts here; only one is allowed", source,
                         yaml_line(first->next));
    *out = cJSON_DetachItemViaPointer(documents, first);
    return 0;
}

int yaml_read_file(const char *path, cJSON **documents, Error *err) {
    *documents = NULL;
    char *text;
    size_t size;
    int r = file_read(path, YAML_SIZE_LIMIT, &text, &size, err);
    return r < 0 ? r : yaml_parse_all(path, text, size, documents, err);
}

unsigned yaml_line(const cJSON *node) {
    return node ? json_noted_line(node) : 0;
}

const char *yaml_spelling(const cJSON *node) {
    const char *space = cJSON_IsNumber(node) || cJSON_IsBool(node) ? strchr(text_or(node->valuestring, ""), ' ') : NULL;
    return space ? space + 1 : NULL;
}
