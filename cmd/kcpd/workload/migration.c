/* The changes that CoreDNS's releases ask of a Corefile, as a table. What no rule names is left as it is. */
#include "workload/corefile.h"

#include "base/text.h"

#define RELEASE(major, minor, patch) ((major)*INT64_C(1000000) + (minor)*INT64_C(1000) + (patch))
#define EVERY_LATER INT64_MAX

static const char *word(const Directive *directive, size_t index) {
    return index < directive->words.count ? directive->words.items[index] : "";
}

static bool named(const Directive *directive, const char *name) {
    return text_equal(word(directive, 0), name);
}

static bool has(const Directive *parent, const char *name) {
    VEC_EACH(child, &parent->block)
        if (named(*child, name))
            return true;
    return false;
}

static void reword(Directive *directive, const char *text) {
    directive->words = strings_split(text, ' ');
    directive->source = NULL;
}

static const char *inner_indent(const Directive *parent) {
    VEC_EACH(child, &parent->block)
        if ((*child)->words.count > 0)
            return (*child)->indent;
    return arena_printf("%s    ", parent->indent);
}

static Directive *append(Directive *parent, const char *text) {
    Directive *child = arena_alloc(sizeof *child);
    child->indent = inner_indent(parent);
    reword(child, text);
    if (!parent->has_block)
        parent->source = NULL;
    parent->has_block = true;
    VEC_PUSH(&parent->block, child);
    return child;
}

static void add(Directive *parent, const char *text) {
    if (!has(parent, strings_split(text, ' ').items[0]))
        append(parent, text);
}

static void remove_at(Directive *parent, size_t index) {
    Directives *block = &parent->block;
    memmove(block->items + index, block->items + index + 1, (--block->count - index) * sizeof *block->items);
}

/* `argument` may be NULL for any. */
static void remove_options(Directive *plugin, const char *name, const char *argument) {
    for (size_t i = plugin->block.count; i-- > 0;) {
        const Directive *option = plugin->block.items[i];
        if (!named(option, name) || (argument && !text_equal(word(option, 1), argument)))
            continue;
        remove_at(plugin, i);
        if (plugin->block.count == 0) {
            plugin->has_block = false;
            plugin->source = NULL;
        }
    }
}

static void drop_google_protocol(UNUSED Directive *server, Directive *plugin) {
    remove_options(plugin, "protocol", "https_google");
}

static void add_loop(Directive *server, UNUSED Directive *plugin) {
    add(server, "loop");
}

static void keep_first_endpoint(UNUSED Directive *server, Directive *plugin) {
    VEC_EACH(option, &plugin->block)
        if (named(*option, "endpoint") && (*option)->words.count > 2) {
            (*option)->words.count = 2;
            (*option)->source = NULL;
        }
}

static void proxy_to_forward(UNUSED Directive *server, Directive *plugin) {
    static const char *const gone[] = {"fail_timeout", "max_fails", "health_check", "spray", "protocol"};
    plugin->words.items[0] = "forward";
    plugin->source = NULL;
    VEC_EACH(option, &plugin->block)
        if ((named(*option, "policy") && text_equal(word(*option, 1), "least_conn")) ||
            (named(*option, "protocol") && text_equal(word(*option, 1), "force_tcp") && (*option)->words.count > 2))
            reword(*option, "force_tcp");
    ARRAY_EACH(name, gone)
        remove_options(plugin, *name, NULL);
}

static void add_ready(Directive *server, UNUSED Directive *plugin) {
    add(server, "ready");
}

static void drop_upstream(UNUSED Directive *server, Directive *plugin) {
    remove_options(plugin, "upstream", NULL);
}

static void drop_resync_period(UNUSED Directive *server, Directive *plugin) {
    remove_options(plugin, "resyncperiod", NULL);
}

static void add_lameduck(UNUSED Directive *server, Directive *plugin) {
    add(plugin, "lameduck 5s");
}

static void add_max_concurrent(UNUSED Directive *server, Directive *plugin) {
    add(plugin, "max_concurrent 1000");
}

static void move_transfer(Directive *server, Directive *plugin) {
    Directive *transfer = NULL;
    VEC_EACH(option, &plugin->block) {
        if (!named(*option, "transfer") || !text_equal(word(*option, 1), "to"))
            continue;
        if (!transfer)
            transfer = append(server, text_trim(arena_printf("transfer %s", word(plugin, 1))));
        size_t count = (*option)->words.count - 1;
        append(transfer, "to")->words = (Strings){(*option)->words.items + 1, count, count};
    }
    remove_options(plugin, "transfer", "to");
}

