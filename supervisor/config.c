/* Reads the --config file. Every key is known or refused, so a slip of the pen changes nothing in silence. */
#include "config.h"

#include "base/file.h"
#include "base/quantity.h"
#include "base/text.h"
#include "base/yaml.h"
#include "repeated_keys.h"
#include "runtime/link.h"
#include "runtime/options.h"

/* A node of the file, with what it takes to name it in an error. */
typedef struct Place {
    const char *source, *key;
    const cJSON *node;
    Roster *roster;
    ChildSpec *daemon;
} Place;

typedef int Reader(Place place, Error *err);

typedef struct Section {
    const char *key;
    Reader *read;
} Section;

static const char *origin(Place place) {
    return arena_printf("%s:%u: %s", place.source, MAX(yaml_line(place.node), 1), text_or(place.key, "the document"));
}

#define refuse(place, err, ...) error_set(err, -EINVAL, "%s: %s", origin(place), arena_printf(__VA_ARGS__))

static Place member_of(Place place, const cJSON *member) {
    size_t shown = strcspn(member->string, "=:"); /* what follows is a misplaced value, and may be a credential */
    const char *name = arena_printf("%.*s", (int)shown + 1, member->string);
    place.key = place.key ? arena_printf("%s.%s", place.key, name) : name;
    place.node = member;
    return place;
}

static int read_members(Place place, Reader *read, Error *err) {
    if (!cJSON_IsObject(place.node) && !cJSON_IsNull(place.node))
        return refuse(place, err, "expected a mapping of \"key: value\" lines");
    JSON_EACH(member, place.node) {
        int r = read(member_of(place, member), err);
        if (r < 0)
            return r;
    }
    return 0;
}

static int read_section(Place place, const Section *sections, Error *err) {
    Strings keys = {0};
    for (const Section *section = sections; section->key; section++) {
        if (text_equal(section->key, place.node->string))
            return section->read(place, err);
        VEC_PUSH(&keys, section->key);
    }
    return refuse(place, err, "unknown key; expected %s", strings_join(&keys, " or "));
}

/* NULL unless it is a string, a number or a boolean. */
static const char *scalar_text(const cJSON *node) {
    if (cJSON_IsString(node))
        return node->valuestring;
    const char *text = json_print(node);
    return strchr("[{n\"", text[0]) ? NULL : text;
}

static const Flag *find_common_flag(const char *name) {
    const Flag *flag = common_flags;
    while (flag->name && !text_equal(flag->name, name))
        flag++;
    return flag->name ? flag : NULL;
}

/* A daemon must work on the cluster, and by the periods, of the Lease that we hold for it. */
static bool belongs_to_supervisor(const char *flag) {
    return text_equal(flag, "kubeconfig") || text_equal(flag, "context") || text_equal(flag, "listen-address") ||
           (text_after(flag, "leader-elect-") && find_common_flag(flag));
}

static int check_common_flag(Place place, const Flag *flag, const char *value, Error *err) {
    CommonOptions options = {0};
    int r = flag->parse(value, (char *)&options + flag->offset, err);
    if (r < 0)
        return error_wrap(err, r, "%s", origin(place));
    if (options.shards > 1 && !place.daemon->shardable)
        return refuse(place, err, "%s has one leader and no shards; remove this line", place.daemon->name);
    return 0;
}

static int add_flag(Place place, const char *name, const cJSON *node, Error *err) {
    const char *value = scalar_text(node);
    if (!value)
        return refuse(place, err, "expected a text, a number, true or false, or a list of those");
    const Flag *common = find_common_flag(name);
    int r = common ? check_common_flag(place, common, value, err) : 0;
    if (r < 0)
        return r;
    const char *argument = arena_printf("--%s=%s", name, value);
    VEC_PUSH(&place.daemon->arguments, argument);
    if (!common)
        VEC_PUSH(&place.daemon->own_flags, (OwnFlag){argument, origin(place)});
    return 0;
}

