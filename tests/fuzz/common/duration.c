/* Durations and times survive a format and a parse. */
#include "base/clock.h"
#include "fuzz.h"

void fuzz_one(const char *text, UNUSED size_t size) {
    uint64_t duration, again;
    if (duration_parse(text, &duration, NULL) == 0)
        HOLDS(duration_parse(duration_format(duration), &again, NULL) == 0 && again == duration);
    int64_t time = time_parse(text), year_10000 = 253402300800;
    if (time > 0 && time < year_10000)
        HOLDS(time_parse(time_format(time)) == time);
}
