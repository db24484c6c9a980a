/* A slab is one mapping, cut into cells of one size as they are needed. It is unmapped with its last cell, unless
 * the next block of that size would need a new one. */
#include "base/slab.h"

#include <sys/mman.h>
#include <sys/queue.h>

enum { STEP = 16, LARGEST_CELL = 1024, LEAST_SLAB = 32 << 10 };

typedef struct Cell {
    union {
        struct Slab *slab; /* while in use; NULL for a block from the heap */
        struct Cell *next_spare;
    };
    uint64_t block[];
} Cell;

/* The slabs of one group and cell size that have room. */
typedef LIST_HEAD(Shelf, Slab) Shelf;

typedef struct Slab {
    LIST_ENTRY(Slab) link;
    Shelf *shelf;
    Cell *spare;
    size_t cell_size;
    size_t used, cut, capacity; /* in cells */
    uint64_t cells[];
} Slab;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Shelf shelves[SLAB_GROUPS][LARGEST_CELL / STEP + 1];
static size_t slab_count;

/* Some Arm kernels have pages of 64 KiB. */
static size_t slab_size(void) {
    return (size_t)MAX(getpagesize(), LEAST_SLAB);
}

static Slab *add_slab(Shelf *shelf, size_t cell_size) {
    Slab *slab = mmap(NULL, slab_size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (slab == MAP_FAILED)
        out_of_memory();
    /* Neighbours merge into one mapping, and a huge page there would make every uncut cell resident. */
    madvise(slab, slab_size(), MADV_NOHUGEPAGE);
    *slab = (Slab){.shelf = shelf, .cell_size = cell_size, .capacity = (slab_size() - sizeof *slab) / cell_size};
    LIST_INSERT_HEAD(shelf, slab, link);
    slab_count++;
    return slab;
}

static void remove_slab(Slab *slab) {
    LIST_REMOVE(slab, link);
    munmap(slab, slab_size());
    slab_count--;
}

static Cell *cell_of(void *block) {
    return (Cell *)((char *)block - offsetof(Cell, block));
}

static Cell *take_cell(unsigned group, size_t cell_size) {
    LOCK(&lock);
    Shelf *shelf = &shelves[group][cell_size / STEP];
    Slab *slab = LIST_EMPTY(shelf) ? add_slab(shelf, cell_size) : LIST_FIRST(shelf);
    Cell *cell = slab->spare;
    if (cell)
        slab->spare = cell->next_spare;
    else
        cell = (Cell *)&slab->cells[slab->cut++ * cell_size / sizeof *slab->cells];
    if (++slab->used == slab->capacity)
        LIST_REMOVE(slab, link);
    cell->slab = slab;
    return cell;
}

void *slab_alloc_in(unsigned group, size_t size) {
    if (UNDER_ASAN || size > LARGEST_CELL - sizeof(Cell))
        return ((Cell *)heap_alloc(sizeof(Cell) + size))->block;
    return memset(take_cell(group, roundup(sizeof(Cell) + size, STEP))->block, 0, size);
}

void *slab_resize(void *block, size_t size) {
    if (!block)
        return slab_alloc(size);
    const Slab *slab = cell_of(block)->slab;
    if (!slab)
        return ((Cell *)heap_resize(cell_of(block), sizeof(Cell) + size))->block;
    void *resized = memcpy(slab_alloc(size), block, MIN(size, slab->cell_size - sizeof(Cell)));
    slab_free(block);
    return resized;
}

void slab_free(void *block) {
    Cell *cell = block ? cell_of(block) : NULL;
    Slab *slab = cell ? cell->slab : NULL;
    if (!slab) {
        free(cell);
        return;
    }
    LOCK(&lock);
    if (slab->used == slab->capacity)
        LIST_INSERT_HEAD(slab->shelf, slab, link);
    cell->next_spare = slab->spare;
    slab->spare = cell;
    if (--slab->used == 0 && (LIST_FIRST(slab->shelf) != slab || LIST_NEXT(slab, link)))
        remove_slab(slab);
}

void slab_trim(void) {
    LOCK(&lock);
    ARRAY_EACH(group, shelves) {
        ARRAY_EACH(shelf, *group) {
            for (Slab *slab = LIST_FIRST(shelf), *next; slab; slab = next) {
                next = LIST_NEXT(slab, link);
                if (slab->used == 0)
                    remove_slab(slab);
            }
        }
    }
}

size_t slab_mapped(void) {
    LOCK(&lock);
    return slab_count * slab_size();
}
