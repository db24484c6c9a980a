/* A file in a cluster is edited line by line, never printed anew, so comments and layout survive. */
#include "objects/config_file.h"

#include "base/text.h"
#include "base/yaml.h"
#include "model/data.h"

#define NOT_IN_URL "@/:?#&%\"{}\\"
#define NOT_IN_TEXT "#\"{}\\"

static int check_carried(const Component *component, const char *path, const char *forbidden, Error *err) {
    for (const char *c = text_or(json_string(component->account, path), ""); *c; c++)
        if ((unsigned char)*c <= ' ' || strchr(forbidden, *c))
            return error_set(err, -EINVAL,
                             "its config file cannot carry %s.%s of the cluster config; use no white space and none "
                             "of %s",
                             row_account_key(component->login_owner->row), path, forbidden);
    return 0;
}

static int check_logins(const Component *component, bool unquoted, Error *err) {
    static const char *const parts[] = {"username", "password", "database"};
    bool clickhouse = scope_holds(&component->scope, "row.clickhouse spec.clickhouse.host");
    int r = check_carried(component, "secondDatabase", NOT_IN_URL, err)
                ?: check_carried(component, "encryptionKey", "{}\\", err);
    ARRAY_EACH(part, parts) {
        r = r ?: check_carried(component, arena_printf("db.%s", *part), NOT_IN_URL, err);
        if (r == 0 && clickhouse)
            r = check_carried(component, arena_printf("clickhouse_conf.%s", *part), NOT_IN_URL "+;", err);
        if (r == 0 && unquoted)
            r = check_carried(component, *part, NOT_IN_TEXT, err);
    }
    return r;
}

static Strings groups_of(const Component *component) {
    Strings groups = {0};
    if (!json_bool(component->row, "config.standalone", false)) {
        VEC_PUSH(&groups, "common");
        if (json_get(component->account, "username"))
            VEC_PUSH(&groups, "login");
        if (json_get(component->account, "db"))
            VEC_PUSH(&groups, "database");
    }
    JSON_EACH(group, json_get(component->row, "config.include"))
        VEC_PUSH(&groups, group->valuestring);
    VEC_PUSH(&groups, component->name);
    return groups;
}

static int render_settings(const Component *component, ConfigFile *out, Error *err) {
    cJSON *settings = json_make("{}");
    Strings groups = groups_of(component);
    VEC_EACH(name, &groups) {
        JSON_EACH(section, data_get(DATA_CONFIG, *name)) {
            cJSON *values;
            int r = template_expand(section, &component->scope, &values, err);
            if (r < 0)
                return r;
            json_merge(settings, values);
            JSON_EACH(key, text_equal(section->string, "computed") ? section : NULL)
                strings_add_once(&out->computed, key->string);
        }
    }
    out->settings = settings;
    out->text = yaml_print(settings);
    return 0;
}

int config_file_render(const Component *component, ConfigFile *out, Error *err) {
    const char *format = json_string(component->row, "config.text");
    *out = (ConfigFile){.generated = json_bool(component->row, "config.generated", false)};
    int r = check_logins(component, format != NULL, err);
    if (r < 0 || !format)
        return r ?: render_settings(component, out, err);
    cJSON *pieces;
    r = template_expand(data_get(DATA_TEXTS, format), &component->scope, &pieces, err);
    Strings lines = json_strings(pieces, "");
    out->text = arena_printf("%s\n", strings_join(&lines, "\n"));
    return r;
}

static const char *plain_line(const char *line) {
    char *plain = text_trim(line), *to = plain;
    for (const char *from = plain; *from; from++)
        if (*from != ' ' && *from != '\t')
            *to++ = *from;
        else if (to[-1] != ' ')
            *to++ = ' ';
    *to = '\0';
    return *plain == '#' ? "" : plain;
}

