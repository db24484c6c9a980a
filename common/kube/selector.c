/* Label selectors: their two written forms, and matching. Every key and value is checked on the way in, so the query
 * form of a Selector always means what the Selector does. */
#include "kube/selector.h"

#include "base/text.h"
#include "kube/names.h"

#define SPACES " \t\r\n"

typedef enum Arity { NO_VALUE, ONE_VALUE, SOME_VALUES } Arity;

static const struct {
    const char *symbol;     /* in the query form */
    const char *expression; /* in matchExpressions */
    Arity arity;
} operators[] = {
    [SELECT_EQUALS] = {"=", NULL, ONE_VALUE},     [SELECT_NOT_EQUALS] = {"!=", NULL, ONE_VALUE},
    [SELECT_IN] = {"in", "In", SOME_VALUES},      [SELECT_NOT_IN] = {"notin", "NotIn", SOME_VALUES},
    [SELECT_EXISTS] = {NULL, "Exists", NO_VALUE}, [SELECT_ABSENT] = {NULL, "DoesNotExist", NO_VALUE},
    [SELECT_GREATER] = {">", NULL, ONE_VALUE},    [SELECT_LESS] = {"<", NULL, ONE_VALUE},
};

static int check_values(const Requirement *requirement, Error *err) {
    Arity arity = operators[requirement->operation].arity;
    size_t count = requirement->values.count;
    if (arity == NO_VALUE && count > 0)
        return error_set(err, -EINVAL, "Exists and DoesNotExist take no values");
    if (arity == ONE_VALUE && count != 1)
        return error_set(err, -EINVAL, "%s takes exactly one value", operators[requirement->operation].symbol);
    if (arity == SOME_VALUES && count == 0)
        return error_set(err, -EINVAL, "In and NotIn need at least one value");
    bool numeric = requirement->operation == SELECT_GREATER || requirement->operation == SELECT_LESS;
    VEC_EACH(value, &requirement->values) {
        int r = label_check_value(*value, err);
        if (r < 0)
            return r;
        int64_t number;
        if (numeric && !text_to_int(*value, &number))
            return error_set(err, -EINVAL, "> and < need a whole number, not \"%s\"", *value);
    }
    return 0;
}

int selector_add(Selector *selector, Requirement requirement, Error *err) {
    int r = label_check_key(requirement.key, err);
    if (r < 0)
        return r;
    r = check_values(&requirement, err);
    if (r < 0)
        return error_wrap(err, r, "label %s", requirement.key);
    VEC_PUSH(selector, requirement);
    return 0;
}

/* Takes `symbol` if it comes next. */
static bool take(const char **cursor, const char *symbol) {
    *cursor += strspn(*cursor, SPACES);
    const char *rest = text_after(*cursor, symbol);
    if (rest)
        *cursor = rest;
    return rest != NULL;
}

/* Takes a key or a value, which may be empty. */
static const char *take_word(const char **cursor) {
    const char *start = *cursor + strspn(*cursor, SPACES);
    size_t size = strcspn(start, SPACES "=!<>(),");
    *cursor = start + size;
    return arena_copy(start, size);
}

static int unexpected(const char *cursor, const char *wanted, Error *err) {
    cursor += strspn(cursor, SPACES);
    if (!*cursor)
        return error_set(err, -EINVAL, "expected %s at the end", wanted);
    return error_set(err, -EINVAL, "expected %s before \"%s\"", wanted, text_cut(cursor, 40));
}

static int parse_value_list(const char **cursor, Strings *values, Error *err) {
    if (!take(cursor, "("))
        return unexpected(*cursor, "'('", err);
    do
        VEC_PUSH(values, take_word(cursor));
    while (take(cursor, ","));
    return take(cursor, ")") ? 0 : unexpected(*cursor, "',' or ')'", err);
}

static int parse_requirement(const char **cursor, Requirement *out, Error *err) {
    bool negated = take(cursor, "!");
    *out = (Requirement){.key = take_word(cursor), .operation = negated ? SELECT_ABSENT : SELECT_EXISTS};
    if (!*out->key)
        return unexpected(*cursor, "a label key", err);
    for (size_t i = 0; i < COUNT(operators) && !negated; i++) {
        if (!operators[i].symbol || !((i == SELECT_EQUALS && take(cursor, "==")) || take(cursor, operators[i].symbol)))
            continue;
        out->operation = (SelectorOperator)i;
        if (operators[i].arity == SOME_VALUES)
            return parse_value_list(cursor, &out->values, err);
        VEC_PUSH(&out->values, take_word(cursor));
        break;
    }
    return 0;
}

int selector_parse(const char *text, Selector *out, Error *err) {
    *out = (Selector){0};
    const char *cursor = text_or(text, "");
    if (!cursor[strspn(cursor, SPACES)])
        return 0;
    do {
        Requirement requirement;
        int r = parse_requirement(&cursor, &requirement, err);
        if (r >= 0)
            r = selector_add(out, requirement, err);
        if (r < 0)
            return r;
    } while (take(&cursor, ","));
    return *cursor ? unexpected(cursor, "an operator (=, !=, in, notin, >, <) or ','", err) : 0;
}

