/* Semantic versions. Each parsing step returns the text that follows it, or NULL; given NULL, it returns NULL. */
#include "base/version.h"

#include "base/arena.h"
#include "base/text.h"
#include <ctype.h>
#include <limits.h>

static size_t count_digits(const char *text) {
    return strspn(text, "0123456789");
}

static const char *parse_number(const char *text, const char *prefix, int *out) {
    text = text ? text_after(text, prefix) : NULL;
    if (!text)
        return NULL;
    size_t size = count_digits(text);
    long long value = strtoll(text, NULL, 10);
    if (size == 0 || (size > 1 && *text == '0') || value > INT_MAX)
        return NULL;
    *out = (int)value;
    return text + size;
}

/* An optional part: `mark`, then identifiers with dots between them. */
static const char *parse_part(const char *text, char mark, char out[VERSION_PART_SIZE]) {
    if (!text || *text != mark)
        return text;
    const char *end = text;
    do {
        const char *start = ++end;
        while (isalnum((unsigned char)*end) || *end == '-')
            end++;
        size_t size = (size_t)(end - start);
        bool padded_number = size > 1 && *start == '0' && count_digits(start) == size;
        if (size == 0 || (mark == '-' && padded_number))
            return NULL;
    } while (*end == '.');
    if (end - text > VERSION_PART_SIZE)
        return NULL;
    memcpy(out, text + 1, (size_t)(end - text - 1));
    return end;
}

int version_parse(const char *text, Version *out, Error *err) {
    text = text_or(text, "");
    Version version = {0};
    const char *rest = parse_number(text, *text == 'v' ? "v" : "", &version.major);
    rest = parse_number(rest, ".", &version.minor);
    rest = parse_number(rest, ".", &version.patch);
    rest = parse_part(rest, '-', version.prerelease);
    rest = parse_part(rest, '+', version.build);
    if (!rest || *rest)
        return error_set(err, -EINVAL, "\"%s\" is not a semantic version; write one such as v1.34.0", text);
    *out = version;
    return 0;
}

static int compare_numbers(int64_t a, int64_t b) {
    return (a > b) - (a < b);
}

/* Numbers come before words. They have no leading zeros, so the longer one is the larger. */
static int compare_identifiers(const char *a, size_t a_size, const char *b, size_t b_size) {
    bool a_is_number = count_digits(a) == a_size, b_is_number = count_digits(b) == b_size;
    if (a_is_number != b_is_number)
        return a_is_number ? -1 : 1;
    int by_size = compare_numbers((int64_t)a_size, (int64_t)b_size), by_text = memcmp(a, b, MIN(a_size, b_size));
    return by_text == 0 || (a_is_number && by_size != 0) ? by_size : by_text;
}

static int compare_prereleases(const char *a, const char *b) {
    if (!*a || !*b)
        return compare_numbers(!*a, !*b);
    while (*a && *b) {
        size_t a_size = strcspn(a, "."), b_size = strcspn(b, ".");
        int order = compare_identifiers(a, a_size, b, b_size);
        if (order != 0)
            return order;
        a += a_size + (a[a_size] == '.');
        b += b_size + (b[b_size] == '.');
    }
    return compare_numbers(*a != '\0', *b != '\0');
}

int version_compare(const Version *a, const Version *b) {
    if (a->major != b->major)
        return compare_numbers(a->major, b->major);
    if (a->minor != b->minor)
        return compare_numbers(a->minor, b->minor);
    if (a->patch != b->patch)
        return compare_numbers(a->patch, b->patch);
    return compare_prereleases(a->prerelease, b->prerelease);
}

char *version_format(const Version *version) {
    return arena_printf("v%d.%d.%d%s%s%s%s", version->major, version->minor, version->patch,
                        *version->prerelease ? "-" : "", version->prerelease, *version->build ? "+" : "",
                        version->build);
}
