/* Slabs and shared copies: the memory of cache entries. */
#include "base/intern.h"
#include "base/slab.h"
#include "support/seeded.h"
#include <criterion/criterion.h>

enum { BLOCKS = 2000 };

typedef struct Held {
    unsigned char *bytes;
    size_t size;
} Held;

static bool is_filled_with(Held held, unsigned char mark) {
    for (size_t i = 0; i < held.size; i++)
        if (held.bytes[i] != mark)
            return false;
    return true;
}

/* Takes and frees marked blocks in a seeded order. Returns NULL, or what was wrong. */
static void *churn(void *seed) {
    static const size_t sizes[] = {0, 1, 8, 9, 455, 456, 457, 1015, 1016, 1017, 5000};
    Held held[BLOCKS] = {0};
    const char *fault = NULL;
    for (size_t step = 0; step < (size_t)20 * BLOCKS; step++) {
        size_t slot = seeded_below(seed, BLOCKS);
        unsigned char mark = (unsigned char)(slot % 255 + 1);
        if (held[slot].bytes) {
            fault = is_filled_with(held[slot], mark) ? fault : "a block was overwritten";
            slab_free(held[slot].bytes);
            held[slot].bytes = NULL;
            continue;
        }
        size_t size = sizes[seeded_below(seed, COUNT(sizes))];
        held[slot] = (Held){slab_alloc(size), size};
        if ((uintptr_t)held[slot].bytes % sizeof(uint64_t) != 0 || !is_filled_with(held[slot], 0))
            fault = "a new block is not aligned and zeroed";
        memset(held[slot].bytes, mark, size);
    }
    ARRAY_EACH(each, held)
        if (each->bytes)
            slab_free(each->bytes);
    return (void *)fault;
}

Test(slab, threads_get_aligned_zeroed_blocks_that_do_not_overlap) {
    uint64_t seeds[] = {1, 2, 3};
    pthread_t threads[COUNT(seeds)];
    for (size_t i = 0; i < COUNT(seeds); i++)
        cr_assert_eq(pthread_create(&threads[i], NULL, churn, &seeds[i]), 0);
    ARRAY_EACH(thread, threads) {
        void *fault;
        cr_assert_eq(pthread_join(*thread, &fault), 0);
        cr_expect_null(fault, "%s", (char *)fault);
    }
}

enum { SIZE = 456, ALL = BLOCKS * SIZE };

static void need_slabs(void) {
    if (UNDER_ASAN)
        cr_skip_test("under ASan there are no slabs");
}

Test(slab, reuses_cells_and_gives_empty_slabs_back, .init = need_slabs) {
    void *blocks[BLOCKS];
    ARRAY_EACH(block, blocks)
        *block = slab_alloc(SIZE);
    size_t full = slab_mapped();
    cr_expect_geq(full, ALL);
    cr_expect_leq(full, ALL + ALL / 10);
    for (size_t i = 0; i < BLOCKS; i += 2)
        slab_free(blocks[i]);
    for (size_t i = 0; i < BLOCKS; i += 2)
        blocks[i] = slab_alloc(SIZE);
    cr_expect_eq(slab_mapped(), full);
    ARRAY_EACH(block, blocks)
        slab_free(*block);
    cr_expect_gt(slab_mapped(), 0, "one slab stays for the next block");
    cr_expect_leq(slab_mapped(), (size_t)MAX(ALL / 20, getpagesize()));
    slab_trim();
    cr_expect_eq(slab_mapped(), 0);
}

Test(slab, a_group_takes_its_slabs_with_it_however_the_groups_were_mixed, .init = need_slabs) {
    Held held[BLOCKS];
    for (unsigned i = 0; i < BLOCKS; i++)
        held[i] = (Held){memset(slab_alloc_in(i % 2 ? SLAB_GROUPS - 1 : 0, SIZE), 'x', SIZE), SIZE};
    size_t full = slab_mapped();
    for (size_t i = 0; i < BLOCKS; i += 2)
        slab_free(held[i].bytes);
    slab_trim();
    cr_expect_eq(slab_mapped(), full / 2);
    for (size_t i = 1; i < BLOCKS; i += 2) {
        cr_expect(is_filled_with(held[i], 'x'));
        slab_free(held[i].bytes);
    }
}

Test(slab, a_resized_block_keeps_its_bytes) {
    static const size_t sizes[] = {1, 8, 9, 500, 24, 1016, 1017, 70000, 3};
    Held held = {0};
    ARRAY_EACH(size, sizes) {
        held = (Held){slab_resize(held.bytes, *size), MIN(held.size, *size)};
        cr_expect(is_filled_with(held, 'x'), "at %zu bytes", *size);
        held.size = *size;
        memset(held.bytes, 'x', held.size);
    }
    slab_free(held.bytes);
    slab_free(NULL);
}

Test(intern, equal_bytes_share_a_copy_until_its_last_release) {
    const char *first = intern("a\0b", 4), *second = intern("a\0b", 4), *other = intern("a\0c", 4);
    cr_expect_eq(first, second);
    cr_expect_neq(first, other);
    intern_release(first);
    cr_expect_arr_eq(second, "a\0b", 4);
    intern_release(second);
    intern_release(other);
    intern_release(NULL);
}
