#include "base/redact.h"
#include "support/fixture.h"

PLAIN_SUITE(redact);

Test(redact, a_text_ends_where_it_starts_to_quote_a_secret) {
    static const struct {
        const char *why, *text, *secret, *want;
    } rows[] = {
        {"plain", "denied: hunter2 is weak", "hunter2", "denied: [redacted]"},
        {"shortened", "bad: correct-horse-ba...", "correct-horse-battery-staple", "bad: [redacted]"},
        {"escaped", "saw {\\\"auths\\\":{\\\"r.example", "{\"auths\":{\"r.example\":1}}", "saw [redacted]"},
        {"base64", "denied: aHVudGVyMg== is weak", "hunter2", "denied: [redacted]"},
        {"after a user's name", "Basic Ym9iOmh1bnRlcjItaHVudGVyMg==", "hunter2-hunter2", "Basic Ym9iOmh1[redacted]"},
        {"the earlier of two forms", "aHVudGVyMg== or hunter2", "hunter2", "[redacted]"},
        {"no quote", "denied", "hunter2", "denied"},
        {"too short to tell", "user admin is denied", "admin", "user admin is denied"},
        {"no secret", "denied", NULL, "denied"},
    };
    ARRAY_EACH(row, rows)
        cr_expect_str_eq(redact_quote(row->text, row->secret), row->want, "%s", row->why);
}