static int split_stub_domains(Corefile *corefile, Error *err) {
    for (size_t number = 0, count = corefile->blocks.count; number < count; number++) {
        Directive *server = corefile->blocks.items[number];
        /* After a move the index passes over the next plugin, as in kubeadm, so that both tools give one result. */
        for (size_t i = 0; i < server->block.count; i++) {
            Directive *plugin = server->block.items[i];
            if (!named(plugin, "forward") || plugin->words.count < 2 || text_equal(word(plugin, 1), "."))
                continue;
            if (server->words.count != 1 || !(named(server, ".") || named(server, ".:53")))
                return error_set(err, -EINVAL,
                                 "the forward of %s is in the server block %s; move it to a block of its own",
                                 word(plugin, 1), word(server, 0));
            remove_at(server, i);
            while (i < server->block.count && server->block.items[i]->words.count == 0)
                i++;
            Directive *stub = arena_copy(&(Directive){.indent = server->indent, .has_block = true}, sizeof *stub);
            VEC_PUSH(&stub->words, word(plugin, 1));
            plugin->words.items[1] = ".";
            plugin->source = NULL;
            VEC_PUSH(&stub->block, plugin);
            append(stub, "loop");
            append(stub, "errors");
            append(stub, "cache 30");
            VEC_PUSH(&corefile->blocks, stub);
        }
    }
    return 0;
}

typedef struct Rule {
    int64_t first, last; /* the releases that ask for it */
    int64_t deprecated;  /* an earlier release that advises it, or 0 */
    const char *plugin;
    void (*apply)(Directive *server, Directive *plugin); /* NULL splits the stub domains */
} Rule;

static const Rule rules[] = {
    {RELEASE(1, 1, 4), RELEASE(1, 3, 1), 0, "proxy", drop_google_protocol},
    {RELEASE(1, 2, 1), RELEASE(1, 2, 1), 0, "proxy", add_loop},
    {RELEASE(1, 2, 1), RELEASE(1, 2, 1), 0, "forward", add_loop},
    {RELEASE(1, 4, 0), EVERY_LATER, RELEASE(1, 3, 1), "kubernetes", keep_first_endpoint},
    {0, 0, RELEASE(1, 4, 0), "proxy", proxy_to_forward},
    {RELEASE(1, 4, 0), RELEASE(1, 4, 0), 0, NULL, NULL},
    {RELEASE(1, 5, 0), RELEASE(1, 5, 0), 0, "proxy", proxy_to_forward},
    {RELEASE(1, 5, 0), RELEASE(1, 5, 0), 0, "kubernetes", add_ready},
    {RELEASE(1, 5, 0), RELEASE(1, 5, 0), 0, NULL, NULL},
    {RELEASE(1, 5, 0), RELEASE(1, 7, 1), RELEASE(1, 4, 0), "kubernetes", drop_upstream},
    {RELEASE(1, 6, 0), RELEASE(1, 7, 1), RELEASE(1, 5, 0), "kubernetes", drop_resync_period},
    {RELEASE(1, 6, 5), RELEASE(1, 6, 5), 0, "health", add_lameduck},
    {RELEASE(1, 7, 0), RELEASE(1, 7, 0), 0, "forward", add_max_concurrent},
    {RELEASE(1, 8, 0), RELEASE(1, 8, 0), 0, "kubernetes", move_transfer},
};

static int64_t release_of(const Version *version) {
    return RELEASE(version->major, version->minor, version->patch);
}

static void apply_rule(const Corefile *corefile, const Rule *rule) {
    VEC_EACH(server, &corefile->blocks)
        for (size_t i = 0; i < (*server)->block.count; i++)
            if (named((*server)->block.items[i], rule->plugin))
                rule->apply(*server, (*server)->block.items[i]);
}

int corefile_migrate(const char *text, const Version *from, const Version *to, bool deprecations, const char **out,
                     Error *err) {
    int64_t start = release_of(from), target = release_of(to);
    *out = text;
    if (target < start)
        return error_set(err, -EINVAL, "CoreDNS cannot go down from %s to %s", version_format(from),
                         version_format(to));
    if (start == target)
        return 0;
    if (start < RELEASE(1, 1, 3))
        return error_set(err, -EINVAL, "a Corefile of CoreDNS %s, before 1.1.3, cannot be migrated",
                         version_format(from));
    Corefile corefile;
    int r = corefile_parse(text, &corefile, err);
    if (r < 0)
        return r;
    const char *unchanged = corefile_print(&corefile);
    ARRAY_EACH(rule, rules) {
        bool advised = deprecations && start < rule->deprecated && rule->deprecated <= target;
        if (!advised && !(start < rule->last && rule->first <= target))
            continue;
        if (rule->apply)
            apply_rule(&corefile, rule);
        else if (split_stub_domains(&corefile, err) < 0)
            return -EINVAL;
    }
    const char *migrated = corefile_print(&corefile);
    *out = text_equal(migrated, unchanged) ? text : migrated;
    return 0;
}

bool corefile_knows(const Version *version) {
    /* The patch releases of each 1.x. */
    static const char *const patches[] = {"",       "34",    "0123456", "01",   "0",     "012", "012345679", "01",
                                          "034567", "01234", "01",      "0134", "01234", "012", "012"};
    return version->major == 1 && (size_t)version->minor < COUNT(patches) && version->patch <= 9 &&
           strchr(patches[version->minor], '0' + version->patch);
}
