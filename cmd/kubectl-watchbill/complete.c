/* Shell completion. The answer is a candidate on each line, with a description after a tab, and then ":DIRECTIVE".
 * It reports no error: with no cluster at hand, there are just no names. */
#include "commands.h"

#include "base/clock.h"
#include "base/text.h"

/* kubectl's directives. */
enum { OFFER_FILES = 0, NO_SPACE = 2, NO_FILES = 4 };
#define LOOKUP_TIMEOUT (5 * SECOND)

static void offer(const char *typed, const char *candidate, const char *description) {
    if (text_after(candidate, typed))
        printf("%s%s%s\n", candidate, description ? "\t" : "", text_or(description, ""));
}

static void offer_each(const char *typed, const char *prefix, Strings words, const char *suffix) {
    VEC_EACH(word, &words)
        offer(typed, arena_printf("%s%s%s", prefix, *word, suffix), NULL);
}

/* Of a resource's objects, or with NULL of the namespaces. */
static Strings look_up_names(Options options, const Resource *resource) {
    Strings names = {0};
    options.timeout = options.timeout ?: LOOKUP_TIMEOUT;
    AUTO(session_close) Session session = {0};
    if (session_open(&session, &options, NULL) < 0)
        return names;
    KubeRequest request = {KUBE_GET, resource ? resource->kind : &kind_namespace,
                           resource ? session_namespace(&session, resource) : NULL, .metadata_only = true};
    cJSON *items = NULL;
    if (session_list(&session, request, &items, NULL) >= 0)
        JSON_EACH(item, items)
            VEC_PUSH(&names, text_or(json_string(item, "metadata.name"), ""));
    return names;
}

static int offer_values(const Options *options, const char *flag, const char *typed) {
    if (text_equal(flag, "-o") || text_equal(flag, "--output"))
        offer_each(typed, "", strings_split("json yaml", ' '), "");
    else if (text_equal(flag, "--dry-run"))
        offer_each(typed, "", strings_split("client server none", ' '), "");
    else if (text_equal(flag, "-n") || text_equal(flag, "--namespace") || text_equal(flag, "--lease-namespace"))
        offer_each(typed, "", look_up_names(*options, NULL), "");
    return text_equal(flag, "--kubeconfig") ? OFFER_FILES : NO_FILES;
}

static void offer_commands(const Options *options, const char *typed) {
    const char *group = strings_join(&options->line.arguments, " ");
    const char *prefix = *group ? arena_printf("%s ", group) : "";
    ARRAY_EACH(command, commands) {
        const char *rest = text_after(command->name, prefix);
        if (rest && !strchr(rest, ' '))
            offer(typed, rest, command->summary);
    }
    if (!*group)
        offer(typed, "rollout", "Follow, pause or undo a rollout");
}

static int offer_objects(const Options *options, const char *typed) {
    const char *first = options->operands.count ? options->operands.items[0] : NULL, *slash = strchr(typed, '/');
    const char *type = slash ? arena_copy(typed, (size_t)(slash - typed)) : first;
    if (!slash && (!first || strchr(first, '/'))) {
        offer_each(typed, "", resource_words(options->command->needs), "/");
        return NO_FILES | NO_SPACE;
    }
    const Resource *resource = resource_find(type);
    if (resource && (resource->abilities & options->command->needs))
        offer_each(typed, slash ? arena_printf("%s/", type) : "", look_up_names(*options, resource), "");
    return NO_FILES;
}

static bool awaits_value(const Command *command, const char *word) {
    for (const Flag *flag = options_flags(command); flag->name; flag++)
        if (text_equal(word, flag_spelling(flag->name)))
            return flag->parse != flag_bool;
    return false;
}

static int offer_candidates(Strings words) {
    const char *typed = words.count ? words.items[--words.count] : "", *equals = strchr(typed, '=');
    const char *previous = words.count ? words.items[words.count - 1] : "";
    Options options;
    (void)options_read(words, &options, NULL); /* what it read before a fault still counts */
    if (awaits_value(options.command, previous))
        return offer_values(&options, previous, typed);
    if (*typed == '-' && equals)
        return offer_values(&options, arena_copy(typed, (size_t)(equals - typed)), equals + 1);
    if (*typed == '-') {
        for (const Flag *flag = options_flags(options.command); flag->name; flag++)
            if (flag->help)
                offer(typed, flag_spelling(flag->name), flag->help);
    } else if (!options.command) {
        offer_commands(&options, typed);
    } else if (options.command->visit) {
        return offer_objects(&options, typed);
    }
    return NO_FILES;
}

void complete(Strings words) {
    printf(":%d\n", offer_candidates(words));
}
