/* A growing array in the current arena. {0} is an empty one. Growing moves the items. */
#pragma once

#include "base/arena.h"

#define VEC(Type)               \
    struct {                    \
        Type *items;            \
        size_t count, capacity; \
    }

/* Returns `items`, or a larger copy when it is full. */
void *vec_grow(void *items, size_t count, size_t *capacity, size_t item_size) ALLOCATES;

#define VEC_PUSH(vec, ...)                                                                                   \
    do {                                                                                                     \
        __typeof__(vec) vec_ = (vec);                                                                        \
        vec_->items = vec_grow(vec_->items, vec_->count, &vec_->capacity, sizeof(__typeof__(*vec_->items))); \
        vec_->items[vec_->count] = (__VA_ARGS__);                                                            \
        vec_->count++;                                                                                       \
    } while (0)

/* `item` points at each element in turn. */
#define VEC_EACH(item, vec) \
    for (__typeof__(*(vec)->items) *item = (vec)->items; item && item < (vec)->items + (vec)->count; item++)

#define VEC_SORT(vec, compare) \
    ((vec)->count > 1 ? qsort((vec)->items, (vec)->count, sizeof(__typeof__(*(vec)->items)), compare) : (void)0)

typedef VEC(const char *) Strings;

bool strings_contain(const Strings *strings, const char *text);
/* Appends `text` unless it is there already. */
void strings_add_once(Strings *strings, const char *text);
void strings_sort(Strings *strings);
char *strings_join(const Strings *strings, const char *separator) ALLOCATES;
/* Empty parts are kept; an empty or NULL text has no parts. */
Strings strings_split(const char *text, char separator);
