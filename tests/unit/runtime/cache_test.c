#include "runtime/cache.h"

#include "base/text.h"
#include "sample.h"
#include "support/seeded.h"

PLAIN_SUITE(cache);

static const WatchSpec pods = {&kind_pod};

enum { NAMESPACES = 3, NAMES = 8, OWNERS = 3 };

typedef struct Model {
    struct Slot {
        bool present, listed;
        unsigned owner;
    } slots[NAMESPACES][NAMES];
} Model;

static const char *word(const char *stem, unsigned number) {
    return arena_printf("%s%u", stem, number);
}

static void put(Cache *cache, unsigned namespace, unsigned name, unsigned owner) {
    JsonText text = text_of(json_make("{'metadata': {'namespace': %s, 'name': %s, 'ownerReferences':"
                                      " [{'uid': %s, 'controller': true}]}}",
                                      word("n", namespace), word("p", name), word("o", owner)));
    Metadata metadata = metadata_scan(text);
    Stored *stored = stored_new(&pods, text, &metadata, 1);
    stored_release(cache_put(cache, stored));
    stored_release(stored);
}

static size_t count_found(Cache *cache, IndexName index, const char *key) {
    AUTO(stored_release_all) StoredList found = {0};
    cache_find(cache, index, key, &found);
    VEC_EACH(stored, &found)
        if (key && !text_equal(stored_index_key(*stored, index), key))
            return SIZE_MAX;
    return found.count;
}

static bool agrees(Cache *cache, const Model *model) {
    size_t by_namespace[NAMESPACES] = {0}, by_owner[OWNERS] = {0}, total = 0;
    bool same = true;
    for (unsigned namespace = 0; namespace < NAMESPACES; namespace ++)
        for (unsigned name = 0; name < NAMES; name++) {
            const struct Slot *slot = &model->slots[namespace][name];
            Stored *stored = cache_get(cache, word("n", namespace), word("p", name));
            same &= (stored != NULL) == slot->present;
            stored_release(stored);
            by_namespace[namespace] += slot->present;
            by_owner[slot->owner] += slot->present;
            total += slot->present;
        }
    for (unsigned i = 0; i < NAMESPACES; i++)
        same &= count_found(cache, BY_NAMESPACE, word("n", i)) == by_namespace[i];
    for (unsigned i = 0; i < OWNERS; i++)
        same &= count_found(cache, BY_OWNER, word("o", i)) == by_owner[i];
    return same && count_found(cache, BY_NAMESPACE, NULL) == total && cache_count(cache) == total;
}

static void random_step(Cache *cache, Model *model, uint64_t *state) {
    unsigned namespace = seeded_below(state, NAMESPACES), name = seeded_below(state, NAMES);
    unsigned step = seeded_below(state, 40);
    struct Slot *slot = &model->slots[namespace][name];
    if (step < 28) {
        *slot = (struct Slot){true, true, seeded_below(state, OWNERS)};
        put(cache, namespace, name, slot->owner);
    } else if (step < 38) {
        slot->present = false;
        stored_release(cache_remove(cache, word("n", namespace), word("p", name)));
    } else {
        AUTO(stored_release_all) StoredList gone = {0};
        bool begins = step == 38; /* so some lists are abandoned for another */
        begins ? cache_begin_list(cache) : cache_end_list(cache, &gone);
        ARRAY_EACH(row, model->slots)
            ARRAY_EACH(each, *row) {
                each->present &= begins || each->listed;
                each->listed &= !begins;
            }
    }
}

Test(cache, indexes_and_relists_agree_with_a_plain_model_under_random_use) {
    for (uint64_t seed = 1; seed <= 10; seed++) {
        Cache *cache = cache_new();
        Model model = {0};
        uint64_t state = seed;
        bool same = true;
        for (int i = 0; i < 600 && same; i++) {
            ARENA_SCOPE(scratch);
            random_step(cache, &model, &state);
            same = agrees(cache, &model);
        }
        cache_free(cache);
        cr_assert(same, "seed %lu", seed);
    }
}

Test(cache, an_entry_that_is_held_survives_its_replacement) {
    Cache *cache = cache_new();
    put(cache, 0, 0, 1);
    Stored *held = cache_get(cache, "n0", "p0");
    put(cache, 0, 0, 2);
    cache_free(cache);
    cr_assert_str_eq(held->entry.owner.uid, "o1");
    stored_release(held);
}
