#include "options.h"

#include "base/text.h"
#include "commands.h"
#include "kube/names.h"
#include "kube/selector.h"
#include "output.h"

const Command commands[COMMAND_COUNT] = {
    {"status", "Show who leads each daemon and shard, and the objects that are not Ready", "output o lease-namespace",
     .run = show_status},
    {"rollout status", "Follow a rollout until it ends", "watch w", CAN_FOLLOW, follow_rollout},
    {"rollout history", "List the revisions, or show one", "output o revision", HAS_REVISIONS, show_history},
    {"rollout undo", "Go back to an earlier revision", "to-revision dry-run", HAS_REVISIONS, undo_rollout,
     .writes = true},
    {"rollout pause", "Start no further update", "dry-run", CAN_PAUSE, pause_rollout, .writes = true},
    {"rollout resume", "End a pause", "dry-run", CAN_PAUSE, resume_rollout, .writes = true},
};

#define SHARED_FLAGS "namespace n all-namespaces A selector l kubeconfig context timeout request-timeout v"

static int flag_format(const char *text, void *field, Error *err) {
    if (!text_equal(text, "json") && !text_equal(text, "yaml"))
        return error_set(err, -EINVAL, "\"%s\" is no output format; write json or yaml", text);
    *(Format *)field = text_equal(text, "json") ? FORMAT_JSON : FORMAT_YAML;
    return 0;
}

static int flag_dry_run(const char *text, void *field, Error *err) {
    static const char *const names[] = {
        [DRY_RUN_NONE] = "none", [DRY_RUN_CLIENT] = "client", [DRY_RUN_SERVER] = "server"};
    for (DryRun mode = DRY_RUN_NONE; mode < COUNT(names); mode++)
        if (text_equal(text, names[mode])) {
            *(DryRun *)field = mode;
            return 0;
        }
    return error_set(err, -EINVAL, "\"%s\" is no mode; write --dry-run=client, server or none", text);
}

/* As for kubectl, an empty value is no value. */
static int flag_namespace_name(const char *text, void *field, Error *err) {
    int r = text_empty(text) ? 0 : name_check_dns_label(text, err);
    return r < 0 || text_empty(text) ? r : flag_string(text, field, err);
}

static int flag_selector(const char *text, void *field, Error *err) {
    Selector selector;
    int r = selector_parse(text, &selector, err);
    return r < 0 ? r : flag_string(text_or(text_trim(text), NULL), field, err);
}

#define AT(field) offsetof(Options, field)

static const Flag all_flags[] = {
    {"watch", flag_bool, AT(watch), "true", "(-w) If false, report the present state and exit"},
    {"w", flag_bool, AT(watch)},
    {"revision", flag_count, AT(revision), NULL, "Show this revision's templates"},
    {"to-revision", flag_count, AT(to_revision), NULL, "The revision to go back to; the previous one if unset"},
    {"dry-run", flag_dry_run, AT(dry_run), "none", "Change nothing: client sends no write, and server has it checked"},
    {"output", flag_format, AT(format), NULL, "(-o) json or yaml, in place of a table"},
    {"o", flag_format, AT(format)},
    {"lease-namespace", flag_namespace_name, AT(lease_namespace), "watchbill-system",
     "The daemons' --leader-elect-resource-namespace"},
    {"namespace", flag_namespace_name, AT(namespace), NULL, "(-n) The objects' namespace; the context's if unset"},
    {"n", flag_namespace_name, AT(namespace)},
    {"all-namespaces", flag_bool, AT(all_namespaces), NULL, "(-A) Objects of every namespace"},
    {"A", flag_bool, AT(all_namespaces)},
    {"selector", flag_selector, AT(selector), NULL, "(-l) Only objects with these labels"},
    {"l", flag_selector, AT(selector)},
    {"kubeconfig", flag_string, AT(kubeconfig), NULL, "Cluster credentials; if unset, found as kubectl finds them"},
    {"context", flag_string, AT(context), NULL, "The kubeconfig's context; its current one if unset"},
    {"timeout", flag_duration, AT(timeout), NULL, "Give up after this long; never if unset or 0"},
    {"request-timeout", flag_duration, AT(request_timeout), "30s", "The limit of one request"},
    {"v", flag_count, AT(verbosity), NULL, "Verbosity: 4 logs each request"},
    {0},
};

static bool takes_flag(const Command *command, const char *name) {
    Strings names = strings_split(arena_printf(SHARED_FLAGS " %s", command ? command->flags : "help"), ' ');
    return strings_contain(&names, name);
}

const Flag *options_flags(const Command *command) {
    Flag *flags = arena_alloc(sizeof all_flags), *next = flags;
    for (const Flag *flag = all_flags; flag->name; flag++)
        if (takes_flag(command, flag->name))
            *next++ = *flag;
    return flags;
}

const char *flag_spelling(const char *name) {
    return arena_printf("%s%s", strlen(name) == 1 ? "-" : "--", name);
}

