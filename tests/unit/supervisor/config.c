/* The command line, the choice of daemons, and the --config file. */
#include "config.h"
#include "base/text.h"
#include "settings.h"
#include "support/fixture.h"

PLAIN_SUITE(settings);

static Roster installed(void) {
    test_file("registryd", "#!/bin/sh");
    test_file("tappd", "#!/bin/sh");
    test_file("upgraded", "#!/bin/sh");
    Roster roster;
    roster_init(&roster, test_path("."));
    return roster;
}

static const char *choose(const char *controllers) {
    Roster roster = installed();
    Strings words = strings_split(controllers, ','), chosen = {0};
    Error err;
    if (roster_choose(&roster, &words, &err) < 0)
        return arena_printf("error: %s", err.text);
    ARRAY_EACH(daemon, roster.daemons)
        if (daemon->chosen)
            VEC_PUSH(&chosen, daemon->name);
    return strings_join(&chosen, " ");
}

Test(settings, controllers_choose_among_the_installed_daemons) {
    cr_expect_str_eq(choose("*"), "registryd tappd upgraded");
    cr_expect_str_eq(choose("upgraded,tappd,tappd"), "tappd upgraded");
    cr_expect_str_eq(choose("-tappd,*"), "registryd upgraded");
    cr_expect_str_eq(choose("-tappd,-kcpd"), "registryd upgraded");
    cr_expect(strstr(choose("*,kcpd"), "kcpd is missing"));
    cr_expect(strstr(choose("-tapp"), "there is no daemon \"tapp\""));
    cr_expect(strstr(choose("tappd,-tappd"), "both chosen and left out"));
    cr_expect(strstr(choose(""), "no daemon is left"));
}

static const char *arguments_of(Roster *roster, const char *name) {
    ChildSpec *daemon = NULL;
    cr_assert_eq(roster_find(roster, name, &daemon, NULL), 0);
    return strings_join(&daemon->arguments, " ");
}

Test(settings, common_flags_are_passed_on_but_no_port_and_shards_only_where_they_apply) {
    char *argv[] = {"watchbilld", "--shards", "4", "-v2", "--dry-run", "--hang-timeout=1s", "--listen-address=:1"};
    Settings settings;
    cr_assert_eq(settings_parse(COUNT(argv), argv, &settings, NULL), 0);
    settings.roster = installed();
    settings_pass_on(&settings);
    cr_expect_str_eq(arguments_of(&settings.roster, "tappd"), "--listen-address= --shards=4 --v=2 --dry-run=true");
    cr_expect_str_eq(arguments_of(&settings.roster, "upgraded"), "--listen-address= --v=2 --dry-run=true");
}

Test(settings, a_config_reads_the_same_however_it_was_saved) {
    static const char *const texts[] = {
        "daemons:\n  tappd:\n    flags: {shards: 4, dry-run: true, label: [a b, c], kube-api-qps: 0.5}\n"
        "    environment: {REGION: 'eu 1'}\n    limits: {memory: 64Mi, open-files: 1024, core-size: 0}\n",
        "\xef\xbb\xbf# Ours.\r\n---\r\ndaemons:\r\n  kcpd:\r\n  tappd:\r\n    flags:\r\n      --shards: \"4\"\r\n"
        "      dry-run: yes # for now\r\n      label:\r\n      - a b\r\n      - c\r\n      kube-api-qps: 0.5\r\n---\r\n"
        "daemons: {tappd: {environment: {REGION: eu 1}, limits: {memory: 67108864, open-files: 1Ki, core-size: '0'}}}",
    };
    ARRAY_EACH(text, texts) {
        Roster roster = installed();
        Error err;
        cr_assert_eq(config_parse("c.yaml", *text, strlen(*text), &roster, &err), 0, "%s", err.text);
        const ChildSpec *tappd = &roster.daemons[1];
        cr_expect_str_eq(arguments_of(&roster, "tappd"),
                         "--shards=4 --dry-run=true --label=a b --label=c --kube-api-qps=0.5");
        cr_expect_str_eq(strings_join(&tappd->environment, "|"), "REGION=eu 1");
        cr_expect(tappd->memory.value == 64 << 20 && tappd->open_files.value == 1024 && tappd->core_size.set);
        cr_expect_eq(tappd->own_flags.count, 2);
        cr_expect_str_empty(arguments_of(&roster, "registryd"));
    }
}

