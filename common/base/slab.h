/* Memory for many small blocks that live long. Blocks of one size and group lie side by side, in pages apart from the
 * heap, so they pin none of its pages, and theirs come free when they go. Any thread may call these.
 * Under ASan each is a malloc block of its own, so overruns, leaks and uses after release are caught. */
#pragma once

#include "base/arena.h"

enum { SLAB_GROUPS = 64 };

/* Zeroed, and aligned for a pointer or a uint64_t. Any size will do; a large block comes from the heap.
 * Blocks that may all go at once should have a `group` of their own, below SLAB_GROUPS. */
void *slab_alloc_in(unsigned group, size_t size) ALLOCATES;
/* As realloc. The block may move to group 0. */
void *slab_resize(void *block, size_t size) ALLOCATES;
void slab_free(void *block); /* accepts NULL */

static inline ALLOCATES void *slab_alloc(size_t size) {
    return slab_alloc_in(0, size);
}

/* Unmaps the empty slabs that were kept for the next block. */
void slab_trim(void);
/* The bytes of all slabs, touched or not. */
size_t slab_mapped(void);
