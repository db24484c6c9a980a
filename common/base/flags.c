/* Command-line flags. An error names the flag; only the flag's own parser may quote its value. */
#include "base/flags.h"

#include "base/clock.h"
#include "base/text.h"
#include <ctype.h>
#include <limits.h>
#include <math.h>

int flag_string(const char *text, void *field, UNUSED Error *err) {
    *(const char **)field = text;
    return 0;
}

int flag_bool(const char *text, void *field, Error *err) {
    bool yes = !strcasecmp(text, "true") || !strcasecmp(text, "t") || text_equal(text, "1");
    bool no = !strcasecmp(text, "false") || !strcasecmp(text, "f") || text_equal(text, "0");
    if (!yes && !no)
        return error_set(err, -EINVAL, "\"%s\" is neither true nor false", text);
    *(bool *)field = yes;
    return 0;
}

static int parse_int_from(int least, const char *text, int *field, Error *err) {
    int64_t value;
    if (!text_to_int(text, &value) || value < least)
        return error_set(err, -EINVAL, "\"%s\" is not a whole number of %d or more", text, least);
    if (value > INT_MAX)
        return error_set(err, -EINVAL, "\"%s\" is too large; the limit is %d", text, INT_MAX);
    *field = (int)value;
    return 0;
}

int flag_count(const char *text, void *field, Error *err) {
    return parse_int_from(0, text, field, err);
}

int flag_positive(const char *text, void *field, Error *err) {
    return parse_int_from(1, text, field, err);
}

int flag_number(const char *text, void *field, Error *err) {
    char *end;
    double value = strtod(text, &end);
    if (end == text || *end || !isfinite(value))
        return error_set(err, -EINVAL, "\"%s\" is not a number", text);
    *(double *)field = value;
    return 0;
}

int flag_duration(const char *text, void *field, Error *err) {
    return duration_parse(text, field, err);
}

int flag_list(const char *text, void *field, UNUSED Error *err) {
    Strings parts = strings_split(text, ',');
    VEC_EACH(part, &parts) {
        const char *item = text_trim(*part);
        if (*item)
            VEC_PUSH((Strings *)field, item);
    }
    return 0;
}

int flag_repeated(const char *text, void *field, UNUSED Error *err) {
    VEC_PUSH((Strings *)field, text);
    return 0;
}

/* A row of a table, with the field that it fills. */
typedef struct BoundFlag {
    const Flag *flag;
    void *field;
    bool given;
} BoundFlag;

typedef VEC(BoundFlag) BoundFlags;

static const Flag builtin_flags[] = {
    {"help", flag_bool, offsetof(CommandLine, help), NULL, "Print this help"},
    {"h", flag_bool, offsetof(CommandLine, help)},
    {"version", flag_bool, offsetof(CommandLine, version), NULL, "Print the version"},
    {0},
};

static BoundFlag *find_option(const BoundFlags *options, const char *name) {
    VEC_EACH(option, options)
        if (text_equal(option->flag->name, name))
            return option;
    return NULL;
}

static void add_options(BoundFlags *options, const FlagSet *set) {
    for (const Flag *flag = set->flags; flag && flag->name; flag++)
        VEC_PUSH(options, (BoundFlag){flag, set->options ? (char *)set->options + flag->offset : NULL});
}

static BoundFlags list_options(const FlagSet *sets, size_t set_count, CommandLine *line) {
    BoundFlags options = {0};
    for (size_t i = 0; i < set_count; i++)
        add_options(&options, &sets[i]);
    add_options(&options, &(FlagSet){builtin_flags, line});
    return options;
}

static const char *dashed(const char *name) {
    return arena_printf("%s%s", strlen(name) == 1 ? "-" : "--", name);
}

static size_t edit_distance(const char *a, const char *b) {
    size_t width = strlen(b), *row = arena_array(width + 1, sizeof *row);
    for (size_t i = 0; i <= width; i++)
        row[i] = i;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= width; i++) {
            size_t best = MIN(diagonal + (*a != b[i - 1]), MIN(row[i], row[i - 1]) + 1);
            diagonal = row[i];
            row[i] = best;
        }
    }
    return row[width];
}

