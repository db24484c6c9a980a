/* Clocks, and the texts of times and durations. */
#include "base/clock.h"

#include "base/arena.h"
#include "base/text.h"
#include <ctype.h>
#include <inttypes.h>
#include <time.h>

#define DIGITS "0123456789"

static uint64_t read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec / 1000;
}

uint64_t clock_now(void) {
    return read_clock(CLOCK_BOOTTIME);
}

uint64_t clock_wall_usec(void) {
    return read_clock(CLOCK_REALTIME);
}

int64_t clock_wall(void) {
    return (int64_t)(clock_wall_usec() / SECOND);
}

bool clock_wait(pthread_cond_t *condition, pthread_mutex_t *mutex, uint64_t deadline) {
    uint64_t now = clock_now();
    if (now >= deadline)
        return false;
    /* A condition variable cannot wait on CLOCK_BOOTTIME. */
    uint64_t until = read_clock(CLOCK_MONOTONIC) + MIN(deadline - now, 24 * HOUR);
    struct timespec limit = {.tv_sec = (time_t)(until / SECOND), .tv_nsec = (long)(until % SECOND * 1000)};
    pthread_cond_clockwait(condition, mutex, CLOCK_MONOTONIC, &limit);
    return clock_now() < deadline;
}

static char *format_calendar(int64_t seconds, const char *fraction) {
    struct tm parts = {0};
    gmtime_r(&(time_t){seconds}, &parts);
    return arena_printf("%04ld-%02d-%02dT%02d:%02d:%02d%sZ", parts.tm_year + 1900L, parts.tm_mon + 1, parts.tm_mday,
                        parts.tm_hour, parts.tm_min, parts.tm_sec, fraction);
}

char *time_format(int64_t seconds) {
    return format_calendar(seconds, "");
}

char *time_format_micro(uint64_t wall_usec) {
    return format_calendar((int64_t)(wall_usec / SECOND), arena_printf(".%06" PRIu64, wall_usec % SECOND));
}

/* Whether `text` starts like `shape`, in which 0 stands for any digit. */
static bool has_shape(const char *text, const char *shape) {
    for (; *shape; shape++, text++)
        if (*shape == '0' ? !isdigit((unsigned char)*text) : toupper((unsigned char)*text) != *shape)
            return false;
    return true;
}

static int number_at(const char *text) {
    return (int)strtol(text, NULL, 10);
}

static bool parse_zone(const char *text, int *seconds_east) {
    *seconds_east = 0;
    if (has_shape(text, "Z"))
        return !text[1];
    if ((*text != '+' && *text != '-') || !has_shape(text + 1, "00:00") || text[6])
        return false;
    int hours = number_at(text + 1), minutes = number_at(text + 4);
    *seconds_east = (*text == '-' ? -60 : 60) * (hours * 60 + minutes);
    return hours < 24 && minutes < 60;
}

int64_t time_parse(const char *text) {
    static const char shape[] = "0000-00-00T00:00:00";
    if (!text || !has_shape(text, shape))
        return 0;
    const char *zone = text + strlen(shape);
    if (has_shape(zone, ".0"))
        zone += 1 + strspn(zone + 1, DIGITS);
    int seconds_east;
    if (!parse_zone(zone, &seconds_east))
        return 0;
    struct tm given = {.tm_year = number_at(text) - 1900,
                       .tm_mon = number_at(text + 5) - 1,
                       .tm_mday = number_at(text + 8),
                       .tm_hour = number_at(text + 11),
                       .tm_min = number_at(text + 14),
                       .tm_sec = number_at(text + 17)};
    struct tm carried = given; /* timegm carries a field that is out of range into the next */
    int64_t seconds = timegm(&carried);
    bool in_range = carried.tm_mon == given.tm_mon && carried.tm_mday == given.tm_mday &&
                    carried.tm_hour == given.tm_hour && carried.tm_min == given.tm_min;
    return in_range ? seconds - seconds_east : 0;
}

/* Reads one number and its unit, and adds them to `nanoseconds`. Returns what follows, or NULL. */
static const char *add_duration_part(const char *text, long double *nanoseconds) {
    static const struct {
        const char *name;
        long double nanoseconds;
    } units[] = {{"ns", 1}, {"us", 1e3}, {"µs", 1e3}, {"μs", 1e3}, {"ms", 1e6}, {"s", 1e9}, {"m", 60e9}, {"h", 3600e9}};
    long double digits = 0, divisor = 1;
    bool seen_digit = false, seen_point = false;
    for (; isdigit((unsigned char)*text) || (*text == '.' && !seen_point); text++) {
        if (*text == '.') {
            seen_point = true;
            continue;
        }
        seen_digit = true;
        digits = digits * 10 + (*text - '0');
        divisor *= seen_point ? 10 : 1;
    }
    ARRAY_EACH(unit, units) {
        const char *rest = text_after(text, unit->name);
        if (rest && seen_digit) {
            *nanoseconds += digits * unit->nanoseconds / divisor;
            return rest;
        }
    }
    return NULL;
}

int duration_parse(const char *text, uint64_t *usec, Error *err) {
    text = text_or(text, "");
    if (*text == '-')
        return error_set(err, -EINVAL, "\"%s\" is negative; write a duration such as 30s", text);
    const char *rest = text + (*text == '+');
    if (text_equal(rest, "0")) {
        *usec = 0;
        return 0;
    }
    if (*rest && !rest[strspn(rest, DIGITS ".")] && strpbrk(rest, DIGITS))
        return error_set(err, -EINVAL, "\"%s\" has no unit; write %ss", text, text);
    long double nanoseconds = 0;
    do
        rest = add_duration_part(rest, &nanoseconds);
    while (rest && *rest);
    if (!rest)
        return error_set(err, -EINVAL, "\"%s\" is not a duration; write one such as 200ms, 30s, 1m30s or 24h", text);
    if (!(nanoseconds <= (long double)INT64_MAX))
        return error_set(err, -EINVAL, "\"%s\" is too long; the limit is 2562047h", text);
    *usec = (uint64_t)nanoseconds / 1000;
    return 0;
}

/* `usec` as a decimal number of `unit`, with no zeros at the end of its fraction. */
static char *format_in_unit(uint64_t usec, uint64_t unit, const char *name) {
    uint64_t millionths = usec % unit * (SECOND / unit);
    int digits = 6;
    for (; digits > 0 && millionths % 10 == 0; digits--)
        millionths /= 10;
    return arena_printf("%" PRIu64 "%s%.*" PRIu64 "%s", usec / unit, digits ? "." : "", digits, millionths, name);
}

char *duration_format(uint64_t usec) {
    if (usec == 0)
        return arena_strdup("0s");
    if (usec < SECOND)
        return usec < MSEC ? format_in_unit(usec, 1, "us") : format_in_unit(usec, MSEC, "ms");
    uint64_t hours = usec / HOUR, minutes = usec % HOUR / MINUTE, rest = usec % MINUTE;
    return arena_printf("%s%s%s", hours ? format_in_unit(hours, 1, "h") : "",
                        minutes ? format_in_unit(minutes, 1, "m") : "", rest ? format_in_unit(rest, SECOND, "s") : "");
}

uint64_t backoff_delay(uint64_t first, uint64_t cap, unsigned earlier_failures) {
    unsigned doublings = MIN(earlier_failures, 63);
    return first > cap >> doublings ? cap : first << doublings;
}
