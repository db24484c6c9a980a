/* Strings, encodings and hashes. */
#include "base/hash.h"
#include "samples.h"

Test(text, trims_replaces_and_matches_ends) {
    ARENA_SCOPE(arena);
    expect_text(text_trim(" \t a b\r\n"), "a b", "both ends");
    expect_text(text_trim(NULL), "", "NULL");
    expect_text(text_replace("aXbXX", "X", "XX"), "aXXbXXXX", "a replacement is not searched");
    expect_text(text_replace("ab", "", "X"), "ab", "nothing to find");
    expect_text(text_after("v1", "v"), "1", "a prefix");
    expect_text(text_after(NULL, "v"), NULL, "no prefix");
    cr_expect(text_ends_with("a.yaml", ".yaml") && !text_ends_with("l", ".yaml"));
}

Test(text, cuts_between_characters_and_replaces_bad_utf8) {
    ARENA_SCOPE(arena);
    static const struct {
        const char *why, *text;
        size_t size;
        const char *want;
    } rows[] = {
        {"inside a character", "aé", 2, "a"},
        {"after one", "a😀b", 5, "a😀"},
        {"a stray byte", "a\xFFz", 9, "a\uFFFDz"},
        {"its replacement counts", "a\xFF", 3, "a"},
        {"a surrogate", "\xED\xA0\x80", 9, "\uFFFD\uFFFD\uFFFD"},
        {"an overlong form", "\xE0\x80\xAF", 9, "\uFFFD\uFFFD\uFFFD"},
        {"an unfinished character", "\xE2\x82", 9, "\uFFFD\uFFFD"},
    };
    ARRAY_EACH(row, rows)
        expect_text(text_cut(row->text, row->size), row->want, row->why);
}

Test(text, reads_a_whole_number_and_nothing_else) {
    int64_t value = 0;
    cr_expect(text_to_int("-9223372036854775808", &value) && value == INT64_MIN);
    static const char *const refused[] = {NULL, "", "-", " 1", "1 ", "1.0", "0x1", "9223372036854775808"};
    ARRAY_EACH(text, refused)
        cr_expect_not(text_to_int(*text, &value), "%s", text_or(*text, ""));
}

Test(text, escapes_all_that_means_something_in_a_url) {
    ARENA_SCOPE(arena);
    expect_text(url_escape("a-._~/?&=+% é"), "a-._~%2F%3F%26%3D%2B%25%20%C3%A9", "escaped");
}

Test(base64, round_trips_every_length_and_byte) {
    ARENA_SCOPE(arena);
    expect_text(base64_encode("fooba", 5), "Zm9vYmE=", "padded");
    unsigned char bytes[256];
    for (size_t size = 0; size < sizeof bytes; size++) {
        bytes[size] = (unsigned char)(size * 37);
        size_t decoded_size = 0;
        const char *decoded = base64_decode(base64_encode(bytes, size), &decoded_size);
        cr_assert(decoded && decoded_size == size && memcmp(decoded, bytes, size) == 0, "%zu bytes", size);
    }
}

Test(base64, reads_both_alphabets_and_refuses_malformed_text) {
    ARENA_SCOPE(arena);
    static const char *const rows[][2] = {
        {"Zm9v\r\nYg==\n", "foob"}, {"Zm9vYg", "foob"}, {"Pz8_Pj4-", "??\?>>>"}, {"Z", NULL}, {"Zg=", NULL},
        {"Zg==Zg==", NULL},         {"Zm9v=", NULL},    {"Zm*v", NULL}};
    ARRAY_EACH(row, rows)
        expect_text(base64_decode((*row)[0], NULL), (*row)[1], (*row)[0]);
}

Test(hash, gives_the_published_values) {
    ARENA_SCOPE(arena);
    cr_expect_eq(hash_text(NULL), UINT64_C(0xcbf29ce484222325));
    cr_expect_eq(hash_text("foobar"), UINT64_C(0x85944171f73967e8));
    expect_text(sha256_hex("abc", 3), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad", "abc");
}

Test(random, uses_all_of_its_alphabet_and_nothing_else) {
    ARENA_SCOPE(arena);
    const char *text = random_text(500, "abc");
    cr_expect(strspn(text, "abc") == 500 && !text[500] && strchr(text, 'a') && strchr(text, 'b') && strchr(text, 'c'));
    cr_expect_eq(random_below(0) + random_below(1), 0);
}
