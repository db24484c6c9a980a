/* Arenas: temporary memory that is released all at once.
 * Each thread has a current arena. cJSON, and every function that returns memory without saying who frees it, take
 * from that one. Allocating with no current arena is a bug and aborts. No allocation fails: the process exits.
 * Under ASan each allocation is a malloc block of its own, so overruns and uses after release are caught. */
#pragma once

#include "base/macros.h"
#include <stdarg.h>

typedef struct Arena {
    struct ArenaBlock *blocks;
    char *next, *end;
} Arena; /* {0} is an empty arena */

/* Makes `arena` (or none) the thread's current one, and returns the one that was. */
Arena *arena_enter(Arena *arena);
Arena *arena_current(void);
void arena_restore(Arena *const *previous);
/* Ends every allocation. A reset keeps one small block for the next round. */
void arena_reset(Arena *arena);
void arena_release(Arena *arena);

/* Makes an existing arena current until the end of the enclosing scope. */
#define ARENA_USE(arena) AUTO(arena_restore) UNUSED Arena *UNIQUE_NAME(outer_, __COUNTER__) = arena_enter(arena)
/* Declares an arena that is current until the end of the enclosing scope, and is then released. */
#define ARENA_SCOPE(name)                 \
    AUTO(arena_release) Arena name = {0}; \
    ARENA_USE(&(name))

#define ALLOCATES __attribute__((returns_nonnull))

/* From the current arena; zeroed. */
void *arena_alloc(size_t size) ALLOCATES;
void *arena_array(size_t count, size_t size) ALLOCATES;
/* Not zeroed. */
void *arena_take(size_t size) ALLOCATES;
/* A copy, followed by a NUL. */
void *arena_copy(const void *bytes, size_t size) ALLOCATES;
char *arena_strdup(const char *text); /* NULL gives NULL */
char *arena_printf(const char *format, ...) PRINTF(1, 2) ALLOCATES;
char *arena_vprintf(const char *format, va_list arguments) PRINTF(1, 0) ALLOCATES;

/* Says so, and exits. */
_Noreturn void out_of_memory(void);

/* From the heap, for what outlives a scope; released with free(). */
void *heap_alloc(size_t size) ALLOCATES; /* zeroed */
void *heap_resize(void *block, size_t size) ALLOCATES;
char *heap_strdup(const char *text); /* NULL gives NULL */
/* Frees *slot and stores a copy of `text` there. */
void heap_replace(char **slot, const char *text);
