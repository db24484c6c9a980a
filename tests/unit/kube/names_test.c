/* The rules for names and labels, and derived names. */
#include "kube/names.h"
#include "samples.h"

PLAIN_SUITE(names);

static const char *letters(size_t count) {
    return memset(arena_alloc(count + 1), 'a', count);
}

Test(names, are_judged_as_the_api_server_does) {
    const struct {
        int (*check)(const char *, Error *);
        const char *text;
        bool valid;
    } rows[] = {
        {name_check_subdomain, "a.b-c.9", true},
        {name_check_subdomain, letters(253), true},
        {name_check_subdomain, letters(254), false},
        {name_check_subdomain, "a..b", false},
        {name_check_subdomain, "a.-b", false},
        {name_check_subdomain, "A", false},
        {name_check_subdomain, NULL, false},
        {name_check_dns_label, "1a", true},
        {name_check_dns_label, "a.b", false},
        {name_check_dns_label, "a-", false},
        {name_check_dns_label, letters(64), false},
        {name_check_service, "a1", true},
        {name_check_service, "1a", false},
        {label_check_value, "", true},
        {label_check_value, "A_b..c", true},
        {label_check_value, "a,b=c", false},
        {label_check_value, "caf\xC3\xA9s", false},
        {label_check_key, "example.com/App_1", true},
        {label_check_key, "Example.com/a", false},
        {label_check_key, "a/b/c", false},
        {label_check_key, "/a", false},
        {label_check_key, "a/", false},
        {annotation_check_key, "Example.com/a", true},
        {annotation_check_key, letters(64), false},
    };
    ARRAY_EACH(row, rows) {
        Error err = {0};
        int r = row->check(row->text, &err);
        if (row->valid)
            cr_expect_eq(r, 0, "%s", err.text);
        else
            expect_refusal(r, &err, ": use ");
    }
}

Test(names, a_text_that_fits_is_kept) {
    EXPECT_TEXT(name_fit_subdomain("a.b", 3), "a.b");
    EXPECT_TEXT(label_fit_value(letters(63)), letters(63));
    EXPECT_TEXT(label_fit_value(""), "");
}

Test(names, a_derived_name_never_changes) {
    EXPECT_TEXT(name_fit_dns_label("Hello World", 63), "hello-world-a591a6d40b"); /* its SHA-256 starts so */
}

Test(names, any_text_gives_a_valid_name_at_any_limit) {
    const char *texts[] = {"", "...", "-a-.-b-", "a.b.c.d.e.f.g.h.i.j.k.l.m", "\xE6\x97\xA5 x_Y", letters(300)};
    ARRAY_EACH(text, texts) {
        cr_expect_eq(label_check_value(label_fit_value(*text), NULL), 0, "%s", *text);
        for (size_t limit = 10; limit < 70; limit++) {
            const char *name = name_fit_subdomain(*text, limit), *label = name_fit_dns_label(*text, limit);
            cr_expect(name_check_subdomain(name, NULL) == 0 && strlen(name) <= limit, "%s", name);
            cr_expect(name_check_dns_label(label, NULL) == 0 && strlen(label) <= limit, "%s", label);
        }
    }
}

Test(names, texts_that_differ_only_past_the_cut_stay_apart) {
    cr_expect(!text_equal(label_fit_value(letters(100)), label_fit_value(letters(101))));
}
