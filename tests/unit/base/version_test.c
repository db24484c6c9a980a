/* Semantic versions. */
#include "base/version.h"
#include "samples.h"

static int compare_texts(const char *a, const char *b) {
    Version first, second;
    cr_assert(version_parse(a, &first, NULL) == 0 && version_parse(b, &second, NULL) == 0, "%s, %s", a, b);
    int order = version_compare(&first, &second);
    return (order > 0) - (order < 0);
}

Test(version, is_split_into_its_parts) {
    ARENA_SCOPE(arena);
    Version version;
    cr_assert_eq(version_parse("1.34.2-rc-a.1+k3s.01", &version, NULL), 0);
    cr_expect(version.major == 1 && version.minor == 34 && version.patch == 2);
    cr_expect_str_eq(version.prerelease, "rc-a.1");
    expect_text(version_format(&version), "v1.34.2-rc-a.1+k3s.01", "formatted");
}

Test(version, orders_prereleases_before_releases_and_ignores_builds) {
    static const char *const ascending[] = {"0.9.9",        "1.0.0-9",       "1.0.0-99999999999999999999",
                                            "1.0.0-alpha",  "1.0.0-alpha.1", "1.0.0-alpha.beta",
                                            "1.0.0-alphas", "1.0.0-beta.2",  "1.0.0-beta.11",
                                            "v1.0.0",       "1.0.1",         "1.9.0",
                                            "v1.10.0"};
    ARRAY_EACH(a, ascending)
        ARRAY_EACH(b, ascending)
            cr_expect_eq(compare_texts(*a, *b), (a > b) - (a < b), "%s, %s", *a, *b);
    cr_expect_eq(compare_texts("v1.2.3+a", "1.2.3+b"), 0);
}

Test(version, refuses_what_is_not_semantic) {
    ARENA_SCOPE(arena);
    const char *const rows[] = {NULL,
                                "v",
                                "1.34",
                                "1.2.3.4",
                                "1.02.3",
                                "1.2.-3",
                                " 1.2.3",
                                "1.2.3 ",
                                "1.2.3-",
                                "1.2.3-a..b",
                                "1.2.3-01",
                                "1.2.3+a_b",
                                "1.2.99999999999",
                                arena_printf("1.2.3-%s", repeated("a", VERSION_PART_SIZE))};
    ARRAY_EACH(text, rows)
        cr_expect_eq(version_parse(*text, &(Version){0}, NULL), -EINVAL, "%s", text_or(*text, ""));
}
