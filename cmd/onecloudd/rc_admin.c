/* `onecloudd rc-admin` prints the environment in which climc acts as a platform's administrator. */
#include "commands.h"

#include "base/text.h"
#include "kube/client.h"
#include "model/data.h"
#include "model/spec.h"
#include "servers/dial.h"

typedef struct Options {
    const char *kubeconfig, *context, *namespace;
    bool public;
} Options;

static const Flag flags[] = {
    {"kubeconfig", flag_string, offsetof(Options, kubeconfig), NULL,
     "Cluster credentials; as kubectl finds them if unset"},
    {"context", flag_string, offsetof(Options, context), NULL, "The kubeconfig's context"},
    {"namespace", flag_string, offsetof(Options, namespace), "onecloud", "The cluster's namespace"},
    {"n", flag_string, offsetof(Options, namespace), NULL, NULL},
    {"public", flag_bool, offsetof(Options, public), "false",
     "Name Keystone by its public address, for use outside the cluster"},
    {0},
};

int flag_connect_to(const char *text, void *field, Error *err) {
    Redirect rule;
    return redirect_parse(text, &rule, err) ?: flag_repeated(text, field, err);
}

int command_parse(const char *usage, FlagSet set, int argc, char **argv, CommandLine *line) {
    Error err;
    if (flags_parse(&set, 1, argc, argv, line, &err) < 0) {
        fprintf(stderr, "onecloudd %s: %s\n", argv[0], err.text);
        return 2;
    }
    if (!line->help)
        return -1;
    printf("%s\n\n", usage);
    flags_print_help(stdout, &set, 1);
    return 0;
}

static const char *exports_in(const Scope *scope) {
    Strings lines = {0};
    JSON_EACH(variable, template_value(data_get(DATA_CATALOGUE, "adminEnvironment"), scope))
        VEC_PUSH(&lines, arena_printf("export %s='%s'\n", json_string(variable, "name"),
                                      text_replace(json_string(variable, "value"), "'", "'\\''")));
    return strings_join(&lines, "");
}

const char *admin_exports(const Model *model) {
    return exports_in(&model->scope);
}

static int fetch_cluster(const Options *options, const char *name, cJSON **cluster, Error *err) {
    KubeConfig config;
    Loop *loop = NULL;
    Kube *kube = NULL;
    int r = kubeconfig_load(options->kubeconfig, options->context, &config, err) ?: loop_new("io", &loop, err);
    r = r ?: kube_new(loop, &config, &(KubeOptions){.program = "onecloudd"}, &kube, err);
    r = r ?: kube_get(kube, &kind_onecloud_cluster, options->namespace, name, cluster, err);
    kube_release(&kube);
    if (loop)
        loop_free(loop);
    return r;
}

static int print_environment(const Options *options, const char *name, Error *err) {
    cJSON *cluster = NULL, *outside = NULL;
    int r = fetch_cluster(options, name, &cluster, err);
    if (r < 0)
        return r;
    const cJSON *spec = spec_with_defaults(cluster);
    if (text_empty(json_string(spec, "keystone.bootstrapPassword")))
        return error_set(err, -ENODATA, "OnecloudCluster %s/%s has no password yet; wait for onecloudd to start it",
                         options->namespace, name);
    const Model *model = model_build(&(ModelInput){&(Settings){0}, .cluster = cluster, .spec = spec});
    if (options->public)
        r = template_expand(
            json_make("{'authUrl': %p}",
                      json_get(json_find(data_get(DATA_PHASES, "identity"), "name", "keystone"), "urls.admin")),
            &model->scope, &outside, err);
    if (r == 0)
        fputs(exports_in(&(Scope){outside, &model->scope}), stdout);
    return r;
}

int rc_admin_main(int argc, char **argv) {
    ARENA_SCOPE(arena);
    Options options = {0};
    CommandLine line;
    int status = command_parse("Usage: onecloudd rc-admin [FLAGS] [NAME]\n\n"
                               "Prints the administrator's environment of an OnecloudCluster, by default `default`.",
                               (FlagSet){flags, &options}, argc, argv, &line);
    if (status >= 0)
        return status;
    if (line.arguments.count > 1) {
        fputs("onecloudd rc-admin: name at most one cluster\n", stderr);
        return 2;
    }
    Error err;
    if (print_environment(&options, line.arguments.count ? line.arguments.items[0] : "default", &err) == 0)
        return 0;
    fprintf(stderr, "onecloudd rc-admin: %s\n", err.text);
    return 1;
}
