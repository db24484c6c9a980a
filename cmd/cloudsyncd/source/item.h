/* What a source lists, checked and in one spelling, so that equal items compare equal. All of it is pure. */
#pragma once

#include "kinds.h"

enum { ITEM_SIZE_LIMIT = 256 << 10, ITEM_COUNT_LIMIT = 10000 };

typedef struct Item {
    const char *id;
    const char *origin;  /* "file:line", or the URL and the index */
    cJSON *spec;         /* with no empty field, and no credential */
    cJSON *credentials;  /* NULL if it has none */
    const char *content; /* the value of CONTENT_ANNOTATION, or NULL */
} Item;

typedef struct Listing {
    VEC(Item) items;
    Strings problems; /* what could not be read. While there is any, the listing is incomplete */
} Listing;

/* A field's value in its one spelling; NULL if it is empty. The error quotes no value. */
int field_read(const Field *field, const cJSON *value, cJSON **out, Error *err);

/* Copies what it keeps of `spec`. If `strict`, an unknown field is an error. `culprit` is the member at fault. */
int item_read(const SyncKind *kind, const cJSON *spec, bool strict, Item *out, const cJSON **culprit, Error *err);

/* Sorts the items by id. Those that share an id and differ become a problem, since none of them is more right. */
void listing_finish(Listing *listing);
/* In a finished listing. */
const Item *listing_find(const Listing *listing, const char *id);
