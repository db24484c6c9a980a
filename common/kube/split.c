#include "kube/split.h"

#include <ctype.h>

static int check_size(const Buf *rest, Error *err) {
    if (rest->size > SPLIT_OBJECT_LIMIT)
        return error_set(err, -EFBIG, "one object exceeds the limit of %d MiB", SPLIT_OBJECT_LIMIT >> 20);
    return 0;
}

int split_lines(Buf *rest, const char *bytes, size_t size, SplitFn *line, void *context, Error *err) {
    const char *end = bytes + size;
    for (const char *newline; (newline = memchr(bytes, '\n', (size_t)(end - bytes))); bytes = newline + 1) {
        JsonText text = {bytes, (size_t)(newline - bytes)};
        if (rest->size > 0) {
            buf_append(rest, text.start, text.size);
            text = (JsonText){rest->data, rest->size};
        }
        int r = text.size > 0 ? line(context, text, err) : 0;
        buf_release(rest);
        if (r < 0)
            return r;
    }
    if (bytes < end)
        buf_append(rest, bytes, (size_t)(end - bytes));
    return check_size(rest, err);
}

static const char *skip_separators(const char *at, const char *end) {
    while (at < end && (isspace((unsigned char)*at) || *at == ',' || *at == ':'))
        at++;
    return at;
}

/* A value counts as whole only once a byte follows it, since a number could go on. */
static JsonText whole_value(const char *at, const char *end) {
    size_t size = at < end ? scan_value_size(at, (size_t)(end - at)) : 0;
    return size > 0 && at + size < end ? (JsonText){at, size} : (JsonText){0};
}

/* Takes one member of the list object, or enters its items. Returns how far it got. */
static const char *take_member(ListSplitter *splitter, const char *at, const char *end) {
    JsonText key = whole_value(at, end);
    if (!key.start)
        return at;
    const char *start = skip_separators(at + key.size, end);
    bool items = scan_is(key, "items");
    splitter->has_items |= items;
    if (items && start < end && *start == '[') {
        splitter->place = LIST_ITEMS;
        return start + 1;
    }
    JsonText value = whole_value(start, end);
    if (!value.start)
        return at;
    if (scan_is(key, "metadata")) {
        buf_release(&splitter->metadata);
        buf_append(&splitter->metadata, value.start, value.size);
    }
    return start + value.size;
}

int split_list(ListSplitter *splitter, const char *bytes, size_t size, SplitFn *item, void *context, Error *err) {
    if (size == 0)
        return 0;
    buf_append(&splitter->rest, bytes, size);
    const char *at = splitter->rest.data, *end = at + splitter->rest.size;
    while ((at = skip_separators(at, end)) < end) {
        const char *next = at + 1;
        if (splitter->place == LIST_START && *at == '{') {
            splitter->place = LIST_MEMBERS;
        } else if (splitter->place == LIST_MEMBERS && *at == '}') {
            splitter->place = LIST_END;
        } else if (splitter->place == LIST_MEMBERS && *at == '"') {
            next = take_member(splitter, at, end);
        } else if (splitter->place == LIST_ITEMS && *at == ']') {
            splitter->place = LIST_MEMBERS;
        } else if (splitter->place == LIST_ITEMS && *at == '{') {
            JsonText value = whole_value(at, end);
            int r = value.start ? item(context, value, err) : 0;
            if (r < 0)
                return r;
            next = at + value.size;
        } else {
            return error_set(err, -EBADMSG, "the reply is not a JSON list");
        }
        if (next == at)
            break;
        at = next;
    }
    buf_consume(&splitter->rest, (size_t)(at - splitter->rest.data));
    return check_size(&splitter->rest, err);
}

int split_list_end(const ListSplitter *splitter, Error *err) {
    if (splitter->place != LIST_END || !splitter->has_items)
        return error_set(err, -EBADMSG, "the reply is not a whole list");
    return 0;
}

void split_list_release(ListSplitter *splitter) {
    buf_release(&splitter->rest);
    buf_release(&splitter->metadata);
    *splitter = (ListSplitter){0};
}
