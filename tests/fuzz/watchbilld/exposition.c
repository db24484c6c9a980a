/* Every sample of a daemon comes out with its label, whatever else its metrics hold. */
#include "exposition.h"
#include "fuzz.h"

void fuzz_one(const char *text, UNUSED size_t size) {
    Exposition exposition = {0};
    AUTO(buf_release) Buf merged = {0};
    exposition_add(&exposition, "tappd", text);
    exposition_render(&exposition, &merged);
    Strings lines = strings_split(buf_text(&merged), '\n');
    VEC_EACH(line, &lines)
        HOLDS(!**line || **line == '#' || strstr(*line, "daemon="));
}
