/* An image name survives a format and a parse. */
#include "model/image.h"
#include "fuzz.h"

void fuzz_one(const char *text, UNUSED size_t size) {
    Image image, again;
    Version version;
    image_tag_version(text, &version, NULL);
    if (image_parse(text, &image, NULL) < 0)
        return;
    HOLDS(image_parse(image_format(&image), &again, NULL) == 0);
    HOLDS(text_equal(image.repository, again.repository) && text_equal(image.name, again.name));
    HOLDS(image.tag ? image_tag_valid(image.tag) && text_equal(image.tag, again.tag) : !again.tag);
}
