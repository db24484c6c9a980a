/* Kubernetes resource quantities, such as 500m, 1.5Gi and 12e6. They are exact: as in the API server, a value is
 * rounded up to whole billionths, and its size is at most 2^63-1. */
#pragma once

#include "base/error.h"

typedef enum QuantityNotation { QUANTITY_DECIMAL, QUANTITY_BINARY, QUANTITY_EXPONENT } QuantityNotation;

typedef struct Quantity {
    uint64_t units;
    uint32_t billionths;
    bool negative;
    QuantityNotation notation; /* how it was written; it does not count in comparisons */
} Quantity;                    /* {0} is zero */

/* -EINVAL if malformed. Too large a value is -ERANGE, but with a binary suffix it is capped, as the server does. */
int quantity_parse(const char *text, Quantity *out, Error *err);
/* Below, at or above 0, as with strcmp. */
int quantity_compare(const Quantity *a, const Quantity *b);
/* Whether two texts are the same, or are quantities of one value. */
bool quantity_texts_equal(const char *a, const char *b);
/* The canonical text, in the current arena: 0.5 gives 500m, and 1024Mi gives 1Gi. */
char *quantity_format(const Quantity *quantity);