Strings config_file_lines(const char *text) {
    Strings raw = strings_split(text, '\n'), lines = {0};
    VEC_EACH(line, &raw) {
        const char *plain = plain_line(*line);
        if (*plain)
            VEC_PUSH(&lines, plain);
    }
    return lines;
}

static bool same_lines(const Strings *a, const Strings *b) {
    return text_equal(strings_join(a, "\n"), strings_join(b, "\n"));
}

static int follow_lines(const ConfigFile *wanted, const char *base, const char *live, const char **out, Error *err) {
    Strings now = config_file_lines(wanted->text), before = config_file_lines(base), found = config_file_lines(live);
    if (same_lines(&now, &found) || (!wanted->generated && same_lines(&now, &before)))
        return 0;
    if (wanted->generated || same_lines(&found, &before)) {
        *out = wanted->text;
        return 0;
    }
    if (now.count != before.count)
        return error_set(err, -EINVAL,
                         "it was edited by hand, and the spec now changes its structure; save your edits, delete it, "
                         "and edit the new one");
    Strings lines = strings_split(live, '\n');
    VEC_EACH(line, &lines) {
        const char *plain = plain_line(*line);
        for (size_t i = 0; i < before.count; i++) {
            if (!text_equal(plain, before.items[i]) || text_equal(plain, now.items[i]))
                continue;
            *line = arena_printf("%.*s%s", (int)strspn(*line, " \t"), *line, now.items[i]);
            *out = NULL;
            break;
        }
    }
    *out = *out ?: strings_join(&lines, "\n");
    return 0;
}

static bool starts_member(const char *line, const char *key) {
    line = text_after(line, UTF8_BOM) ?: line;
    const char *rest = text_after(line + strspn(line, "\"'"), key);
    return rest && rest[strspn(rest, "\"' ")] == ':';
}

/* Replaces the lines of a top-level member, or adds them. A NULL value removes them. */
static const char *replace_member(const char *text, const char *key, const cJSON *value) {
    const char *fresh = value ? text_trim(yaml_print(json_make("{%s: %p}", key, value))) : NULL;
    Strings lines = strings_split(text, '\n'), kept = {0};
    bool inside = false;
    VEC_EACH(line, &lines) {
        inside = starts_member(*line, key) || (inside && (**line == ' ' || **line == '-'));
        if (!inside)
            VEC_PUSH(&kept, *line);
        else if (fresh)
            VEC_PUSH(&kept, text_ends_with(*line, "\r") ? arena_printf("%s\r", fresh) : fresh);
        fresh = inside ? NULL : fresh;
    }
    text = strings_join(&kept, "\n");
    return fresh ? arena_printf("%s%s%s\n", text, text_ends_with(text, "\n") ? "" : "\n", fresh) : text;
}

static cJSON *parse_mapping(const char *text) {
    cJSON *tree;
    return yaml_parse("config", text, strlen(text), &tree, NULL) == 0 && cJSON_IsObject(tree) ? tree : NULL;
}

static int follow_keys(const ConfigFile *wanted, const char *base, const char *live, const char **out, Error *err) {
    if (text_equal(wanted->text, base))
        return 0;
    const cJSON *before = parse_mapping(base);
    cJSON *expected = parse_mapping(live);
    VEC_EACH(key, &wanted->computed) {
        const cJSON *value = json_member(wanted->settings, *key), *old = json_member(before, *key);
        if (json_equal(value, old) || (expected && !json_equal(json_member(expected, *key), old)))
            continue;
        *out = replace_member(*out, *key, value);
        if (expected)
            json_set_member(expected, *key, json_copy(value));
    }
    if (*out != live && (!expected || !json_equal(parse_mapping(*out), expected)))
        return error_set(err, -EINVAL, "it must be a YAML mapping with each key at the start of a line; correct it");
    return 0;
}

int config_file_follow(const ConfigFile *wanted, const char *base, const char *live, const char **out, Error *err) {
    *out = live;
    return wanted->settings ? follow_keys(wanted, base, live, out, err) : follow_lines(wanted, base, live, out, err);
}
