/* The known daemons, and the choice among them. */
#include "roster.h"

#include "base/text.h"

static const Roster known = {{
    {"registryd", .shardable = true},
    {"tappd", .shardable = true},
    {"upgraded"},
    {"cloudsyncd"},
    {"kcpd", .shardable = true},
    {"onecloudd", .shardable = true},
}};

void roster_init(Roster *roster, const char *folder) {
    *roster = known;
    ARRAY_EACH(daemon, roster->daemons) {
        daemon->path = arena_printf("%s/%s", folder, daemon->name);
        daemon->installed = access(daemon->path, X_OK) == 0;
    }
}

int roster_find(Roster *roster, const char *name, ChildSpec **out, Error *err) {
    Strings names = {0};
    ARRAY_EACH(daemon, roster->daemons) {
        if (text_equal(daemon->name, name)) {
            *out = daemon;
            return 0;
        }
        VEC_PUSH(&names, daemon->name);
    }
    return error_set(err, -ENOENT, "there is no daemon \"%s\"; the daemons are %s", name, strings_join(&names, ", "));
}

int roster_choose(Roster *roster, const Strings *controllers, Error *err) {
    bool only_exclusions = controllers->count > 0;
    VEC_EACH(word, controllers) {
        const char *excluded = text_after(*word, "-");
        only_exclusions &= excluded != NULL;
        ChildSpec *daemon = NULL;
        int r = text_equal(*word, "*") ? 0 : roster_find(roster, excluded ?: *word, &daemon, err);
        if (r < 0)
            return r;
    }
    bool all = only_exclusions || strings_contain(controllers, "*"), any = false;
    ARRAY_EACH(daemon, roster->daemons) {
        bool named = strings_contain(controllers, daemon->name);
        bool excluded = strings_contain(controllers, arena_printf("-%s", daemon->name));
        if (named && excluded)
            return error_set(err, -EINVAL, "%s is both chosen and left out; drop one", daemon->name);
        if (named && !daemon->installed)
            return error_set(err, -ENOENT, "%s is missing or not executable; install it beside watchbilld",
                             daemon->path);
        daemon->chosen = named || (all && daemon->installed && !excluded);
        any |= daemon->chosen;
    }
    return any ? 0
               : error_set(err, -ENOENT, "no daemon is left to run; choose one that is installed beside watchbilld");
}
