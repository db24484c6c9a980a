/* Expands templates; see template.h. */
#include "model/template.h"

#include "base/text.h"

typedef struct Expansion {
    const Scope *scope;
    const char **missing; /* the first required path that had no value */
} Expansion;

static bool is_absent(const cJSON *value) {
    return !value || (cJSON_IsString(value) && !*value->valuestring) || (cJSON_IsArray(value) && !value->child);
}

const cJSON *scope_get(const Scope *scope, const char *path) {
    for (; scope; scope = scope->outer) {
        const cJSON *value = json_get(scope->values, path);
        if (!is_absent(value))
            return value;
    }
    return NULL;
}

const char *scope_string(const Scope *scope, const char *path) {
    return json_string(scope_get(scope, path), "");
}

static bool term_holds(const Scope *scope, const char *term) {
    if (*term == '!')
        return !term_holds(scope, term + 1);
    const char *equals = strchr(term, '=');
    if (equals)
        return text_equal(scope_string(scope, arena_copy(term, equals - term)), equals + 1);
    const cJSON *value = scope_get(scope, term);
    return value && !cJSON_IsFalse(value);
}

bool scope_holds(const Scope *scope, const char *condition) {
    Strings terms = strings_split(condition, ' ');
    VEC_EACH(term, &terms)
        if (!term_holds(scope, *term))
            return false;
    return true;
}

/* `start` and `end` enclose what stands between ${ and }. */
static const cJSON *look_up(Expansion expansion, const char *start, const char *end, bool required) {
    bool marked = end[-1] == '!', may_be_empty = end[-1] == '?';
    Strings paths = strings_split(arena_copy(start, end - start - (marked || may_be_empty)), '|');
    VEC_EACH(path, &paths) {
        const cJSON *value = scope_get(expansion.scope, *path);
        if (value)
            return value;
    }
    if ((required || marked) && !may_be_empty && !*expansion.missing && paths.count > 0)
        *expansion.missing = paths.items[paths.count - 1];
    return NULL;
}

static const char *as_text(const cJSON *value) {
    if (cJSON_IsArray(value)) {
        Strings words = json_strings(value, "");
        return strings_join(&words, " ");
    }
    return !value ? "" : cJSON_IsString(value) ? value->valuestring : json_print(value);
}

static cJSON *expand_string(Expansion expansion, const char *text) {
    AUTO(buf_release) Buf out = {0};
    const char *rest = text, *open, *close;
    while ((open = strstr(rest, "${")) && (close = strchr(open, '}'))) {
        if (open == text && !close[1])
            return json_copy(look_up(expansion, open + 2, close, false));
        buf_append(&out, rest, open - rest);
        buf_puts(&out, as_text(look_up(expansion, open + 2, close, true)));
        rest = close + 1;
    }
    if (rest == text)
        return cJSON_CreateString(text);
    buf_puts(&out, rest);
    return cJSON_CreateString(buf_text(&out));
}

static void splice(cJSON *array, cJSON *value) {
    if (!cJSON_IsArray(value))
        cJSON_AddItemToArray(array, value); /* which ignores NULL */
    else
        while (value->child)
            cJSON_AddItemToArray(array, cJSON_DetachItemViaPointer(value, value->child));
}

static cJSON *expand(Expansion expansion, const cJSON *template);

static cJSON *expand_object(Expansion expansion, const cJSON *template) {
    const cJSON *then = json_member(template, "$then");
    if (!scope_holds(expansion.scope, json_member_string(template, "$when")))
        return expand(expansion, json_member(template, "$else"));
    const char *each = json_member_string(template, "$each");
    if (each) {
        cJSON *array = cJSON_CreateArray();
        JSON_EACH(item, scope_get(expansion.scope, each)) {
            Scope inner = {json_make("{'item': %p}", item), expansion.scope};
            splice(array, expand((Expansion){&inner, expansion.missing}, then));
        }
        return array;
    }
    if (then)
        return expand(expansion, then);
    cJSON *object = cJSON_CreateObject();
    JSON_EACH(member, template)
        if (member->string[0] != '$')
            json_set_member(object, member->string, expand(expansion, member));
    return object;
}

static cJSON *expand(Expansion expansion, const cJSON *template) {
    if (!template)
        return NULL;
    if (cJSON_IsString(template))
        return expand_string(expansion, template->valuestring);
    if (cJSON_IsObject(template))
        return expand_object(expansion, template);
    if (!cJSON_IsArray(template))
        return json_copy(template);
    cJSON *array = cJSON_CreateArray();
    JSON_EACH(element, template)
        splice(array, expand(expansion, element));
    return array;
}

int template_expand(const cJSON *template, const Scope *scope, cJSON **out, Error *err) {
    const char *missing = NULL;
    *out = expand((Expansion){scope, &missing}, template);
    return missing ? error_set(err, -ENODATA, "%s is not set", missing) : 0;
}

cJSON *template_value(const cJSON *template, const Scope *scope) {
    cJSON *value;
    template_expand(template, scope, &value, NULL);
    return value;
}
