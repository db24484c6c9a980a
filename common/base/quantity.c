/* Resource quantities. A number is scaled as a row of decimal digits, so nothing overflows or rounds on the way. */
#include "base/quantity.h"

#include "base/arena.h"
#include "base/text.h"
#include <ctype.h>
#include <inttypes.h>

enum { LENGTH_LIMIT = 100, BILLION = 1000000000, FRACTION_DIGITS = 9 };

static const char *const decimal_suffixes[] = {"n", "u", "m", "", "k", "M", "G", "T", "P", "E"}; /* from 10^-9 */
static const char *const binary_suffixes[] = {"", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"};

/* digits * 10^exponent */
typedef struct Decimal {
    unsigned char digits[LENGTH_LIMIT + 20]; /* the lowest first; multiplying by 2^60 adds 19 */
    int count;
    int64_t exponent;
} Decimal;

/* Returns what follows the number, or NULL if there is none. */
static const char *parse_digits(const char *text, Decimal *number) {
    const char *point = text + strspn(text, "0123456789");
    size_t fraction = *point == '.' ? strspn(point + 1, "0123456789") : 0;
    const char *end = *point == '.' ? point + 1 + fraction : point;
    for (const char *at = end; at > text; at--)
        if (at[-1] != '.')
            number->digits[number->count++] = (unsigned char)(at[-1] - '0');
    number->exponent = -(int64_t)fraction;
    return number->count > 0 ? end : NULL;
}

static void multiply(Decimal *number, unsigned factor) {
    unsigned carry = 0;
    for (int i = 0; i < number->count || carry > 0; i++) {
        carry += number->digits[i] * factor;
        number->digits[i] = (unsigned char)(carry % 10);
        number->count = MAX(number->count, i + 1);
        carry /= 10;
    }
}

static bool apply_suffix(const char *suffix, Decimal *number, QuantityNotation *notation) {
    for (size_t i = 0; i < COUNT(decimal_suffixes); i++) {
        if (text_equal(suffix, decimal_suffixes[i])) {
            number->exponent += 3 * (int64_t)i - FRACTION_DIGITS;
            *notation = QUANTITY_DECIMAL;
            return true;
        }
    }
    for (size_t i = 1; i < COUNT(binary_suffixes); i++) {
        if (text_equal(suffix, binary_suffixes[i])) {
            for (size_t done = 0; done < i; done++)
                multiply(number, 1024);
            *notation = QUANTITY_BINARY;
            return true;
        }
    }
    int64_t exponent;
    if (tolower((unsigned char)*suffix) != 'e' || !text_to_int(suffix + 1, &exponent))
        return false;
    number->exponent += MAX(MIN(exponent, 1000), -1000); /* no result changes further out */
    *notation = QUANTITY_EXPONENT;
    return true;
}

static unsigned digit_at(const Decimal *number, int64_t power) {
    int64_t index = power - number->exponent;
    return index >= 0 && index < number->count ? number->digits[index] : 0;
}

/* Returns false if it is too large. */
static bool store_size(const Decimal *number, Quantity *out) {
    for (int64_t power = number->exponent + number->count - 1; power >= 0; power--) {
        if (out->units > INT64_MAX / 10)
            return false;
        out->units = out->units * 10 + digit_at(number, power);
    }
    for (int power = -1; power >= -FRACTION_DIGITS; power--)
        out->billionths = out->billionths * 10 + digit_at(number, power);
    bool inexact = false;
    for (int64_t power = number->exponent; power < -FRACTION_DIGITS; power++)
        inexact = inexact || digit_at(number, power) > 0;
    out->billionths += inexact;
    out->units += out->billionths / BILLION;
    out->billionths %= BILLION;
    return out->units + (out->billionths > 0) <= INT64_MAX;
}

int quantity_parse(const char *text, Quantity *out, Error *err) {
    text = text_or(text, "");
    if (strlen(text) > LENGTH_LIMIT)
        return error_set(err, -EINVAL, "a quantity has at most %d characters", LENGTH_LIMIT);
    Decimal number = {0};
    Quantity quantity = {0};
    const char *suffix = parse_digits(text + (*text == '-' || *text == '+'), &number);
    if (!suffix || !apply_suffix(suffix, &number, &quantity.notation))
        return error_set(err, -EINVAL, "\"%s\" is not a quantity; write one such as 500m, 2 or 128Mi", text);
    if (!store_size(&number, &quantity)) {
        if (quantity.notation != QUANTITY_BINARY)
            return error_set(err, -ERANGE, "\"%s\" is too large; the limit is %" PRId64, text, INT64_MAX);
        quantity = (Quantity){.units = INT64_MAX, .notation = QUANTITY_BINARY};
    }
    quantity.negative = *text == '-' && (quantity.units > 0 || quantity.billionths > 0);
    *out = quantity;
    return 0;
}

int quantity_compare(const Quantity *a, const Quantity *b) {
    int sign = a->negative ? -1 : 1;
    if (a->negative != b->negative)
        return sign;
    if (a->units != b->units)
        return a->units > b->units ? sign : -sign;
    return sign * ((a->billionths > b->billionths) - (a->billionths < b->billionths));
}

bool quantity_texts_equal(const char *a, const char *b) {
    Quantity first, second;
    return text_equal(a, b) || (quantity_parse(a, &first, NULL) == 0 && quantity_parse(b, &second, NULL) == 0 &&
                                quantity_compare(&first, &second) == 0);
}

static char *format_binary(const char *sign, uint64_t units) {
    size_t power = 0;
    for (; units % 1024 == 0; units /= 1024)
        power++;
    return arena_printf("%s%" PRIu64 "%s", sign, units, binary_suffixes[power]);
}

char *quantity_format(const Quantity *quantity) {
    const char *sign = quantity->negative ? "-" : "";
    if (quantity->notation == QUANTITY_BINARY && quantity->units >= 1024 && quantity->billionths == 0)
        return format_binary(sign, quantity->units);
    char *digits = arena_printf("%" PRIu64 "%09" PRIu32, quantity->units, quantity->billionths);
    digits += strspn(digits, "0");
    if (!*digits)
        return arena_strdup("0");
    size_t thousands = 0;
    for (; text_ends_with(digits, "000"); thousands++)
        digits[strlen(digits) - 3] = '\0';
    int exponent = 3 * (int)thousands - FRACTION_DIGITS;
    if (quantity->notation == QUANTITY_EXPONENT && exponent != 0)
        return arena_printf("%s%se%d", sign, digits, exponent);
    return arena_printf("%s%s%s", sign, digits, decimal_suffixes[thousands]);
}
