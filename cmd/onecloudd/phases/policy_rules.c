/* A rule is a sign and a dotted path. Rules are applied in order to a tree of service, resource and action. */
#include "phases/policy_rules.h"

#include "base/text.h"
#include "model/data.h"

typedef struct Level {
    const char *prefix, *scope;
} Level;

static const Level levels[] = {{"sys", "system"}, {"domain", "domain"}, {"project", "project"}};

/* Adds each choice of the braces in `pattern`. They do not nest. */
static void expand_braces(const char *pattern, Strings *out) {
    const char *open = strchr(pattern, '{'), *close = open ? strchr(open, '}') : NULL;
    if (!close) {
        VEC_PUSH(out, pattern);
        return;
    }
    Strings choices = strings_split(arena_copy(open + 1, close - open - 1), ',');
    VEC_EACH(choice, &choices)
        expand_braces(arena_printf("%.*s%s%s", (int)(open - pattern), pattern, *choice, close + 1), out);
}

static Strings expand_all(const cJSON *patterns) {
    Strings all = {0};
    JSON_EACH(pattern, patterns)
        expand_braces(pattern->valuestring, &all);
    return all;
}

static void apply(cJSON *rules, char sign, const char *pattern) {
    Strings paths = {0};
    expand_braces(pattern, &paths);
    VEC_EACH(path, &paths)
        json_set_string(rules, *path, sign == '+' ? "allow" : "deny");
}

static void apply_variant(cJSON *rules, const char *variant, const char *resource) {
    JSON_EACH(rule, json_member(data_get(DATA_POLICIES, "variants"), variant)) {
        const char *actions = rule->valuestring + 1;
        /* To allow all of a service, its name alone is enough. */
        const char *whole = text_ends_with(resource, ".*") ? arena_copy(resource, strlen(resource) - 2) : resource;
        apply(rules, rule->valuestring[0], *actions ? arena_printf("%s.%s", resource, actions) : whole);
    }
}

static void apply_editor_exceptions(cJSON *rules, const Strings *resources) {
    JSON_EACH(exception, data_get(DATA_POLICIES, "editorExceptions")) {
        const char *resource = exception->string;
        const char *service = arena_printf("%.*s.*", (int)strcspn(resource, "."), resource);
        if (strings_contain(resources, resource) || strings_contain(resources, service) ||
            strings_contain(resources, "*.*")) {
            apply_variant(rules, "editor", resource);
            apply(rules, '-', arena_printf("%s.perform.%s", resource, exception->valuestring));
        }
    }
}

static cJSON *family_policy(const cJSON *family, const Level *level, const char *variant) {
    cJSON *rules = json_make("{}");
    Strings resources = expand_all(json_get(family, "resources")), read_only = expand_all(json_get(family, "readOnly"));
    VEC_EACH(resource, &resources)
        apply_variant(rules, variant, *resource);
    VEC_EACH(resource, &read_only)
        apply_variant(rules, "viewer", *resource);
    if (text_equal(variant, "editor"))
        apply_editor_exceptions(rules, &resources);

    Strings words = {0};
    if (!text_equal(json_string(family, "lowest"), "system"))
        VEC_PUSH(&words, level->prefix);
    if (!text_empty(json_string(family, "name")))
        VEC_PUSH(&words, json_string(family, "name"));
    VEC_PUSH(&words, variant);
    const char *name = strings_join(&words, "-");
    return json_make("{'name': %s, 'scope': %s, 'rules': %p}",
                     json_member_string(data_get(DATA_POLICIES, "renamed"), name) ?: name, level->scope, rules);
}

static cJSON *listed_policy(const cJSON *entry, const char *name) {
    cJSON *rules = json_make("{}");
    JSON_EACH(rule, json_get(entry, "rules"))
        apply(rules, rule->valuestring[0], rule->valuestring + 1);
    const char *scope = "project";
    ARRAY_EACH(level, levels)
        if (text_after(name, level->prefix))
            scope = level->scope;
    return json_make("{'name': %s, 'scope': %s, 'rules': %p}", name, scope, rules);
}

int policies_each(int (*visit)(void *context, const cJSON *policy, Error *err), void *context, Error *err) {
    int r = 0;
    JSON_EACH(family, data_get(DATA_POLICIES, "families")) {
        ARRAY_EACH(level, levels) {
            JSON_EACH(variant, data_get(DATA_POLICIES, "variants")) {
                ARENA_SCOPE(scratch);
                r = r ?: visit(context, family_policy(family, level, variant->string), err);
            }
            if (text_equal(level->scope, json_string(family, "lowest")))
                break;
        }
    }
    JSON_EACH(entry, data_get(DATA_POLICIES, "policies")) {
        ARENA_SCOPE(scratch);
        Strings names = {0};
        expand_braces(json_string(entry, "names"), &names);
        VEC_EACH(name, &names)
            r = r ?: visit(context, listed_policy(entry, *name), err);
    }
    return r;
}
