/* A slab is one heap block, cut into cells of one size. It is freed with its last cell. */
#include "base/slab.h"

#include <sys/queue.h>

enum { STEP = sizeof(uint64_t), LARGEST_CELL = 1024, LARGEST_SLAB = 16 << 10 };

typedef struct Cell {
    union {
        struct Slab *slab; /* while in use; NULL for a block from the heap */
        struct Cell *next_spare;
    };
    uint64_t block[];
} Cell;

/* The slabs of one cell size. */
typedef struct Shelf {
    LIST_HEAD(, Slab) with_room;
    size_t used;
} Shelf;

typedef struct Slab {
    LIST_ENTRY(Slab) link; /* in its shelf's list, while it has room */
    Shelf *shelf;
    Cell *spare;
    size_t used;
    uint64_t cells[];
} Slab;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Shelf shelves[LARGEST_CELL / STEP + 1];

static void add_spare(Slab *slab, Cell *cell) {
    if (!slab->spare)
        LIST_INSERT_HEAD(&slab->shelf->with_room, slab, link);
    cell->next_spare = slab->spare;
    slab->spare = cell;
}

/* Slabs grow with the demand, so a rare size wastes little. */
static void add_slab(Shelf *shelf, size_t cell_size) {
    size_t count = MIN(shelf->used / 4 + 1, LARGEST_SLAB / cell_size);
    Slab *slab = heap_alloc(sizeof *slab + count * cell_size);
    slab->shelf = shelf;
    for (size_t i = 0; i < count; i++)
        add_spare(slab, (Cell *)&slab->cells[i * cell_size / STEP]);
}

static Cell *take_cell(size_t cell_size) {
    LOCK(&lock);
    Shelf *shelf = &shelves[cell_size / STEP];
    while (LIST_EMPTY(&shelf->with_room))
        add_slab(shelf, cell_size);
    Slab *slab = LIST_FIRST(&shelf->with_room);
    Cell *cell = slab->spare;
    slab->spare = cell->next_spare;
    if (!slab->spare)
        LIST_REMOVE(slab, link);
    slab->used++;
    shelf->used++;
    cell->slab = slab;
    return cell;
}

void *slab_alloc(size_t size) {
    size_t cell_size = sizeof(Cell) + roundup(size, STEP);
    if (UNDER_ASAN || cell_size > LARGEST_CELL)
        return ((Cell *)heap_alloc(sizeof(Cell) + size))->block;
    return memset(take_cell(cell_size)->block, 0, size);
}

void slab_free(void *block) {
    Cell *cell = (Cell *)((char *)block - offsetof(Cell, block));
    Slab *slab = cell->slab;
    if (!slab) {
        free(cell);
        return;
    }
    LOCK(&lock);
    add_spare(slab, cell);
    slab->shelf->used--;
    if (--slab->used > 0)
        return;
    LIST_REMOVE(slab, link);
    free(slab);
}
