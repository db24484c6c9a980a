/* A watch gives the same events however its bytes are cut into pieces. */
#include "fuzz.h"
#include "kube/split.h"

static int take_event(void *context, JsonText event, UNUSED Error *err) {
    JsonText object = scan_member((JsonText){unterminated(event.start, event.size), event.size}, "object");
    buf_append(context, event.start, event.size);
    buf_printf(context, "|%s\n", text_or(scan_string(scan_path(object, "metadata.resourceVersion")), ""));
    return 0;
}

static Buf events(const char *text, size_t size, size_t step) {
    AUTO(buf_release) Buf rest = {0};
    Buf seen = {0};
    for (size_t at = 0; at < size; at += step) {
        size_t piece = MIN(step, size - at);
        HOLDS(split_lines(&rest, unterminated(text + at, piece), piece, take_event, &seen, NULL) >= 0);
    }
    return seen;
}

void fuzz_one(const char *text, size_t size) {
    AUTO(buf_release) Buf whole = events(text, size, size);
    AUTO(buf_release) Buf cut = events(text, size, 1 + size % 13);
    HOLDS(whole.size == cut.size && memcmp(buf_text(&whole), buf_text(&cut), cut.size) == 0);
}
