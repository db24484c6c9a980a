#include "base/trim.h"

#include "base/arena.h"
#include <criterion/criterion.h>
#include <malloc.h>

enum { SIZES = 60, COPIES = 7, STEP = 16 };

static size_t size_of(size_t index) {
    return 32 + index / COPIES * STEP;
}

/* mallinfo2 counts the blocks that malloc keeps for a thread as in use. */
Test(trim, releases_the_freed_blocks_that_malloc_keeps_at_hand) {
    void *blocks[SIZES * COPIES];
    heap_trim();
    size_t before = mallinfo2().uordblks, total = 0;
    for (size_t i = 0; i < COUNT(blocks); i++) {
        blocks[i] = heap_alloc(size_of(i));
        total += size_of(i);
    }
    ARRAY_EACH(block, blocks)
        free(*block);
    malloc_trim(0);
    if (mallinfo2().uordblks < before + total / 2)
        cr_skip_test("this malloc keeps no blocks for a thread");
    heap_trim();
    cr_expect_leq(mallinfo2().uordblks, before + total / 10);
}
