/* Command lines. */
#include "base/clock.h"
#include "base/flags.h"
#include "samples.h"

typedef struct Settings {
    const char *name;
    bool elect;
    int verbosity, workers;
    double qps;
    uint64_t period;
    Strings controllers, headers;
} Settings;

static const Flag flags[] = {
    {"name", flag_string, offsetof(Settings, name), NULL, "A name"},
    {"leader-elect", flag_bool, offsetof(Settings, elect), "true", "Elect"},
    {"v", flag_count, offsetof(Settings, verbosity), "0", "Verbosity"},
    {"workers", flag_positive, offsetof(Settings, workers), "4", "Workers"},
    {"qps", flag_number, offsetof(Settings, qps), "20", "Rate"},
    {"leader-elect-retry-period", flag_duration, offsetof(Settings, period), "2s", "Period"},
    {"controllers", flag_list, offsetof(Settings, controllers), "*", "Controllers"},
    {"daemons", flag_list, offsetof(Settings, controllers)},
    {"header", flag_repeated, offsetof(Settings, headers), NULL, "Header"},
    {0},
};

static int parse(const char *words, Settings *settings, CommandLine *line, Error *err) {
    Strings argv = strings_split(text_trim(arena_printf("program %s", words)), ' ');
    *settings = (Settings){0};
    return flags_parse(&(FlagSet){flags, settings}, 1, (int)argv.count, (char **)argv.items, line, err);
}

Test(flags, take_their_defaults) {
    ARENA_SCOPE(arena);
    Settings settings;
    CommandLine line;
    cr_assert_eq(parse("", &settings, &line, NULL), 0);
    cr_expect(settings.elect && settings.workers == 4 && settings.period == 2 * SECOND && !settings.name);
    cr_expect(strings_contain(&settings.controllers, "*") && !flags_given(&line, "workers") && !line.help);
}

Test(flags, are_read_in_every_syntax) {
    ARENA_SCOPE(arena);
    static const char *const rows[] = {"-v 2", "-v=2", "-v2", "--v=2", "--v 2", "-v 1 -v 2"};
    Settings settings;
    CommandLine line;
    ARRAY_EACH(row, rows)
        cr_expect(parse(*row, &settings, &line, NULL) == 0 && settings.verbosity == 2 && flags_given(&line, "v"), "%s",
                  *row);
    cr_assert_eq(
        parse("one --leader-elect false -name=a=b --qps -0.5 - -h --version -- --workers", &settings, &line, NULL), 0);
    cr_expect(settings.elect && settings.qps == -0.5 && line.help && line.version);
    expect_text(settings.name, "a=b", "a value with =");
    expect_text(strings_join(&line.arguments, " "), "one false - --workers", "arguments");
}

Test(flags, a_list_replaces_its_default_once_and_then_grows) {
    ARENA_SCOPE(arena);
    Settings settings;
    CommandLine line;
    cr_assert_eq(parse("--controllers=a,b --daemons -c --header=x,y --header=z", &settings, &line, NULL), 0);
    expect_text(strings_join(&settings.controllers, "|"), "a|b|-c", "a list and its alias");
    expect_text(strings_join(&settings.headers, "|"), "x,y|z", "repeated");
}

Test(flags, errors_name_the_flag_and_the_remedy) {
    ARENA_SCOPE(arena);
    static const char *const rows[][2] = {
        {"--leader-elect-retry-period=2", "--leader-elect-retry-period: \"2\" has no unit; write 2s"},
        {"--workers=0", "--workers: \"0\" is not a whole number of 1 or more"},
        {"-v 3000000000", "-v: \"3000000000\" is too large; the limit is 2147483647"},
        {"--qps=nan", "--qps: \"nan\" is not a number"},
        {"--leader-elect=maybe", "--leader-elect: \"maybe\" is neither true nor false"},
        {"--name", "--name needs a value"},
        {"--wrokers=2", "unknown flag --wrokers; did you mean --workers?"},
        {"--token=secret", "unknown flag --token; --help lists the flags"},
    };
    ARRAY_EACH(row, rows) {
        Error err = {0};
        cr_expect_eq(parse((*row)[0], &(Settings){0}, &(CommandLine){0}, &err), -EINVAL);
        expect_text(err.text, (*row)[1], (*row)[0]);
    }
}

Test(flags, an_earlier_set_wins_in_parsing_and_in_help) {
    ARENA_SCOPE(arena);
    static const Flag own[] = {{"workers", flag_positive, 0, "1", "Own workers"}, {0}};
    int workers = 0;
    Settings settings = {0};
    const FlagSet sets[] = {{own, &workers}, {flags, &settings}};
    cr_assert_eq(flags_parse(sets, 2, 2, (char *[]){"program", "--workers=9"}, &(CommandLine){0}, NULL), 0);
    cr_expect(workers == 9 && settings.workers == 4);
    char help[2000] = {0};
    FILE *out = fmemopen(help, sizeof help - 1, "w");
    flags_print_help(out, sets, 2);
    fclose(out);
    cr_expect(text_after(help, "  --workers=N\n        Own workers (default 1)\n"), "%s", help);
    cr_expect(strstr(help, "--help") && !strstr(help, "(default 4)") && !strstr(help, "--daemons"), "%s", help);
}
