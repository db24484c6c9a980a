/* What differs between any two runs is renamed rather than dropped, so that it is still compared: a UID becomes the key
 * of its object, and a random name its place in the order of creation. */
#include "faults/harness/state.h"

#include <regex.h>

#define TIME_PATTERN "[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9:.]+Z"
enum { DIFFERENCE_LIMIT = 12 };

static const regex_t *compiled(const char *pattern) {
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static struct {
        const char *pattern;
        regex_t regex;
    } known[8];
    LOCK(&mutex);
    ARRAY_EACH(entry, known) {
        if (!entry->pattern && regcomp(&entry->regex, pattern, REG_EXTENDED) == 0)
            entry->pattern = pattern;
        if (entry->pattern == pattern)
            return &entry->regex;
    }
    test_fail("cannot compile the regular expression %s", pattern);
}

const char *first_match(const char *pattern, const char *text) {
    if (!pattern)
        return NULL;
    regmatch_t match;
    bool found = regexec(compiled(pattern), text, 1, &match, 0) == 0;
    return found ? arena_copy(text + match.rm_so, (size_t)(match.rm_eo - match.rm_so)) : NULL;
}

void state_check_history(const Subject *subject, const Journal *journal, int64_t revision) {
    ARENA_SCOPE(scratch);
    World world = {0};
    Changes changes = journal_changes(journal);
    VEC_EACH(change, &changes) {
        world_apply(&world, change);
        if (change->revision <= revision)
            continue;
        const char *broken = subject->invariant ? subject->invariant(&world, change) : NULL;
        if (object_label(change->before, BYSTANDER))
            broken = "it is somebody else's";
        const char *verb = !change->before ? "created" : change->after ? "changed" : "deleted";
        if (broken)
            test_fail("an invariant broke when %s %s was %s at revision %lld: %s", change->kind, change->key, verb,
                      (long long)change->revision, broken);
    }
}

/* Conditions come in the order in which they were first set, so they are keyed by type. */
static cJSON *conditions_by_type(const cJSON *conditions) {
    cJSON *keyed = cJSON_CreateObject();
    JSON_EACH(condition, conditions)
        json_set_member(keyed, text_or(json_string(condition, "type"), ""), json_copy(condition));
    return keyed;
}

static void level(cJSON *node, int64_t generation) {
    for (const char *time; cJSON_IsString(node) && (time = first_match(TIME_PATTERN, node->valuestring)) != NULL;)
        node->valuestring = text_replace(node->valuestring, time, "(a time)");
    if (cJSON_IsArray(json_member(node, "conditions")))
        json_set_member(node, "conditions", conditions_by_type(json_member(node, "conditions")));
    if (json_member(node, "observedGeneration"))
        json_set_string(node, "observedGeneration",
                        json_int(node, "observedGeneration", 0) == generation ? "the present one" : "an earlier one");
    JSON_EACH(child, node)
        level(child, generation);
}

static cJSON *describe_object(const Subject *subject, const Slot *slot) {
    cJSON *object = json_copy(slot->object);
    if (subject->scrub)
        subject->scrub(object);
    level(object, json_int(object, "metadata.generation", 0));
    json_set(object, "metadata.resourceVersion", NULL);
    json_set(object, "metadata.generation", NULL);
    return object;
}

static const char *rename_all(const char *text, const Subject *subject, const Journal *journal) {
    World world = {0};
    Strings random_names = {0}, uids = {0}, owners = {0};
    Changes changes = journal_changes(journal);
    VEC_EACH(change, &changes) {
        const Slot *slot = world_apply(&world, change);
        if (change->before)
            continue;
        VEC_PUSH(&uids, json_string(change->after, "metadata.uid"));
        VEC_PUSH(&owners, arena_printf("(%s %s, life %d)", slot->kind, slot->key, slot->lives));
        const char *name = first_match(subject->random, object_name(change->after));
        if (name && strstr(text, name))
            strings_add_once(&random_names, name);
    }
    for (size_t i = uids.count; i-- > 0;) /* a key may hold the UID of an older object */
        if (strstr(text, uids.items[i]))
            text = text_replace(text, uids.items[i], owners.items[i]);
    for (size_t i = 0; i < random_names.count; i++)
        text = text_replace(text, random_names.items[i], arena_printf("(random name %zu)", i + 1));
    JSON_EACH(value, subject->random_values ? subject->random_values(&world) : NULL)
        text = text_replace(text, value->valuestring, arena_printf("(%s)", value->string));
    return text;
}

cJSON *state_describe(const Subject *subject, const Journal *journal) {
    cJSON *state = cJSON_CreateObject();
    VEC_EACH(slot, journal_world(journal))
        if (slot->object)
            json_set_member(state, arena_printf("%s %s", slot->kind, slot->key), describe_object(subject, slot));
    if (subject->outside)
        json_set_member(state, "outside", subject->outside());
    const char *text = rename_all(json_print(state), subject, journal);
    return json_from((JsonText){text, strlen(text)});
}

static const char *shown(const cJSON *value) {
    return value ? text_cut(json_print(value), 400) : "absent";
}

static void compare(const char *path, const cJSON *clean, const cJSON *found, Strings *lines) {
    if (json_equal(clean, found) || lines->count == DIFFERENCE_LIMIT)
        return;
    if (!cJSON_IsObject(clean) || !cJSON_IsObject(found)) {
        VEC_PUSH(lines, arena_printf("%s is %s; without faults it is %s", path, shown(found), shown(clean)));
        return;
    }
    Strings keys = {0};
    JSON_EACH(member, clean)
        VEC_PUSH(&keys, member->string);
    JSON_EACH(member, found)
        strings_add_once(&keys, member->string);
    VEC_EACH(key, &keys)
        compare(arena_printf("%s %s", path, *key), json_member(clean, *key), json_member(found, *key), lines);
}

const char *state_difference(const cJSON *clean, const cJSON *found) {
    Strings lines = {0};
    compare(" ", clean, found, &lines);
    return lines.count > 0 ? strings_join(&lines, "\n") : NULL;
}
