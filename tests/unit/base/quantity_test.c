/* Resource quantities. */
#include "base/quantity.h"
#include "samples.h"

static Quantity parse(const char *text) {
    Quantity quantity = {0};
    cr_assert_eq(quantity_parse(text, &quantity, NULL), 0, "%s", text);
    return quantity;
}

Test(quantity, has_a_canonical_text) {
    ARENA_SCOPE(arena);
    static const char *const rows[][2] = {
        {"0.5", "500m"},
        {"1000m", "1"},
        {"+1000", "1k"},
        {"1500", "1500"},
        {"-.25k", "-250"},
        {"-0Mi", "0"},
        {"1024Mi", "1Gi"},
        {"1.5Gi", "1536Mi"},
        {"0.5Ki", "512"},
        {"1.1Ki", "1126400m"},
        {"1E", "1E"},
        {"12E6", "12e6"},
        {"1e4", "10e3"},
        {"1.5e-3", "1500e-6"},
        {"0.1n", "1n"},
        {"0.9999999999", "1"},
        {"1e-999", "1e-9"},
        {"9223372036854775807", "9223372036854775807"},
        {"100Ei", "9223372036854775807"},
    };
    ARRAY_EACH(row, rows) {
        Quantity quantity = parse((*row)[0]);
        expect_text(quantity_format(&quantity), (*row)[1], (*row)[0]);
    }
}

Test(quantity, is_compared_by_value) {
    static const char *const ascending[] = {
        "-1Gi", "-1500m", "-1.25", "0", "1n", "999m", "1", "1G", "1Gi", "9223372036854775806", "8Ei"};
    ARRAY_EACH(a, ascending) {
        ARRAY_EACH(b, ascending) {
            Quantity first = parse(*a), second = parse(*b);
            cr_expect_eq(quantity_compare(&first, &second), (a > b) - (a < b), "%s, %s", *a, *b);
        }
    }
    cr_expect(quantity_texts_equal("0.5", "500m") && quantity_texts_equal("1Gi", "1073741824"));
    cr_expect_not(quantity_texts_equal("1G", "1Gi") || quantity_texts_equal("0", "none"));
}

Test(quantity, refuses_what_is_malformed_or_too_large) {
    ARENA_SCOPE(arena);
    const char *const malformed[] = {
        NULL, "", "Mi", "1K", "1mi", "1GB", "1 Gi", "1.2.3", "1e", "--1", repeated("1", 101)};
    ARRAY_EACH(text, malformed)
        cr_expect_eq(quantity_parse(*text, &(Quantity){0}, NULL), -EINVAL, "%s", text_or(*text, ""));
    const char *const huge[] = {"9223372036854775808", "9223372036854775807.1", "10E", "1e9223372036854775807",
                                repeated("9", 100)};
    ARRAY_EACH(text, huge)
        cr_expect_eq(quantity_parse(*text, &(Quantity){0}, NULL), -ERANGE, "%s", *text);
}
