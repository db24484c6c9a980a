/* Plain scalars, typed as kubectl types them: YAML 1.1 without base 60 and dates, and with Go's forms of integers.
 * One difference: a decimal integer beyond 64 bits keeps its digits, where kubectl rounds it. */
#include "base/yaml_scalar.h"

#include "base/text.h"
#include <ctype.h>
#include <math.h>

#define DIGITS "0123456789"

/* `words` has a space on each side of each word. */
static bool is_one_of(const char *text, const char *words) {
    size_t size = strlen(text);
    if (size == 0 || strchr(text, ' '))
        return false;
    for (const char *found = words; (found = strstr(found, text)); found++)
        if (found[-1] == ' ' && found[size] == ' ')
            return true;
    return false;
}

static const char *skip_sign(const char *text) {
    return text + (*text == '-' || *text == '+');
}

static cJSON *parse_integer(const char *text) {
    static const struct {
        const char *prefix, *digits;
        int base;
    } forms[] = {{"0x", DIGITS "abcdefABCDEF", 16},
                 {"0o", "01234567", 8},
                 {"0b", "01", 2},
                 {"0", "01234567", 8},
                 {"", DIGITS, 10}};
    const char *unsigned_text = skip_sign(text), *sign = *text == '-' ? "-" : "";
    ARRAY_EACH(form, forms) {
        if (strncasecmp(unsigned_text, form->prefix, strlen(form->prefix)) != 0)
            continue;
        const char *digits = unsigned_text + strlen(form->prefix);
        if (!*digits || digits[strspn(digits, form->digits)])
            continue;
        errno = 0;
        unsigned long long magnitude = strtoull(digits, NULL, form->base);
        if (errno != 0 && form->base != 10)
            continue;
        const char *decimal = errno == 0 ? arena_printf("%s%llu", sign, magnitude)
                                         : arena_printf("%s%s", sign, digits + strspn(digits, "0"));
        return json_from((JsonText){decimal, strlen(decimal)});
    }
    return NULL;
}

static cJSON *parse_float(const char *text) {
    if (text[strspn(text, DIGITS "+-.eE")])
        return NULL;
    char *end;
    double number = strtod(text, &end);
    return end > text && !*end && isfinite(number) ? cJSON_CreateNumber(number) : NULL;
}

/* `text` without its underscores, or "" if it cannot be a number. */
static const char *number_text(const char *text) {
    bool may_be = isdigit((unsigned char)text[*text == '.']) || skip_sign(text) > text;
    return may_be ? text_replace(text, "_", "") : "";
}

cJSON *yaml_plain_value(const char *text) {
    if (!*text || is_one_of(text, " ~ null Null NULL "))
        return cJSON_CreateNull();
    if (is_one_of(text, " y Y yes Yes YES on On ON true True TRUE "))
        return cJSON_CreateTrue();
    if (is_one_of(text, " n N no No NO off Off OFF false False FALSE "))
        return cJSON_CreateFalse();
    if (is_one_of(skip_sign(text), " .inf .Inf .INF ") || is_one_of(text, " .nan .NaN .NAN "))
        return NULL;
    const char *digits = number_text(text);
    cJSON *number = parse_integer(digits);
    if (!number)
        number = parse_float(digits);
    return number ? number : cJSON_CreateString(text);
}

/* The shortest text that gives the same 32-bit float, with an exponent from a million up. */
static const char *format_float_key(float number) {
    int digits = 1;
    while (digits < 9 && strtof(arena_printf("%.*g", digits, number), NULL) != number)
        digits++;
    return fabsf(number) >= 1e6F ? arena_printf("%.*e", digits - 1, number)
                                 : arena_printf("%.*g", MAX(digits, 6), number);
}

const char *yaml_plain_key(const char *text) {
    const cJSON *value = yaml_plain_value(text);
    if (!value || cJSON_IsString(value))
        return text;
    if (cJSON_IsNumber(value) && !parse_integer(number_text(text)))
        return format_float_key((float)value->valuedouble);
    return cJSON_IsNull(value) ? NULL : json_print(value);
}