static int refuse_unknown(const BoundFlags *options, const char *name, Error *err) {
    const char *nearest = NULL;
    size_t limit = strlen(name) / 3 + 1, least = SIZE_MAX;
    VEC_EACH(option, options) {
        const char *known = option->flag->name;
        size_t distance = edit_distance(name, known);
        bool similar = distance <= limit || strstr(known, name);
        if (option->flag->help && strlen(name) > 2 && similar && distance < least) {
            nearest = known;
            least = distance;
        }
    }
    if (nearest)
        return error_set(err, -EINVAL, "unknown flag %s; did you mean %s?", dashed(name), dashed(nearest));
    return error_set(err, -EINVAL, "unknown flag %s; --help lists the flags", dashed(name));
}

static int store(const BoundFlag *option, const char *value, Error *err) {
    int r = option->flag->parse(value, option->field, err);
    return r < 0 ? error_wrap(err, r, "%s", dashed(option->flag->name)) : 0;
}

/* Backwards, so that an earlier set has the last word on a field that two rows share. */
static int set_defaults(const BoundFlags *options, Error *err) {
    for (size_t i = options->count; i-- > 0;) {
        const BoundFlag *option = &options->items[i];
        if (!option->flag->fallback)
            continue;
        if (option->flag->parse == flag_list || option->flag->parse == flag_repeated)
            *(Strings *)option->field = (Strings){0};
        int r = store(option, option->flag->fallback, err);
        if (r < 0)
            return r;
    }
    return 0;
}

static bool field_was_given(const BoundFlags *options, const void *field) {
    VEC_EACH(option, options)
        if (option->given && option->field == field)
            return true;
    return false;
}

/* Parses the flag in words[0], whose value may be words[1]. Returns the number of words that it took. */
static int parse_flag(const BoundFlags *options, char **words, int word_count, CommandLine *out, Error *err) {
    const char *text = words[0] + (words[0][1] == '-' ? 2 : 1), *equals = strchrnul(text, '=');
    const char *name = arena_copy(text, (size_t)(equals - text)), *value = *equals ? equals + 1 : NULL;
    BoundFlag *option = find_option(options, name);
    if (!option && *text && isdigit((unsigned char)text[1])) { /* -v2 */
        option = find_option(options, arena_copy(text, 1));
        value = text + 1;
    }
    if (!option)
        return refuse_unknown(options, name, err);
    bool takes_next = !value && option->flag->parse != flag_bool;
    if (takes_next && word_count < 2)
        return error_set(err, -EINVAL, "%s needs a value", dashed(name));
    if (!value)
        value = takes_next ? words[1] : "true";
    if (option->flag->parse == flag_list && !field_was_given(options, option->field))
        *(Strings *)option->field = (Strings){0};
    option->given = true;
    VEC_PUSH(&out->given, (FlagUse){option->flag, value});
    int r = store(option, value, err);
    return r < 0 ? r : 1 + takes_next;
}

int flags_parse(const FlagSet *sets, size_t set_count, int argc, char **argv, CommandLine *out, Error *err) {
    *out = (CommandLine){0};
    BoundFlags options = list_options(sets, set_count, out);
    int r = set_defaults(&options, err);
    bool flags_ended = false;
    for (int i = 1; r >= 0 && i < argc; i += r) {
        r = 1;
        if (flags_ended || argv[i][0] != '-' || !argv[i][1])
            VEC_PUSH(&out->arguments, argv[i]);
        else if (text_equal(argv[i], "--"))
            flags_ended = true;
        else
            r = parse_flag(&options, argv + i, argc - i, out, err);
    }
    return MIN(r, 0);
}

bool flags_given(const CommandLine *line, const char *name) {
    VEC_EACH(use, &line->given)
        if (text_equal(use->flag->name, name))
            return true;
    return false;
}

static const char *value_hint(const Flag *flag) {
    static const struct {
        FlagParser *parse;
        const char *hint;
    } hints[] = {{flag_bool, ""},          {flag_count, "=N"},           {flag_positive, "=N"},
                 {flag_number, "=NUMBER"}, {flag_duration, "=DURATION"}, {flag_list, "=A,B"}};
    ARRAY_EACH(row, hints)
        if (row->parse == flag->parse)
            return row->hint;
    return "=VALUE";
}

void flags_print_help(FILE *out, const FlagSet *sets, size_t set_count) {
    ARENA_SCOPE(scratch);
    BoundFlags options = list_options(sets, set_count, NULL);
    VEC_EACH(option, &options) {
        const Flag *flag = option->flag;
        if (!flag->help || find_option(&options, flag->name) != option)
            continue;
        fprintf(out, "  %s%s\n        %s", dashed(flag->name), value_hint(flag), flag->help);
        if (!text_empty(flag->fallback))
            fprintf(out, " (default %s)", flag->fallback);
        fputc('\n', out);
    }
}
