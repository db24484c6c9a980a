/* Arenas and the heap. Small requests are cut from blocks that double in size; a large one gets a block of its own.
 * cJSON's hooks are set here, before main, because no program can use a tree without linking this file. */
#include "base/arena.h"

#include <cjson/cJSON.h>
#include <stdalign.h>
#include <stdio.h>

/* Most arenas need little, and malloc keeps blocks of up to 1 KiB at hand. */
enum { FIRST_BLOCK = 992, LARGEST_BLOCK = 64 << 10, ALIGNMENT = alignof(max_align_t) };

typedef struct ArenaBlock {
    struct ArenaBlock *older;
    size_t shared_size; /* of the newest block that small requests share; 0 before the first */
    alignas(ALIGNMENT) char data[];
} ArenaBlock;

static _Thread_local Arena *current;

_Noreturn void out_of_memory(void) {
    fputs("out of memory\n", stderr);
    _exit(1);
}

void *heap_alloc(size_t size) {
    void *block = calloc(1, size ? size : 1);
    if (!block)
        out_of_memory();
    return block;
}

void *heap_resize(void *block, size_t size) {
    void *resized = realloc(block, size ? size : 1);
    if (!resized)
        out_of_memory();
    return resized;
}

char *heap_strdup(const char *text) {
    if (!text)
        return NULL;
    size_t size = strlen(text) + 1;
    return memcpy(heap_resize(NULL, size), text, size);
}

void heap_replace(char **slot, const char *text) {
    char *copy = heap_strdup(text);
    free(*slot);
    *slot = copy;
}

Arena *arena_enter(Arena *arena) {
    Arena *previous = current;
    current = arena;
    return previous;
}

Arena *arena_current(void) {
    return current;
}

void arena_restore(Arena *const *previous) {
    current = *previous;
}

void arena_reset(Arena *arena) {
    ArenaBlock *kept = NULL;
    for (ArenaBlock *block = arena->blocks, *older; block; block = older) {
        older = block->older;
        if (arena->end && (uintptr_t)block->data + block->shared_size == (uintptr_t)arena->end)
            kept = block;
        else
            free(block);
    }
    *arena = (Arena){0};
    if (kept) {
        kept->older = NULL;
        *arena = (Arena){kept, kept->data, kept->data + kept->shared_size};
    }
}

void arena_release(Arena *arena) {
    arena->end = NULL; /* so that no block is kept */
    arena_reset(arena);
}

static char *add_block(Arena *arena, size_t size, size_t shared_size) {
    ArenaBlock *block = heap_resize(NULL, sizeof *block + size);
    block->older = arena->blocks;
    block->shared_size = shared_size;
    arena->blocks = block;
    return block->data;
}

static size_t aligned(size_t size) {
    return (MAX(size, 1) + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
}

static __attribute__((noinline)) void *take_from_new_block(Arena *arena, size_t size) {
    if (!arena) {
        fputs("bug: an allocation with no current arena\n", stderr);
        abort();
    }
    if (size > PTRDIFF_MAX / 2)
        out_of_memory();
    size_t shared_size = arena->blocks ? arena->blocks->shared_size : 0;
    size_t grown = MIN(MAX(2 * shared_size, FIRST_BLOCK), LARGEST_BLOCK);
    if (UNDER_ASAN || size > grown / 4)
        return add_block(arena, size, shared_size);
    char *data = add_block(arena, grown, grown);
    arena->next = data + aligned(size);
    arena->end = data + grown;
    return data;
}

void *arena_take(size_t size) {
    Arena *arena = current;
    if (!arena || size >= (size_t)(arena->end - arena->next))
        return take_from_new_block(arena, size);
    char *data = arena->next;
    arena->next += aligned(size);
    return data;
}

void *arena_alloc(size_t size) {
    return memset(arena_take(size), 0, size);
}

void *arena_array(size_t count, size_t size) {
    size_t total;
    if (__builtin_mul_overflow(count, size, &total))
        out_of_memory();
    return arena_alloc(total);
}

void *arena_copy(const void *bytes, size_t size) {
    if (size == SIZE_MAX)
        out_of_memory();
    char *copy = arena_take(size + 1);
    if (size > 0)
        memcpy(copy, bytes, size);
    copy[size] = '\0';
    return copy;
}

char *arena_strdup(const char *text) {
    return text ? arena_copy(text, strlen(text)) : NULL;
}

char *arena_vprintf(const char *format, va_list arguments) {
    char small[256];
    va_list first_try;
    va_copy(first_try, arguments);
    int length = vsnprintf(small, sizeof small, format, first_try);
    va_end(first_try);
    if (length < (int)sizeof small)
        return arena_copy(small, (size_t)MAX(length, 0));
    char *text = arena_take((size_t)length + 1);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    return text;
}

char *arena_printf(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vprintf(format, arguments);
    va_end(arguments);
    return text;
}

static void leave_to_arena(UNUSED void *block) {
}

static __attribute__((constructor)) void set_cjson_hooks(void) {
    cJSON_InitHooks(&(cJSON_Hooks){.malloc_fn = arena_take, .free_fn = leave_to_arena});
}
