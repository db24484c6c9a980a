/* A version survives a format and a parse, and the order of two is the same from either side. */
#include "base/version.h"
#include "base/vec.h"
#include "fuzz.h"

void fuzz_one(const char *text, UNUSED size_t size) {
    Version previous = {0}, version, again;
    Strings words = strings_split(text, ' ');
    VEC_EACH(word, &words) {
        if (version_parse(*word, &version, NULL) < 0)
            return;
        HOLDS(version_parse(version_format(&version), &again, NULL) == 0);
        HOLDS(version_compare(&version, &again) == 0 && text_equal(version.build, again.build));
        HOLDS((version_compare(&version, &previous) < 0) == (version_compare(&previous, &version) > 0));
        previous = version;
    }
}
