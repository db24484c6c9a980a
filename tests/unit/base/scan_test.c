/* Reading values out of JSON text. */
#include "samples.h"
#include "support/seeded.h"

static const char event[] = " {'decoy': {'name': '}\\'{', 'path': 'c:\\\\', 'list': [[], {}, ']']},\r\n"
                            "  'met\\u0061data' : {'name': 'a\\n\\u00e9\\ud83d\\ude00', 'none': null},"
                            "  'a\\/b': true, 'count': -9223372036854775808, 'ratio': 1.5}\n";

Test(scan, finds_members_past_strings_that_look_like_structure) {
    ARENA_SCOPE(arena);
    JsonText text = sample_text(event);
    expect_text(scan_string(scan_path(text, "metadata.name")), "a\né😀", "under an escaped key");
    expect_text(scan_string(scan_path(text, "decoy.path")), "c:\\", "ends in a backslash");
    cr_expect(scan_true(scan_member(text, "a/b")));
    cr_expect_eq(scan_int(scan_member(text, "count"), 0), INT64_MIN);
    cr_expect_eq(scan_int(scan_member(text, "ratio"), 7), 7);
    static const char *const absent[] = {"name", "Count", "coun", "counts", "metadata.none", "count.x", "decoy.list.0"};
    ARRAY_EACH(path, absent)
        cr_expect_not(scan_present(scan_path(text, *path)), "%s", *path);
}

Test(scan, a_peek_finds_what_a_path_does_without_reading_on) {
    ARENA_SCOPE(arena);
    JsonText text = sample_text(event);
    static const char *const paths[] = {"metadata.name", "decoy.path",  "decoy.list", "count",        "count.x",
                                        "decoy.list.0",  "decoy.count", "name.x",     "metadata.none"};
    ARRAY_EACH(path, paths) {
        JsonText peeked = scan_peek(text, *path), found = scan_path(text, *path);
        cr_expect(peeked.start == found.start && peeked.size == found.size, "%s", *path);
    }
    JsonText unfinished = sample_text("{'a': {'b': {'c': 'd', 'e': [");
    expect_text(scan_string(scan_peek(unfinished, "a.b.c")), "d", "before the break");
    cr_expect_not(scan_present(scan_peek(unfinished, "a.b.e")));
}

Test(scan, walks_the_elements_of_an_array) {
    ARENA_SCOPE(arena);
    Strings seen = {0};
    SCAN_EACH(element, sample_text("[ 1 , [2,3],null,{} ]"))
        VEC_PUSH(&seen, arena_copy(element.value.start, element.value.size));
    SCAN_EACH(element, sample_text("[ ]"))
        VEC_PUSH(&seen, "from an empty array");
    expect_text(strings_join(&seen, "|"), "1|[2,3]|null|{}", "elements");
}

Test(scan, compares_strings_by_their_decoded_text) {
    ARENA_SCOPE(arena);
    static const struct {
        const char *json, *text;
        bool want;
    } rows[] = {
        {" 'a' ", "a", true}, {"''", "", true},       {"'\\u0061\\t'", "a\t", true}, {"'a\\t'", "a\\t", false},
        {"'ab'", "a", false}, {"'a'", "ab", false},   {"'a\\u0000b'", "a", false},   {"1", "1", false},
        {"'", "", false},     {"'\\u00'", "", false},
    };
    ARRAY_EACH(row, rows)
        cr_expect_eq(scan_is(sample_text(row->json), row->text), row->want, "%s", row->json);
}

Test(scan, measures_a_value_only_once_it_has_ended) {
    ARENA_SCOPE(arena);
    static const struct {
        const char *json;
        size_t want;
    } rows[] = {{"{'a':'}'}{", 9}, {" [1] ", 4}, {"'a\\'", 0}, {"12", 0}, {"12,", 2},
                {"true", 4},       {"tru", 0},   {"]", 0},     {"", 0}};
    ARRAY_EACH(row, rows) {
        JsonText text = sample_text(row->json);
        cr_expect_eq(scan_value_size(text.start, text.size), row->want, "%s", row->json);
    }
}

static void add_random_list(Buf *text, uint64_t *state, unsigned depth) {
    static const char *const pieces[] = {"a", "plain text", "{", "}", "[", "]", "\\\"", "\\\\", "\\n", "é"};
    buf_puts(text, "[0");
    for (unsigned items = seeded_below(state, 6); items > 0; items--) {
        buf_puts(text, ", {\"");
        for (unsigned count = seeded_below(state, 30), kinds = 1 + seeded_below(state, COUNT(pieces)); count--;)
            buf_puts(text, pieces[seeded_below(state, kinds)]);
        buf_puts(text, "\":");
        if (depth > 0)
            add_random_list(text, state, depth - 1);
        buf_puts(text, depth > 0 ? "}" : "1}");
    }
    buf_puts(text, "]");
}

Test(scan, a_container_ends_at_its_own_bracket_wherever_strings_and_escapes_fall) {
    for (uint64_t seed = 1; seed <= 3000; seed++) {
        ARENA_SCOPE(arena);
        AUTO(buf_release) Buf text = {0};
        uint64_t state = seed;
        add_random_list(&text, &state, seed % 4);
        size_t size = text.size, cut = seeded_below(&state, (unsigned)size);
        buf_puts(&text, repeated("]}\"", 40));
        cr_assert_eq(scan_value_size(exact_bytes(text.data, size).start, size), size, "%s", text.data);
        cr_assert_eq(scan_value_size(text.data, text.size), size, "%s", text.data);
        cr_assert_eq(scan_value_size(exact_bytes(text.data, cut).start, cut), 0, "%s", text.data);
    }
}

Test(scan, stays_inside_text_that_is_cut_anywhere) {
    ARENA_SCOPE(arena);
    JsonText whole = sample_text(event);
    for (size_t size = 0; size < whole.size - 1; size++) {
        JsonText cut = exact_bytes(whole.start, size);
        cr_assert_eq(scan_value_size(cut.start, cut.size), 0);
        cr_assert_not(scan_present(scan_member(cut, "ratio")));
        cr_assert_null(json_from(cut));
    }
}

Test(scan, crosses_any_depth) {
    ARENA_SCOPE(arena);
    const char *text = arena_printf("{'deep': %s%s, 'after': 1}", repeated("[", 500000), repeated("]", 500000));
    cr_expect_eq(scan_int(scan_member(sample_text(text), "after"), 0), 1);
}
