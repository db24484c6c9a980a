/* Times, durations and waiting. */
#include "base/clock.h"
#include "samples.h"

Test(time, reads_rfc_3339_and_nothing_else) {
    static const struct {
        const char *text;
        int64_t want;
    } rows[] = {
        {"2026-01-02T03:04:05Z", 1767323045},
        {"2026-01-02T03:04:05.999999999Z", 1767323045},
        {"2026-01-02T05:34:05+02:30", 1767323045},
        {"2026-01-01T22:04:05.1-05:00", 1767323045},
        {"2024-02-29T00:00:00Z", 1709164800},
        {"2026-02-29T00:00:00Z", 0},
        {"2026-01-02T03:04:61Z", 0},
        {"2026-01-02T03:04:05", 0},
        {"2026-01-02T03:04:05.Z", 0},
        {"2026-01-02T03:04:05Zx", 0},
        {"2026-01-02", 0},
        {NULL, 0},
    };
    ARRAY_EACH(row, rows)
        cr_expect_eq(time_parse(row->text), row->want, "%s", text_or(row->text, "NULL"));
}

Test(time, is_written_in_utc) {
    ARENA_SCOPE(arena);
    expect_text(time_format(1767323045), "2026-01-02T03:04:05Z", "seconds");
    expect_text(time_format_micro(1767323045 * SECOND + 120), "2026-01-02T03:04:05.000120Z", "six digits");
}

Test(duration, is_read_and_written_in_the_syntax_of_go) {
    ARENA_SCOPE(arena);
    static const struct {
        const char *text;
        uint64_t usec;
        const char *written;
    } rows[] = {
        {"0", 0, "0s"},
        {"1m30s", 90 * SECOND, "1m30s"},
        {"1.5h", 90 * MINUTE, "1h30m"},
        {".3s", 300 * MSEC, "300ms"},
        {"1500µs", 1500, "1.5ms"},
        {"7000ns", 7, "7us"},
        {"+2050ms", 2050 * MSEC, "2.05s"},
        {"100h1s", 100 * HOUR + SECOND, "100h1s"},
    };
    ARRAY_EACH(row, rows) {
        uint64_t usec = 1;
        cr_expect(duration_parse(row->text, &usec, NULL) == 0 && usec == row->usec, "%s", row->text);
        expect_text(duration_format(row->usec), row->written, row->text);
    }
}

Test(duration, says_what_is_wrong_with_it) {
    static const char *const rows[][2] = {{"2", "has no unit; write 2s"},
                                          {"-1s", "is negative"},
                                          {"", "not a duration"},
                                          {"1d", "not a duration"},
                                          {"1m30", "not a duration"},
                                          {".s", "not a duration"},
                                          {"99999999999999999999h", "too long"}};
    ARRAY_EACH(row, rows) {
        Error err = {0};
        uint64_t usec;
        cr_expect_eq(duration_parse((*row)[0], &usec, &err), -EINVAL);
        cr_expect(strstr(err.text, (*row)[1]), "%s", err.text);
    }
}

Test(backoff, doubles_up_to_its_cap_without_overflow) {
    cr_expect_eq(backoff_delay(5, 100, 0), 5);
    cr_expect_eq(backoff_delay(5, 100, 4), 80);
    cr_expect_eq(backoff_delay(5, 100, 5), 100);
    cr_expect_eq(backoff_delay(SECOND, NEVER, 1000), NEVER);
}

Test(clock, a_wait_ends_no_earlier_than_its_deadline) {
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    LOCK(&mutex);
    uint64_t deadline = clock_now() + 5 * MSEC;
    while (clock_wait(&condition, &mutex, deadline))
        continue;
    cr_expect_geq(clock_now(), deadline);
}
