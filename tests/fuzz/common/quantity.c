/* A quantity's canonical text has its value. */
#include "base/quantity.h"
#include "fuzz.h"

void fuzz_one(const char *text, UNUSED size_t size) {
    Quantity quantity, again;
    if (quantity_parse(text, &quantity, NULL) < 0)
        return;
    HOLDS(quantity_parse(quantity_format(&quantity), &again, NULL) == 0);
    HOLDS(quantity_compare(&quantity, &again) == 0);
}
