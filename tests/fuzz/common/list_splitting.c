/* A list gives the same items however its bytes are cut into pieces, and they are those of its JSON tree. */
#include "base/json.h"
#include "fuzz.h"
#include "kube/split.h"

static int take_item(void *context, JsonText item, UNUSED Error *err) {
    VEC_PUSH((Strings *)context, arena_copy(item.start, item.size));
    return 0;
}

static bool split(const char *text, size_t size, size_t step, Strings *items) {
    AUTO(split_list_release) ListSplitter splitter = {0};
    for (size_t at = 0; at < size; at += step) {
        size_t piece = MIN(step, size - at);
        if (split_list(&splitter, unterminated(text + at, piece), piece, take_item, items, NULL) < 0)
            return false;
    }
    return split_list_end(&splitter, NULL) >= 0;
}

void fuzz_one(const char *text, size_t size) {
    Strings whole = {0}, cut = {0};
    bool accepted = split(text, size, size, &whole);
    HOLDS(split(text, size, 1 + size % 13, &cut) == accepted);
    if (!accepted)
        return;
    HOLDS(text_equal(strings_join(&whole, "\n"), strings_join(&cut, "\n")));

    cJSON *tree = json_from((JsonText){text, size});
    size_t item_members = 0, index = 0;
    SCAN_EACH(member, ((JsonText){text, size}))
        item_members += scan_is(member.key, "items");
    if (!tree || item_members != 1)
        return;
    HOLDS(whole.count == (size_t)cJSON_GetArraySize(json_member(tree, "items")));
    JSON_EACH(item, json_member(tree, "items")) {
        const char *piece = whole.items[index++];
        HOLDS(json_equal(item, json_from((JsonText){piece, strlen(piece)})));
    }
}