static int read_flag(Place place, Error *err) {
    const char *name = place.node->string + strspn(place.node->string, "-");
    if (!*name || strpbrk(name, "= \t\n"))
        return refuse(place, err, "this is no flag's name; write a flag as \"workers: 8\"");
    if (text_equal(name, "help") || text_equal(name, "h") || text_equal(name, "version"))
        return refuse(place, err, "the daemon would exit at once; remove this line");
    if (belongs_to_supervisor(name))
        return refuse(place, err, "it cannot differ between daemons; give --%s to watchbilld itself", name);
    if (!cJSON_IsArray(place.node))
        return add_flag(place, name, place.node, err);
    JSON_EACH(item, place.node) {
        int r = add_flag(place, name, item, err);
        if (r < 0)
            return r;
    }
    return 0;
}

static int read_variable(Place place, Error *err) {
    const char *name = place.node->string;
    if (!*name || strpbrk(name, "= \t\n"))
        return refuse(place, err, "this is no variable's name; write a variable as \"NAME: value\"");
    if (text_equal(name, "KUBECONFIG") || text_after(name, "KUBERNETES_SERVICE_") || text_equal(name, LINK_VARIABLE))
        return refuse(place, err, "it cannot differ between daemons; remove this line");
    if (!cJSON_IsString(place.node))
        return refuse(place, err, "expected a text; put the value in quotes, or YAML would change it");
    VEC_PUSH(&place.daemon->environment, arena_printf("%s=%s", name, place.node->valuestring));
    return 0;
}

static int read_amount(Place place, uint64_t least, const char *example, Limit *limit, Error *err) {
    const char *text = scalar_text(place.node);
    Quantity amount;
    if (!text || quantity_parse(text, &amount, NULL) < 0 || amount.negative || amount.billionths ||
        amount.units < least)
        return refuse(place, err, "expected %s", example);
    *limit = (Limit){true, amount.units};
    return 0;
}

static int read_memory(Place place, Error *err) {
    return read_amount(place, 1 << 20, "a size of 1Mi or more, such as 128Mi", &place.daemon->memory, err);
}

static int read_open_files(Place place, Error *err) {
    return read_amount(place, 32, "a number of 32 or more", &place.daemon->open_files, err);
}

static int read_core_size(Place place, Error *err) {
    return read_amount(place, 0, "a size such as 0 or 1Gi", &place.daemon->core_size, err);
}

static int read_limit(Place place, Error *err) {
    static const Section limits[] = {
        {"memory", read_memory}, {"open-files", read_open_files}, {"core-size", read_core_size}, {0}};
    return read_section(place, limits, err);
}

static int read_flags(Place place, Error *err) {
    return read_members(place, read_flag, err);
}

static int read_environment(Place place, Error *err) {
    return read_members(place, read_variable, err);
}

static int read_limits(Place place, Error *err) {
    return read_members(place, read_limit, err);
}

static int read_daemon_section(Place place, Error *err) {
    static const Section sections[] = {
        {"flags", read_flags}, {"environment", read_environment}, {"limits", read_limits}, {0}};
    return read_section(place, sections, err);
}

static int read_daemon(Place place, Error *err) {
    int r = roster_find(place.roster, place.node->string, &place.daemon, err);
    return r < 0 ? error_wrap(err, r, "%s", origin(place)) : read_members(place, read_daemon_section, err);
}

static int read_daemons(Place place, Error *err) {
    return read_members(place, read_daemon, err);
}

static int read_top_section(Place place, Error *err) {
    static const Section sections[] = {{"daemons", read_daemons}, {0}};
    return read_section(place, sections, err);
}

int config_parse(const char *source, const char *text, size_t size, Roster *roster, Error *err) {
    cJSON *documents = NULL;
    int r = yaml_parse_all(source, text, size, &documents, err);
    if (r >= 0 && json_first(documents))
        r = refuse_repeated_keys(source, text, size, err);
    JSON_EACH(document, documents)
        if (r >= 0)
            r = read_members((Place){source, .node = document, .roster = roster}, read_top_section, err);
    return r;
}

int config_read(const char *path, Roster *roster, Error *err) {
    char *text = NULL;
    size_t size = 0;
    int r = file_read(path, CONFIG_SIZE_LIMIT, &text, &size, err);
    return r < 0 ? error_wrap(err, r, "--config") : config_parse(path, text, size, roster, err);
}