Test(settings, a_config_may_share_flags_through_an_anchor_and_override_one) {
    const char *text = "daemons:\n  kcpd: {flags: &all {v: 1, workers: 2}}\n  tappd: {flags: {<<: *all, workers: 8}}";
    Roster roster = installed();
    Error err;
    cr_assert_eq(config_parse("c.yaml", text, strlen(text), &roster, &err), 0, "%s", err.text);
    cr_expect_str_eq(arguments_of(&roster, "tappd"), "--v=1 --workers=8");
}

Test(settings, a_config_error_names_the_file_the_line_and_the_key) {
    static const struct {
        const char *text, *want;
    } rows[] = {
        {"- a", "c.yaml:1: the document: expected a mapping"},
        {"\ndemons: {}", "c.yaml:2: demons: unknown key; expected daemons"},
        {"daemons:\n  tapp: {}", "c.yaml:2: daemons.tapp: there is no daemon"},
        {"daemons:\n  tappd:\n    env: {}", "c.yaml:3: daemons.tappd.env: unknown key"},
        {"daemons:\n  tappd:\n    flags: [--v=1]", "c.yaml:3: daemons.tappd.flags: expected a mapping"},
        {"daemons:\n  tappd:\n    flags:\n      workers: many", "c.yaml:4: daemons.tappd.flags.workers: \"many\""},
        {"daemons: {tappd: {flags: {workers: }}}", "c.yaml:1: daemons.tappd.flags.workers: expected a text"},
        {"daemons: {tappd: {flags: {context: b}}}", "c.yaml:1: daemons.tappd.flags.context: it cannot differ"},
        {"daemons: {tappd: {flags: {help: true}}}", "c.yaml:1: daemons.tappd.flags.help: the daemon would exit"},
        {"daemons: {upgraded: {flags: {shards: 2}}}", "c.yaml:1: daemons.upgraded.flags.shards: upgraded has one"},
        {"daemons: {tappd: {environment: {PIN: 0644}}}", "c.yaml:1: daemons.tappd.environment.PIN: expected a text"},
        {"daemons: {tappd: {environment: {KUBECONFIG: x}}}", "c.yaml:1: daemons.tappd.environment.KUBECONFIG: it"},
        {"daemons: {tappd: {limits: {memory: 64MB}}}", "c.yaml:1: daemons.tappd.limits.memory: expected a size"},
        {"daemons: {tappd: {limits: {memory: 64m}}}", "c.yaml:1: daemons.tappd.limits.memory: expected a size"},
        {"daemons: {tappd: {limits: {cpu: 1}}}", "c.yaml:1: daemons.tappd.limits.cpu: unknown key"},
        {"daemons:\n  tappd: {flags: {dry-run: true}}\n  kcpd:\n  tappd: {}",
         "c.yaml:4: tappd: line 2 has this key too"},
        {"daemons:\n---\ndaemons: {tappd: {flags: {v: 1,\n 'v': 2}}}", "c.yaml:4: v: line 3 has this key too"},
        {"{\"daemons\": {},\n\"daemons\": {}}", "c.yaml:2: daemons: line 1 has this key too"},
        {"daemons:\n\ttappd: {}", "c.yaml:2: "},
    };
    ARRAY_EACH(row, rows) {
        Roster roster = installed();
        Error err = {""};
        cr_expect_lt(config_parse("c.yaml", row->text, strlen(row->text), &roster, &err), 0, "%s", row->text);
        cr_expect(text_after(err.text, row->want), "%s", err.text);
    }
}
