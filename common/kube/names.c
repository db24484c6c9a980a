/* Names, labels and annotations. Each kind of text is one Syntax, which both checks a text and derives a valid one. */
#include "kube/names.h"

#include "base/arena.h"
#include "base/hash.h"
#include "base/text.h"
#include <ctype.h>

enum { HASH_DIGITS = 10, QUOTE_LIMIT = 80 };

typedef struct Syntax {
    size_t limit;
    bool upper_case;
    bool dotted;             /* parts joined by dots, each of which obeys the rest */
    const char *punctuation; /* allowed anywhere but at the ends */
    const char *rule;
} Syntax;

static const Syntax subdomain = {
    SUBDOMAIN_LIMIT, false, true, "-",
    "1 to 253 lower-case letters, digits, '-' and '.', with a letter or digit at each end and around each dot"};
static const Syntax dns_label = {DNS_LABEL_LIMIT, false, false, "-",
                                 "1 to 63 lower-case letters, digits and '-', with a letter or digit at each end"};
static const Syntax label_text = {LABEL_VALUE_LIMIT, true, false, "-_.",
                                  "at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end"};

static bool is_alphanumeric(const Syntax *syntax, char c) {
    return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || (syntax->upper_case && c >= 'A' && c <= 'Z');
}

static bool obeys(const Syntax *syntax, const char *text, size_t size) {
    if (size == 0 || size > syntax->limit)
        return false;
    for (size_t i = 0; i < size; i++) {
        if (is_alphanumeric(syntax, text[i]))
            continue;
        if (i == 0 || i == size - 1)
            return false;
        bool joins_parts = syntax->dotted && text[i] == '.' && is_alphanumeric(syntax, text[i - 1]) &&
                           is_alphanumeric(syntax, text[i + 1]);
        if (!joins_parts && !strchr(syntax->punctuation, text[i]))
            return false;
    }
    return true;
}

static int refuse(const char *text, const char *what, const char *rule, Error *err) {
    ARENA_SCOPE(scratch);
    size_t size = strlen(text);
    const char *quoted = size > QUOTE_LIMIT ? arena_printf("\"%s...\" (%zu bytes)", text_cut(text, QUOTE_LIMIT), size)
                                            : arena_printf("\"%s\"", text);
    return error_set(err, -EINVAL, "%s is not a valid %s: use %s", quoted, what, rule);
}

static int check(const Syntax *syntax, const char *text, const char *what, Error *err) {
    text = text_or(text, "");
    return obeys(syntax, text, strlen(text)) ? 0 : refuse(text, what, syntax->rule, err);
}

int name_check_subdomain(const char *name, Error *err) {
    return check(&subdomain, name, "name", err);
}

int name_check_dns_label(const char *name, Error *err) {
    return check(&dns_label, name, "name", err);
}

int name_check_service(const char *name, Error *err) {
    if (name && isdigit((unsigned char)name[0]))
        return refuse(name, "Service name", "a letter at the start", err);
    return check(&dns_label, name, "Service name", err);
}

int label_check_value(const char *value, Error *err) {
    return text_empty(value) ? 0 : check(&label_text, value, "label value", err);
}

static int check_key(const Syntax *prefix, const char *key, const char *what, Error *err) {
    key = text_or(key, "");
    const char *slash = strchr(key, '/');
    const char *name = slash ? slash + 1 : key;
    if ((!slash || obeys(prefix, key, (size_t)(slash - key))) && obeys(&label_text, name, strlen(name)))
        return 0;
    return refuse(key, what,
                  "an optional prefix such as example.com/, then 1 to 63 letters, digits, '-', '_' and '.', with a "
                  "letter or digit at each end",
                  err);
}

int label_check_key(const char *key, Error *err) {
    return check_key(&subdomain, key, "label key", err);
}

int annotation_check_key(const char *key, Error *err) {
    Syntax any_case = subdomain;
    any_case.upper_case = true;
    return check_key(&any_case, key, "annotation key", err);
}

/* The start of `text` in the syntax: what it does not allow becomes a dash, and the ends are trimmed. */
static char *usable_start(const Syntax *syntax, const char *text, size_t limit) {
    char *start = arena_alloc(limit + 1);
    size_t size = 0;
    for (const char *next = text; *next && size < limit; next++) {
        char c = *next;
        if (!syntax->upper_case)
            c = (char)tolower((unsigned char)c);
        if (is_alphanumeric(syntax, c))
            start[size++] = c;
        else if (size > 0 && is_alphanumeric(syntax, start[size - 1]))
            start[size++] = (char)(strchr(syntax->punctuation, c) || (syntax->dotted && c == '.') ? c : '-');
    }
    if (size > 0 && !is_alphanumeric(syntax, start[size - 1]))
        start[size - 1] = '\0';
    return start;
}

static const char *fit(const Syntax *syntax, const char *text, size_t limit) {
    text = text_or(text, "");
    size_t size = strlen(text);
    limit = MIN(limit, syntax->limit);
    if (size <= limit && obeys(syntax, text, size))
        return text;
    const char *start = usable_start(syntax, text, limit > HASH_DIGITS ? limit - HASH_DIGITS - 1 : 0);
    return arena_printf("%s%s%.*s", start, *start ? "-" : "", HASH_DIGITS, sha256_hex(text, size));
}

const char *name_fit_subdomain(const char *text, size_t limit) {
    return fit(&subdomain, text, limit);
}

const char *name_fit_dns_label(const char *text, size_t limit) {
    return fit(&dns_label, text, limit);
}

const char *label_fit_value(const char *text) {
    return text_empty(text) ? "" : fit(&label_text, text, LABEL_VALUE_LIMIT);
}
