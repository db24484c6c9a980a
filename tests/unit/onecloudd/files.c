/* Templates, config files and the cluster config. */
#include "world.h"

#include "model/accounts.h"
#include "objects/config_file.h"

PLAIN_SUITE(files);

Test(files, a_template_is_filled_in_and_never_reads_a_value_as_one) {
    static const char *const rows[][2] = {
        {"{a: '${one}', b: '${none}', c: 'x${list}${none?}'}", "{a: 1, c: xp q}"},
        {"['${none|text}', [x, '${list}']]", "['${one}', x, p, q]"},
        {"[{$when: 'one !none', a: b}, {$when: text=no, $then: 1, $else: 2}]", "[{a: b}, 2]"},
        {"{$each: list, $then: '-${item}'}", "[-p, -q]"},
    };
    Scope scope = {yaml("{one: 1, text: '${one}', list: [p, q]}")};
    cJSON *out;
    ARRAY_EACH(row, rows) {
        cr_assert_eq(template_expand(yaml("%s", (*row)[0]), &scope, &out, NULL), 0);
        cr_expect(json_equal(out, yaml("%s", (*row)[1])), "%s gave %s", (*row)[0], json_print(out));
    }
    Error err;
    cr_assert_eq(template_expand(yaml("x${none}"), &scope, &out, &err), -ENODATA);
    cr_assert_str_eq(err.text, "none is not set");
}

static ConfigFile file_of(const char *spec, const char *component) {
    ConfigFile file;
    cr_assert_eq(config_file_render(model_find(model_of(spec, NULL, NULL), component), &file, NULL), 0);
    return file;
}

Test(files, a_computed_key_follows_and_all_else_stays_as_it_was_saved) {
    static const struct {
        const char *why, *live, *after;
    } rows[] = {
        {"plain", "region: old\nport: 1\n", "region: new\nport: 1\n"},
        {"edited by hand", "region: mine\n", "region: mine\n"},
        {"comments", "# a\nregion: old\n\n# b\nx: 1 # c\n", "# a\nregion: new\n\n# b\nx: 1 # c\n"},
        {"CRLF", "x: 1\r\nregion: old\r\n", "x: 1\r\nregion: new\r\n"},
        {"a BOM", UTF8_BOM "region: old\n", "region: new\n"},
        {"quoted, with no last line end", "---\n'region': \"old\"", "---\nregion: new"},
        {"a longer key", "region_x: old\nregion: old\n", "region_x: old\nregion: new\n"},
        {"the last member, then the document's end", "region: old\n...\n", "region: new\n...\n"},
        {"flow style", "{region: old}", NULL},
        {"broken", "region: [", NULL},
    };
    ConfigFile wanted = {"region: new\n", yaml("{region: new}"), strings_split("region", ' ')};
    ARRAY_EACH(row, rows) {
        const char *after;
        int r = config_file_follow(&wanted, "region: old\n", row->live, &after, NULL);
        cr_expect_eq(r, row->after ? 0 : -EINVAL, "%s", row->why);
        if (r == 0 && row->after)
            cr_expect_str_eq(after, row->after, "%s: %s", row->why, after);
    }
}

Test(files, nginx_follows_a_port_around_hand_edits_but_not_a_new_structure) {
    const char *base = file_of("{}", "web").text, *after;
    const char *live = text_replace(base, "gzip on;", "gzip off;\n    # ours");
    ConfigFile wanted = file_of("{webconsole: {service: {nodePort: 31899}}}", "web");
    cr_assert_eq(config_file_follow(&wanted, base, live, &after, NULL), 0);
    cr_assert_str_eq(after, text_replace(live, ":30899", ":31899"));
    wanted = file_of("{web: {useHTTP: true}}", "web");
    cr_assert_eq(config_file_follow(&wanted, base, live, &after, NULL), -EINVAL);
}

Test(files, logins_are_read_back_from_every_format) {
    static const char *const components[] = {"region", "region-dns", "itsm", "onecloud-service-operator"};
    const Model *model = model_of("{clickhouse: {host: ch}, mysql: {host: '::1'}}", NULL, NULL);
    ARRAY_EACH(name, components) {
        const Component *component = model_find(model, *name);
        ConfigFile file;
        cr_assert_eq(config_file_render(component, &file, NULL), 0);
        const char *texts[] = {file.text, arena_printf(UTF8_BOM "%s", text_replace(file.text, "\n", "\r\n"))};
        ARRAY_EACH(text, texts) {
            const cJSON *found = accounts_in_file(*text);
            cr_expect(json_contains(component->account, found) && json_get(found, "password"), "%s: %s", *name,
                      json_print(found));
            cr_expect_eq(!json_get(found, "db.password"), !json_get(component->account, "db"), "%s", *name);
        }
    }
}

Test(files, a_damaged_cluster_config_is_refused_without_quoting_it) {
    static const char *const texts[] = {"[secret]",
                                        "region: secret",
                                        "region: {password: 123456}",
                                        "region: {password: 'secret",
                                        "region: {db: secret}",
                                        "region: {clickhouse_conf: [secret]}"};
    ARRAY_EACH(text, texts) {
        cJSON *accounts;
        Error err;
        cr_expect_eq(accounts_parse(*text, &accounts, &err), -EINVAL, "%s", *text);
        cr_expect(!strstr(err.text, "secret") && !strstr(err.text, "123456"), "%s", err.text);
    }
}

Test(files, a_value_cannot_add_a_line_to_a_file_without_quoting) {
    static const char *const keys[] = {"password", "secondDatabase", "encryptionKey"};
    ARRAY_EACH(key, keys) {
        const Component *itsm = model_find(model_of("{}", NULL, NULL), "itsm");
        json_set_string((cJSON *)itsm->account, *key, "a\ndebug=true");
        cr_expect_eq(config_file_render(itsm, &(ConfigFile){0}, NULL), -EINVAL, "%s", *key);
    }
}
