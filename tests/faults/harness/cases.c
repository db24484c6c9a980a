#include "faults/harness/cases.h"

#include "base/hash.h"
#include "faults/harness/state.h"

#define UID_PATTERN "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
enum { LIKE_WRITES = 2 };

const char *fault_name(FaultType fault) {
    static const char *const names[FAULT_TYPES] = {
        [FAULT_NONE] = "none",
        [FAULT_KILL_BEFORE] = "kill-before",
        [FAULT_KILL_AFTER] = "kill-after",
        [FAULT_409] = "409",
        [FAULT_429] = "429",
        [FAULT_500] = "500",
        [FAULT_TIMEOUT] = "timeout",
        [FAULT_LATE] = "late",
        [FAULT_LOST_REPLY] = "lost-reply",
        [FAULT_FREEZE] = "freeze",
        [FAULT_LAG] = "lag",
        [FAULT_SILENCE] = "silence",
        [FAULT_RELIST] = "relist",
    };
    return names[fault];
}

static const char *masked(const char *pattern, const char *text) {
    const char *match = first_match(pattern, text);
    return match ? text_replace(text, match, "RANDOM") : text;
}

const char *write_title(const Subject *subject, const Exchange *request) {
    if (!exchange_matches(request, "WRITE", NULL) || exchange_matches(request, NULL, "*/namespaces/*/events*"))
        return NULL;
    const char *path = request->path + strlen(text_or(first_match("^/(api|apis/[^/]+)/[^/]+/", request->path), ""));
    const char *scoped = text_after(path, "namespaces/");
    path = scoped && strchr(scoped, '/') ? scoped : arena_printf("-/%s", path);
    const char *name = scan_string(scan_path((JsonText){request->body, request->body_size}, "metadata.name"));
    if (name && strings_split(path, '/').count == 2)
        path = arena_printf("%s/%s", path, name);
    return arena_printf("%s %s%s", request->method, masked(subject->random, masked(UID_PATTERN, path)),
                        strstr(request->query, "dryRun") ? " dry-run" : "");
}

void points_add_write(cJSON *points, const char *title, const Strings *watched) {
    const char *resource = strings_split(title, '/').items[1];
    cJSON_AddItemToArray(points, json_make("{'write': %s, 'watches': [%s]}", title,
                                           strings_contain(watched, resource) ? resource : NULL));
}

void points_add_other_write(cJSON *points, const char *title) {
    cJSON_AddItemToArray(points, json_make("{'write': %s, 'other': true}", title));
}

void points_add_step(cJSON *points, const char *step, const Strings *watched) {
    cJSON_AddItemToArray(points, json_make("{'step': %s, 'watches': %p}", step, (void *)json_new_strings(watched)));
}

typedef struct Ranked {
    uint64_t rank;
    Case item;
} Ranked;

typedef VEC(Ranked) Pile;

static int compare_ranks(const void *a, const void *b) {
    const Ranked *first = a, *second = b;
    return (first->rank > second->rank) - (first->rank < second->rank);
}

static void add(Pile *piles, Case item, FaultType fault, const char *seed) {
    item.fault = fault;
    item.name = item.step ? arena_printf("%s %s from step %s", fault_name(fault), item.resource, item.step)
                          : arena_printf("%s %s #%d", fault_name(fault), item.write, item.nth);
    VEC_PUSH(&piles[fault], (Ranked){hash_text(arena_printf("%s %s %s", seed, item.name, seed)), item});
}

static Case case_at(const cJSON *points, const cJSON *point) {
    Case item = {.write = json_string(point, "write"), .step = json_string(point, "step"), .nth = 1};
    item.other = json_bool(point, "other", false);
    for (const cJSON *earlier = json_first(points); earlier != point; earlier = earlier->next)
        item.nth += text_equal(json_string(earlier, "write"), item.write);
    for (const cJSON *later = point->next; later; later = later->next)
        item.writes_left += json_get(later, "write") && !json_get(later, "other");
    return item;
}

/* Other servers get hundreds of like writes, and offer no precondition that could make a late one harmless. */
static bool applies(FaultType fault, const Case *item) {
    return item->write && (!item->other || (item->nth <= LIKE_WRITES && fault != FAULT_LATE && fault != FAULT_FREEZE));
}

Cases cases_list(const cJSON *points, const char *seed) {
    Pile piles[FAULT_TYPES] = {0};
    JSON_EACH(point, points) {
        Case item = case_at(points, point);
        for (FaultType fault = FAULT_KILL_BEFORE; fault < FAULT_LAG; fault++)
            if (applies(fault, &item))
                add(piles, item, fault, seed);
        JSON_EACH(resource, json_get(point, "watches")) {
            item.resource = resource->valuestring;
            for (FaultType fault = FAULT_LAG; fault < FAULT_TYPES; fault++)
                add(piles, item, fault, seed);
        }
    }
    size_t tallest = 0, first = hash_text(seed) % FAULT_TYPES;
    ARRAY_EACH(pile, piles) {
        VEC_SORT(pile, compare_ranks);
        tallest = MAX(tallest, pile->count);
    }
    enum { STRIDE = 5 }; /* has no factor of FAULT_TYPES, and keeps like faults apart */
    Cases cases = {0};
    for (size_t turn = 0; turn < tallest * FAULT_TYPES; turn++) {
        const Pile *pile = &piles[(first + turn * STRIDE) % FAULT_TYPES];
        if (turn / FAULT_TYPES < pile->count)
            VEC_PUSH(&cases, pile->items[turn / FAULT_TYPES].item);
    }
    return cases;
}