static int add_expression(Selector *selector, const cJSON *expression, Error *err) {
    Requirement requirement = {.key = json_string(expression, "key"), .values = json_strings(expression, "values")};
    const cJSON *values = json_member(expression, "values");
    if (values && (!cJSON_IsArray(values) || (size_t)cJSON_GetArraySize(values) != requirement.values.count))
        return error_set(err, -EINVAL, "values must be a list of strings; put numbers and booleans in quotes");
    const char *name = text_or(json_string(expression, "operator"), "");
    for (size_t i = 0; i < COUNT(operators); i++)
        if (operators[i].expression && text_equal(operators[i].expression, name)) {
            requirement.operation = (SelectorOperator)i;
            return selector_add(selector, requirement, err);
        }
    return error_set(err, -EINVAL, "\"%s\" is not an operator: use In, NotIn, Exists or DoesNotExist", name);
}

static int add_label(Selector *selector, const cJSON *label, Error *err) {
    if (!cJSON_IsString(label))
        return error_set(err, -EINVAL, "the value of %s must be a string; put it in quotes", label->string);
    Requirement requirement = {.key = label->string, .operation = SELECT_EQUALS};
    VEC_PUSH(&requirement.values, label->valuestring);
    return selector_add(selector, requirement, err);
}

int selector_from_json(const cJSON *label_selector, Selector *out, Error *err) {
    *out = (Selector){0};
    const cJSON *labels = json_member(label_selector, "matchLabels");
    const cJSON *expressions = json_member(label_selector, "matchExpressions");
    /* A selector of the wrong shape must not read as the one that selects everything. */
    if ((label_selector && !cJSON_IsNull(label_selector) && !cJSON_IsObject(label_selector)) ||
        (labels && !cJSON_IsObject(labels)) || (expressions && !cJSON_IsArray(expressions)))
        return error_set(err, -EINVAL, "a selector has a map matchLabels, a list matchExpressions, or both");
    JSON_EACH(label, labels) {
        int r = add_label(out, label, err);
        if (r < 0)
            return error_wrap(err, r, "matchLabels");
    }
    size_t index = 0;
    JSON_EACH(expression, expressions) {
        int r = add_expression(out, expression, err);
        if (r < 0)
            return error_wrap(err, r, "matchExpressions[%zu]", index);
        index++;
    }
    return 0;
}

static const char *format_requirement(const Requirement *requirement) {
    const char *symbol = operators[requirement->operation].symbol;
    if (!symbol)
        return arena_printf("%s%s", requirement->operation == SELECT_ABSENT ? "!" : "", requirement->key);
    Strings values = {0};
    VEC_EACH(value, &requirement->values)
        strings_add_once(&values, *value);
    strings_sort(&values);
    if (operators[requirement->operation].arity == ONE_VALUE)
        return arena_printf("%s%s%s", requirement->key, symbol, strings_join(&values, ","));
    return arena_printf("%s %s (%s)", requirement->key, symbol, strings_join(&values, ","));
}

static int compare_requirements(const void *left, const void *right) {
    const Requirement *a = left, *b = right;
    int order = strcmp(a->key, b->key);
    return order ? order : strcmp(format_requirement(a), format_requirement(b));
}

char *selector_format(const Selector *selector) {
    Selector sorted = {0};
    VEC_EACH(requirement, selector)
        VEC_PUSH(&sorted, *requirement);
    VEC_SORT(&sorted, compare_requirements);
    Strings parts = {0};
    VEC_EACH(requirement, &sorted)
        VEC_PUSH(&parts, format_requirement(requirement));
    return strings_join(&parts, ",");
}

/* `value` is NULL when the label is absent. */
static bool satisfies(const Requirement *requirement, const char *value) {
    int64_t number, bound;
    switch (requirement->operation) {
    case SELECT_EQUALS:
    case SELECT_IN:
        return value && strings_contain(&requirement->values, value);
    case SELECT_NOT_EQUALS:
    case SELECT_NOT_IN:
        return !value || !strings_contain(&requirement->values, value);
    case SELECT_EXISTS:
        return value != NULL;
    case SELECT_ABSENT:
        return value == NULL;
    case SELECT_GREATER:
    case SELECT_LESS:
        if (!value || !text_to_int(value, &number) || !text_to_int(requirement->values.items[0], &bound))
            return false;
        return requirement->operation == SELECT_GREATER ? number > bound : number < bound;
    }
    return false;
}

bool selector_matches(const Selector *selector, const cJSON *labels) {
    VEC_EACH(requirement, selector)
        if (!satisfies(requirement, json_member_string(labels, requirement->key)))
            return false;
    return true;
}

bool selector_matches_text(const Selector *selector, JsonText labels) {
    VEC_EACH(requirement, selector)
        if (!satisfies(requirement, scan_string(scan_member(labels, requirement->key))))
            return false;
    return true;
}