/* kubectl takes -ojson and -nteam-a. */
static char *separate_value(const char *word) {
    bool joined = word[0] == '-' && word[1] && strchr("nol", word[1]) && word[2] && word[2] != '=';
    return joined ? arena_printf("%.2s=%s", word, word + 2) : arena_strdup(word);
}

static void find_command(Options *options) {
    const Strings *arguments = &options->line.arguments;
    ARRAY_EACH(command, commands) {
        Strings leading = {arguments->items, strchr(command->name, ' ') ? 2 : 1};
        if (leading.count > arguments->count || !text_equal(strings_join(&leading, " "), command->name))
            continue;
        options->command = command;
        for (size_t i = leading.count; i < arguments->count; i++)
            VEC_PUSH(&options->operands, arguments->items[i]);
    }
}

int options_read(Strings words, Options *out, Error *err) {
    *out = (Options){0};
    char **argv = arena_array(words.count + 1, sizeof *argv);
    for (size_t i = 0; i < words.count; i++)
        argv[i + 1] = separate_value(words.items[i]);
    int r = flags_parse(&(FlagSet){all_flags, out}, 1, (int)words.count + 1, argv, &out->line, err);
    find_command(out);
    return r;
}

static int refuse_command(const Options *options, Error *err) {
    Strings names = {0};
    ARRAY_EACH(command, commands)
        VEC_PUSH(&names, command->name);
    return error_set(err, -EINVAL, "\"%s\" is no command; there are: %s", strings_join(&options->line.arguments, " "),
                     strings_join(&names, ", "));
}

static int add_mention(Options *options, const char *type, const char *name, Error *err) {
    const Command *command = options->command;
    const Resource *resource = resource_find(type);
    if (!resource || !(resource->abilities & command->needs)) {
        Strings words = resource_words(command->needs);
        return error_set(err, -EINVAL, "%s does not work on \"%s\"; it takes %s", command->name, type,
                         strings_join(&words, ", "));
    }
    if (name && options->all_namespaces)
        return error_set(err, -EINVAL, "a name needs one namespace; write -n in place of -A, or leave out the name");
    if (name && options->selector)
        return error_set(err, -EINVAL, "both a name and a selector are given; drop one");
    if (!name && !options->selector && command->writes)
        return error_set(err, -EINVAL, "%s needs a name or a selector, as in %s/NAME", command->name, type);
    int r = name ? name_check_subdomain(name, err) : 0;
    if (r >= 0)
        VEC_PUSH(&options->mentions, (Mention){resource, name});
    return r;
}

/* TYPE/NAME..., or TYPE [NAME...] */
static int read_mentions(Options *options, Error *err) {
    const Strings *operands = &options->operands;
    if (operands->count == 0)
        return error_set(err, -EINVAL, "%s needs an object, as in tapp/web", options->command->name);
    const char *first = operands->items[0];
    bool paired = strchr(first, '/');
    if (!paired && operands->count == 1)
        return add_mention(options, first, NULL, err);
    int r = 0;
    for (size_t i = !paired; r >= 0 && i < operands->count; i++) {
        const char *word = operands->items[i], *slash = strchr(word, '/');
        if (paired != (slash != NULL))
            return error_set(err, -EINVAL, "\"%s\" does not fit; write either TYPE/NAME... or TYPE NAME...", word);
        r = slash ? add_mention(options, arena_copy(word, (size_t)(slash - word)), slash + 1, err)
                  : add_mention(options, first, word, err);
    }
    return r;
}

int options_check(Options *options, Error *err) {
    const Command *command = options->command;
    if (!command)
        return refuse_command(options, err);
    VEC_EACH(use, &options->line.given)
        if (!takes_flag(command, use->flag->name))
            return error_set(err, -EINVAL, "%s does not take %s", command->name, flag_spelling(use->flag->name));
    if (command->visit)
        return read_mentions(options, err);
    if (options->operands.count > 0)
        return error_set(err, -EINVAL, "%s takes no argument; for one object, use rollout status", command->name);
    return 0;
}

void options_print_help(const Command *command) {
    if (!command) {
        Table table = {0};
        ARRAY_EACH(each, commands)
            TABLE_ROW(&table, arena_printf("  %s", each->name), each->summary);
        printf("Shows who leads Watchbill's daemons, and follows rollouts.\n\n"
               "Usage: kubectl watchbill COMMAND [flags]\n\n%s\nFlags of all commands; COMMAND --help has the rest:\n",
               table_render(&table));
    } else if (command->visit) {
        Strings types = resource_words(command->needs);
        printf("%s.\n\nUsage: kubectl watchbill %s (TYPE/NAME... | TYPE [NAME...]) [flags]\n\nTypes: %s\n\n",
               command->summary, command->name, strings_join(&types, ", "));
    } else {
        printf("%s.\n\nUsage: kubectl watchbill %s [flags]\n\n", command->summary, command->name);
    }
    if (command && command->needs == CAN_FOLLOW)
        printf("Exit status: 0 done, 1 error, 2 bad usage, 3 failed, 4 paused, 5 unfinished, 6 deleted\n\n");
    flags_print_help(stdout, &(FlagSet){options_flags(command)}, 1);
}
