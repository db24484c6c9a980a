/* Keys that are not running lie in a binary heap, by the time at which each needs attention. */
#include "runtime/queue.h"

#include "base/arena.h"
#include "base/clock.h"
#include "base/slab.h"
#include <uthash.h>

typedef struct Item {
    Job job;
    uint64_t due, not_before;
    uint64_t order;   /* keeps keys with equal times in the order of their adding */
    uint64_t started; /* of the running pass */
    bool running, dropped;
    size_t place; /* in the heap */
    UT_hash_handle hh;
    char key[];
} Item;

struct Queue {
    Item *items;
    Item **heap;
    size_t count, capacity;
    uint64_t adds;
};

/* An item that is not due stays only to remember its `not_before`. */
static uint64_t time_of(const Item *item) {
    return item->due == NEVER ? item->not_before : MAX(item->due, item->not_before);
}

static bool earlier(const Item *a, const Item *b) {
    return time_of(a) != time_of(b) ? time_of(a) < time_of(b) : a->order < b->order;
}

static void put_at(Queue *queue, size_t place, Item *item) {
    queue->heap[place] = item;
    item->place = place;
}

static void settle(Queue *queue, Item *item) {
    size_t place = item->place;
    for (; place > 0 && earlier(item, queue->heap[(place - 1) / 2]); place = (place - 1) / 2)
        put_at(queue, place, queue->heap[(place - 1) / 2]);
    for (size_t child; (child = 2 * place + 1) < queue->count; place = child) {
        child += child + 1 < queue->count && earlier(queue->heap[child + 1], queue->heap[child]);
        if (!earlier(queue->heap[child], item))
            break;
        put_at(queue, place, queue->heap[child]);
    }
    put_at(queue, place, item);
}

static void heap_push(Queue *queue, Item *item) {
    if (queue->count == queue->capacity) {
        queue->capacity = MAX(16, 2 * queue->capacity);
        queue->heap = heap_resize(queue->heap, queue->capacity * sizeof(Item *));
    }
    item->place = queue->count++;
    settle(queue, item);
}

static void heap_remove(Queue *queue, const Item *item) {
    Item *last = queue->heap[--queue->count];
    if (last != item) {
        last->place = item->place;
        settle(queue, last);
    }
}

static void forget(Queue *queue, Item *item) {
    HASH_DEL(queue->items, item); // NOLINT(clang-analyzer-core.NullDereference): an item of the heap is in the table
    slab_free(item);
}

Queue *queue_new(void) {
    return heap_alloc(sizeof(Queue));
}

void queue_free(Queue *queue) {
    Item *item = queue->items;
    HASH_CLEAR(hh, queue->items);
    for (Item *next; item; item = next) {
        next = item->hh.next;
        slab_free(item);
    }
    free(queue->heap);
    free(queue);
}

bool queue_add(Queue *queue, const char *key, unsigned shard, uint64_t due) {
    Item *item;
    size_t size = strlen(key);
    HASH_FIND(hh, queue->items, key, size, item);
    if (due >= (item ? item->due : NEVER))
        return false;
    bool fresh = !item;
    if (fresh) {
        item = slab_alloc(sizeof *item + size + 1);
        item->job = (Job){.key = memcpy(item->key, key, size + 1), .shard = shard};
        HASH_ADD(hh, queue->items, key, size, item);
    }
    item->due = due;
    item->order = queue->adds++;
    if (fresh)
        heap_push(queue, item);
    else if (!item->running)
        settle(queue, item);
    return true;
}

const Job *queue_take(Queue *queue, uint64_t now) {
    while (queue->count > 0 && time_of(queue->heap[0]) <= now) {
        Item *item = queue->heap[0];
        heap_remove(queue, item);
        if (item->due == NEVER) {
            forget(queue, item);
            continue;
        }
        item->job.due = time_of(item);
        item->due = NEVER;
        item->running = true;
        item->started = now;
        return &item->job;
    }
    return NULL;
}

uint64_t queue_next(const Queue *queue) {
    return queue->count > 0 ? time_of(queue->heap[0]) : NEVER;
}

void queue_done(Queue *queue, const Job *job, JobResult result) {
    Item *item = (Item *)job;
    if (item->dropped)
        result = (JobResult){.again = NEVER};
    item->running = item->dropped = false;
    item->job.failures = result.failures;
    item->not_before = result.not_before;
    item->due = MIN(item->due, result.again);
    item->order = queue->adds++;
    if (item->due == NEVER && item->not_before == 0)
        forget(queue, item);
    else
        heap_push(queue, item);
}

void queue_drop(Queue *queue, ShardSet shards) {
    for (Item *item = queue->items, *next; item; item = next) {
        next = item->hh.next;
        if (!(shards & shard_bit(item->job.shard)))
            continue;
        if (item->running) {
            item->dropped = true;
            item->due = NEVER;
        } else {
            heap_remove(queue, item);
            forget(queue, item);
        }
    }
}

QueueStats queue_stats(const Queue *queue, uint64_t now) {
    QueueStats stats = {0};
    for (const Item *item = queue->items; item; item = item->hh.next) {
        stats.ready += !item->running && item->due <= now;
        stats.pending += item->running || item->due <= now + SECOND;
        if (item->running) {
            uint64_t age = now - MIN(item->started, now);
            stats.running++;
            stats.total += age;
            stats.longest = MAX(stats.longest, age);
        }
    }
    return stats;
}
