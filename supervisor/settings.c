/* Everything that can be wrong with the settings is found here, before any daemon runs. */
#include "settings.h"

#include "base/clock.h"
#include "base/text.h"
#include "config.h"
#include "kube/subprocess.h"
#include "launch.h"
#include <libgen.h>
#include <limits.h>

#define AT(field) offsetof(Settings, field)

static const Flag own_flags[] = {
    {"controllers", flag_list, AT(controllers), "*",
     "The daemons to run: * is all that are installed, and -name leaves one out"},
    {"config", flag_string, AT(config), NULL, "A YAML file of flags, environment and limits for single daemons"},
    {"hang-timeout", flag_period, AT(hang_timeout), "10s", "A daemon that is silent for so long is killed"},
    {"stop-timeout", flag_period, AT(stop_timeout), "25s", "How long a daemon has to exit after SIGTERM"},
    {"restart-delay", flag_period, AT(restart_delay), "1s",
     "The pause after a daemon's second crash in a row; it doubles with each further one"},
    {"max-restart-delay", flag_period, AT(max_restart_delay), "30s", "The longest such pause"},
    {0},
};

int settings_parse(int argc, char **argv, Settings *out, Error *err) {
    *out = (Settings){0};
    const FlagSet sets[] = {{own_flags, out}, {common_flags, &out->common}};
    int r = flags_parse(sets, COUNT(sets), argc, argv, &out->line, err);
    if (r < 0)
        return r;
    if (out->line.arguments.count > 0)
        return error_set(err, -EINVAL, "unexpected argument \"%s\"; choose daemons with --controllers=a,b",
                         out->line.arguments.items[0]);
    return common_options_check(&out->common, err);
}

bool settings_print_information(const Settings *settings) {
    if (settings->line.help) {
        puts("Usage: watchbilld [flags]\n\n"
             "Runs the Watchbill daemons that are installed beside it, restarts them, and holds their Leases.\n"
             "It passes the flags from --kubeconfig on to each daemon.\n\nFlags:");
        const FlagSet sets[] = {{own_flags}, {common_flags}};
        flags_print_help(stdout, sets, COUNT(sets));
    } else if (settings->line.version) {
        puts("watchbilld " WATCHBILL_VERSION);
    }
    return settings->line.help || settings->line.version;
}

static bool is_passed_on(const Flag *flag, const ChildSpec *daemon) {
    if (text_equal(flag->name, "listen-address") || (text_equal(flag->name, "shards") && !daemon->shardable))
        return false;
    for (const Flag *common = common_flags; common->name; common++)
        if (common == flag)
            return true;
    return false;
}

void settings_pass_on(Settings *settings) {
    ARRAY_EACH(daemon, settings->roster.daemons) {
        VEC_PUSH(&daemon->arguments, "--listen-address=");
        VEC_EACH(use, &settings->line.given)
            if (is_passed_on(use->flag, daemon))
                VEC_PUSH(&daemon->arguments, arena_printf("--%s=%s", use->flag->name, use->value));
    }
}

static int find_own_folder(const char **folder, Error *err) {
    char path[PATH_MAX];
    ssize_t size = readlink("/proc/self/exe", path, sizeof path);
    if (size < 0)
        return error_set(err, -errno, "find the folder of watchbilld: /proc/self/exe: %m; mount /proc");
    *folder = dirname(arena_copy(path, (size_t)size));
    return 0;
}

/* A daemon reads all of its flags before it answers --version, so that run checks one flag and does nothing else. */
static int check_own_flag(const ChildSpec *daemon, const OwnFlag *flag, Error *err) {
    Subprocess trial = {.environment = launch_environment(daemon), .timeout = 10 * SECOND, .output_limit = 4096};
    VEC_PUSH(&trial.arguments, daemon->path);
    VEC_PUSH(&trial.arguments, flag->argument);
    VEC_PUSH(&trial.arguments, "--version");
    SubprocessOutput output;
    if (subprocess_run(&trial, &output, NULL) >= 0 || output.status != EXIT_USAGE)
        return 0; /* any other trouble is that one daemon's, and shows when it is run */
    const char *line = text_trim(output.err);
    const char *cause = strstr(line, "unknown flag") ?: strstr(line, "--") ?: line;
    return error_set(err, -EINVAL, "%s: %s refuses it: %s", flag->origin, daemon->name, cause);
}

static int check_daemon(const ChildSpec *daemon, Error *err) {
    VEC_EACH(flag, &daemon->own_flags) {
        int r = check_own_flag(daemon, flag, err);
        if (r < 0)
            return r;
    }
    return 0;
}

int settings_complete(Settings *settings, Error *err) {
    const char *folder = NULL;
    int r = find_own_folder(&folder, err);
    if (r < 0)
        return r;
    roster_init(&settings->roster, folder);
    r = roster_choose(&settings->roster, &settings->controllers, err);
    if (r < 0)
        return error_wrap(err, r, "--controllers");
    settings_pass_on(settings);
    if (!text_empty(settings->config))
        r = config_read(settings->config, &settings->roster, err);
    ARRAY_EACH(daemon, settings->roster.daemons)
        if (r >= 0 && daemon->chosen)
            r = check_daemon(daemon, err);
    return r;
}
