/* glibc keeps a few freed blocks of each small size for the thread that freed them. After a burst they lie all over the
 * heap, and malloc_trim leaves the page of each. Only a thread's end releases them, so they pass to one that ends. */
#include "base/trim.h"

#include "base/slab.h"
#include <malloc.h>

/* glibc's defaults on 64 bits. With another malloc, less is given back and nothing else changes. */
enum { SMALLEST_KEPT = 24, LARGEST_KEPT = 1032, SIZE_STEP = 16, KEPT_OF_EACH = 7 };

typedef struct Block {
    struct Block *next;
} Block;

/* Not with calloc, which passes the kept blocks by. */
static Block *take_kept_blocks(void) {
    Block *taken = NULL;
    for (size_t size = SMALLEST_KEPT; size <= LARGEST_KEPT; size += SIZE_STEP) {
        for (int i = 0; i < KEPT_OF_EACH; i++) {
            Block *block = heap_resize(NULL, size);
            block->next = taken;
            taken = block;
        }
    }
    return taken;
}

static void *free_blocks(void *first) {
    for (Block *block = first, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    return NULL;
}

void heap_trim(void) {
    Block *taken = take_kept_blocks();
    pthread_t thread;
    if (pthread_create(&thread, NULL, free_blocks, taken) == 0)
        pthread_join(thread, NULL);
    else
        free_blocks(taken);
    malloc_trim(0);
    slab_trim();
}
