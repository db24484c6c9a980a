/* Label selectors. A Selector is in the current arena; {0} selects everything. */
#pragma once

#include "base/json.h"

typedef enum SelectorOperator {
    SELECT_EQUALS,
    SELECT_NOT_EQUALS,
    SELECT_IN,
    SELECT_NOT_IN,
    SELECT_EXISTS,
    SELECT_ABSENT,
    SELECT_GREATER,
    SELECT_LESS,
} SelectorOperator;

typedef struct Requirement {
    const char *key;
    SelectorOperator operation;
    Strings values;
} Requirement;

typedef VEC(Requirement) Selector;

/* Each checks keys, values and the number of values as the API server does, and fails with -EINVAL. */
int selector_add(Selector *selector, Requirement requirement, Error *err);
/* The query form: "app=web,tier in (a,b),!canary". */
int selector_parse(const char *text, Selector *out, Error *err);
/* A LabelSelector: {matchLabels, matchExpressions}. NULL selects everything. */
int selector_from_json(const cJSON *label_selector, Selector *out, Error *err);

/* The query form, sorted by key. */
char *selector_format(const Selector *selector);
/* `labels` is a JSON object, or absent. */
bool selector_matches(const Selector *selector, const cJSON *labels);
bool selector_matches_text(const Selector *selector, JsonText labels);
