/* A normalised image name stays as it is. */
#include "fuzz.h"
#include "images.h"

void fuzz_one(const char *text, UNUSED size_t size) {
    const char *normal = image_normalize(text);
    HOLDS(text_equal(image_normalize(normal), normal));
}
