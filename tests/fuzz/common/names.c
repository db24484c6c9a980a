/* A fitted name is valid, and the text encodings give back what went in. */
#include "kube/names.h"
#include "fuzz.h"

void fuzz_one(const char *text, size_t size) {
    HOLDS(name_check_subdomain(name_fit_subdomain(text, 40), NULL) == 0);
    HOLDS(name_check_dns_label(name_fit_dns_label(text, 20), NULL) == 0);
    HOLDS(label_check_value(label_fit_value(text), NULL) == 0);
    HOLDS(label_check_key(text, NULL) < 0 || annotation_check_key(text, NULL) == 0);

    size_t decoded_size;
    const char *decoded = base64_decode(base64_encode(text, size), &decoded_size);
    HOLDS(decoded && decoded_size == size && memcmp(decoded, text, size) == 0);
    base64_decode(text, NULL);
    HOLDS(!strpbrk(url_escape(text), "/?#&= \r\n"));
    const char *cut = text_cut(text, 16);
    HOLDS(strlen(cut) <= 16);
    for (; *cut; cut += utf8_length(cut))
        HOLDS(utf8_length(cut) > 0);
}
