/* JSON survives a print and a parse, a merge patch does what its diff says, and the scanner never leaves its text. */
#include "base/json.h"
#include "fuzz.h"

static void walk(JsonText value, unsigned depth) {
    scan_string(value);
    scan_int(value, 0);
    scan_path(value, "metadata.name");
    if (depth < 8)
        SCAN_EACH(member, value) {
            HOLDS(member.value.start >= value.start &&
                  member.value.start + member.value.size <= value.start + value.size);
            walk(member.value, depth + 1);
        }
}

void fuzz_one(const char *text, size_t size) {
    JsonText whole = {unterminated(text, size), size};
    HOLDS(scan_value_size(whole.start, size) <= size);
    walk(whole, 0);

    cJSON *tree = json_from(whole);
    if (!tree)
        return;
    const char *prints[] = {json_print(tree), json_print_sorted(tree), json_print_pretty(tree)};
    ARRAY_EACH(print, prints) {
        cJSON *again = json_from((JsonText){*print, strlen(*print)});
        HOLDS(again && is_utf8(*print));
        HOLDS(json_equal(tree, again) || !is_utf8(text));
    }

    cJSON *from = json_member(tree, "from"), *to = json_member(tree, "to");
    if (!cJSON_IsObject(from) || !cJSON_IsObject(to) || strstr(prints[0], "null"))
        return; /* A merge patch cannot set a null. */
    cJSON *patch = json_diff(from, to);
    if (patch)
        json_merge(from, patch);
    HOLDS(json_equal(from, to));
}
