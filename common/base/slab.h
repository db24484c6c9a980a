/* Memory for many small blocks that live long. Blocks of one size lie side by side, apart from the rest of the heap, so
 * whole pages come free when they go. Any thread may call these.
 * Under ASan each is a malloc block of its own, so overruns, leaks and uses after release are caught. */
#pragma once

#include "base/arena.h"

/* Zeroed, and aligned for a pointer or a uint64_t. Any size will do; a large block comes from the heap. */
void *slab_alloc(size_t size) ALLOCATES;
void slab_free(void *block);
