#include "base/redact.h"

#include "base/text.h"

enum { TELLTALE_SIZE = 12, SHORTEST_TELLTALE = 6, BASE64_GROUP = 3 };

/* Backslashes do not count, as each level of quoting adds some. */
static bool starts_with_quote(const char *text, const char *telltale) {
    for (; *(telltale += strspn(telltale, "\\")); text++, telltale++)
        if (*(text += strspn(text, "\\")) != *telltale)
            return false;
    return true;
}

/* Where `telltale` is first quoted, or else `end`. */
static const char *find_quote(const char *text, const char *end, const char *telltale) {
    if (strlen(telltale) < SHORTEST_TELLTALE)
        return end;
    while (text < end && (*text != *telltale || !starts_with_quote(text, telltale)))
        text++;
    return text;
}

const char *redact_quote(const char *text, const char *secret) {
    size_t size = secret ? strlen(secret) : 0;
    if (!text || size < SHORTEST_TELLTALE)
        return text;
    const char *quote = find_quote(text, text + strlen(text), arena_copy(secret, MIN(size, TELLTALE_SIZE)));
    /* Inside a longer text, its first whole group of base64 may start at any of three bytes. */
    for (size_t skipped = 0; skipped < BASE64_GROUP; skipped++) {
        size_t whole = MIN(size - skipped, TELLTALE_SIZE) / BASE64_GROUP * BASE64_GROUP;
        quote = find_quote(text, quote, base64_encode(secret + skipped, whole));
    }
    return *quote ? arena_printf("%.*s[redacted]", (int)(quote - text), text) : text;
}

const char *redact_quotes(const char *text, const Strings *secrets) {
    VEC_EACH(secret, secrets)
        text = redact_quote(text, *secret);
    return text;
}
