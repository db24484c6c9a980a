/* Growing arrays, and lists of strings. */
#include "base/vec.h"

#include "base/text.h"

void *vec_grow(void *items, size_t count, size_t *capacity, size_t item_size) {
    if (items && count < *capacity)
        return items;
    *capacity = MAX(2 * count, 4);
    void *grown = arena_array(*capacity, item_size);
    return items ? memcpy(grown, items, count * item_size) : grown;
}

bool strings_contain(const Strings *strings, const char *text) {
    VEC_EACH(item, strings)
        if (text_equal(*item, text))
            return true;
    return false;
}

void strings_add_once(Strings *strings, const char *text) {
    if (!strings_contain(strings, text))
        VEC_PUSH(strings, text);
}

static int compare_strings(const void *a, const void *b) {
    return strcmp(text_or(*(const char *const *)a, ""), text_or(*(const char *const *)b, ""));
}

void strings_sort(Strings *strings) {
    VEC_SORT(strings, compare_strings);
}

char *strings_join(const Strings *strings, const char *separator) {
    size_t size = 1;
    VEC_EACH(item, strings)
        size += strlen(text_or(*item, "")) + strlen(separator);
    char *joined = arena_alloc(size), *end = joined;
    VEC_EACH(item, strings)
        end = stpcpy(item == strings->items ? end : stpcpy(end, separator), text_or(*item, ""));
    return joined;
}

Strings strings_split(const char *text, char separator) {
    Strings parts = {0};
    if (text_empty(text))
        return parts;
    for (;;) {
        const char *end = strchrnul(text, separator);
        VEC_PUSH(&parts, arena_copy(text, (size_t)(end - text)));
        if (!*end)
            return parts;
        text = end + 1;
    }
}
