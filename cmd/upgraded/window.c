#include "window.h"
#include "base/text.h"

enum { DAY = 24 * 3600, EVERY_DAY = 0x7f, WEEKDAY_OF_THE_EPOCH = 4 };

/* HH:MM as seconds, or -1. */
static int parse_time(const char *text) {
    if (!text || strlen(text) != 5 || text[2] != ':' || strspn(text, "0123456789") != 2 ||
        strspn(text + 3, "0123456789") != 2)
        return -1;
    long hours = strtol(text, NULL, 10), minutes = strtol(text + 3, NULL, 10);
    return hours < 24 && minutes < 60 ? (int)(hours * 3600 + minutes * 60) : -1;
}

static int parse_days(const cJSON *list, unsigned *days, Error *err) {
    static const char *const names[] = {"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"};
    *days = json_first(list) ? 0 : EVERY_DAY;
    JSON_EACH(item, list) {
        const char *text = text_or(json_string(item, ""), "");
        size_t day = 0;
        while (day < COUNT(names) && (strlen(text) < 3 || strncasecmp(names[day], text, strlen(text)) != 0))
            day++;
        if (day == COUNT(names))
            return error_set(err, -EINVAL, "days: \"%s\" is no day; write one such as Mon", text_cut(text, 64));
        *days |= 1U << day;
    }
    return 0;
}

int window_parse(const cJSON *window, Window *out, Error *err) {
    *out = (Window){0};
    if (!window)
        return 0;
    int start = parse_time(json_string(window, "start")), end = parse_time(json_string(window, "end"));
    if (start < 0 || end < 0)
        return error_set(err, -EINVAL, "write both start and end as HH:MM, from 00:00 to 23:59");
    const char *offset = text_or(json_string(window, "utcOffset"), "+00:00");
    int distance = parse_time(offset + 1);
    if (!strchr("+-", offset[0]) || distance < 0)
        return error_set(err, -EINVAL, "utcOffset: \"%s\" is no offset; write +02:00 or -05:00", text_cut(offset, 64));
    out->start = start;
    out->length = end > start ? end - start : end - start + DAY;
    out->utc_offset = offset[0] == '-' ? -distance : distance;
    return parse_days(json_get(window, "days"), &out->days, err);
}

int64_t window_next(const Window *window, int64_t now) {
    if (window->days == 0)
        return now;
    /* Yesterday's window may still be open. */
    for (int64_t day = (now + window->utc_offset) / DAY - 1;; day++) {
        int64_t opens = day * DAY + window->start - window->utc_offset;
        if (window->days & 1U << (day + WEEKDAY_OF_THE_EPOCH) % 7 && now < opens + window->length)
            return MAX(now, opens);
    }
}
