#include "base/intern.h"

#include "base/slab.h"
#include <uthash.h>

typedef struct Copy {
    UT_hash_handle hh;
    size_t references;
    char bytes[];
} Copy;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Copy *copies;

const char *intern(const char *bytes, size_t size) {
    LOCK(&lock);
    Copy *copy;
    HASH_FIND(hh, copies, bytes, size, copy);
    if (!copy) {
        copy = slab_alloc(sizeof *copy + size);
        memcpy(copy->bytes, bytes, size);
        HASH_ADD(hh, copies, bytes, size, copy);
    }
    copy->references++;
    return copy->bytes;
}

void intern_release(const char *bytes) {
    if (!bytes)
        return;
    Copy *copy = (Copy *)(bytes - offsetof(Copy, bytes));
    LOCK(&lock);
    if (--copy->references > 0)
        return;
    HASH_DEL(copies, copy);
    slab_free(copy);
}
