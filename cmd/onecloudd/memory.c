/* The table of what is remembered; see memory.h. */
#include "memory.h"

#include "base/text.h"
#include <uthash.h>

typedef struct Slot {
    char *key, *uid;
    Memory memory;
    UT_hash_handle hh;
} Slot;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Slot *slots;

static void clear(Slot *slot) {
    session_clear(&slot->memory.session);
    buf_release(&slot->memory.done);
    slot->memory = (Memory){0};
}

Memory *memory_of(const char *controller, const char *namespace, const char *name, const char *uid) {
    const char *key = arena_printf("%s/%s/%s", controller, namespace, name);
    LOCK(&lock);
    Slot *slot;
    HASH_FIND_STR(slots, key, slot);
    if (!slot) {
        slot = heap_alloc(sizeof *slot);
        slot->key = heap_strdup(key);
        HASH_ADD_KEYPTR(hh, slots, slot->key, strlen(slot->key), slot);
    }
    if (!text_equal(slot->uid, uid)) {
        clear(slot);
        heap_replace(&slot->uid, uid);
    }
    return &slot->memory;
}

void memory_forget(const char *controller, const char *namespace, const char *name) {
    const char *key = arena_printf("%s/%s/%s", controller, namespace, name);
    LOCK(&lock);
    Slot *slot;
    HASH_FIND_STR(slots, key, slot);
    if (!slot)
        return;
    HASH_DEL(slots, slot);
    clear(slot);
    free(slot->key);
    free(slot->uid);
    free(slot);
}

bool memory_has_step(const Memory *memory, const char *step) {
    return strstr(buf_text(&memory->done), arena_printf("\n%s\n", step)) != NULL;
}

void memory_add_step(Memory *memory, const char *step) {
    buf_printf(&memory->done, "\n%s\n", step);
}
