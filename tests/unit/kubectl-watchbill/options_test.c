#include "base/text.h"
#include "options.h"
#include "support/fixture.h"

PLAIN_SUITE(options);

static const char *parse(const char *line, Options *options) {
    Error err;
    if (options_read(strings_split(line, ' '), options, &err) < 0 || options_check(options, &err) < 0)
        return arena_strdup(err.text);
    return "";
}

Test(options, objects_are_named_as_for_kubectl) {
    static const char *const rows[][2] = {
        {"rollout status tapp/web", "tapp/web"},
        {"rollout status TApp web db", "tapp/web tapp/db"},
        {"rollout status tapps.apps.tkestack.io/web cup/up", "tapp/web clusterupgrade/up"},
        {"-n a rollout status kcp.v1beta2.controlplane.cluster.x-k8s.io x", "kubeadmcontrolplane/x"},
        {"rollout -A status oc", "onecloudcluster/*"},
        {"rollout pause tapp -lapp=web", "tapp/*"},
    };
    ARRAY_EACH(row, rows) {
        Options options;
        cr_assert_str_eq(parse((*row)[0], &options), "");
        Strings named = {0};
        VEC_EACH(mention, &options.mentions)
            VEC_PUSH(&named, arena_printf("%s/%s", resource_word(mention->resource), text_or(mention->name, "*")));
        cr_expect_str_eq(strings_join(&named, " "), (*row)[1]);
    }
}

Test(options, a_short_flag_takes_its_value_in_every_way) {
    static const char *const lines[] = {"status -ojson -nteam-a", "status -o=json -n=team-a",
                                        "-o json -n team-a status", "status --output json --namespace=team-a"};
    ARRAY_EACH(line, lines) {
        Options options;
        cr_assert_str_eq(parse(*line, &options), "");
        cr_expect(options.format == FORMAT_JSON && text_equal(options.namespace, "team-a"), "%s", *line);
    }
}

Test(options, a_mistake_is_named_with_its_remedy) {
    static const char *const rows[][2] = {
        {"rollout restart tapp/web", "there are: status, rollout status"},
        {"rollout status", "needs an object"},
        {"rollout status deploy/web", "it takes tapp, clusterupgrade, kubeadmcontrolplane, onecloudcluster"},
        {"rollout status tapp.example.com/web", "does not work on"},
        {"rollout undo cup/up", "rollout undo does not work on \"cup\"; it takes tapp"},
        {"rollout pause oc/default", "does not work on"},
        {"rollout pause tapp -A", "needs a name or a selector"},
        {"rollout pause tapp --selector=", "needs a name or a selector"},
        {"rollout pause tapp/", "\"\""},
        {"rollout status tapp/../x", "\"../x\""},
        {"rollout status tapp/web db", "either TYPE/NAME... or TYPE NAME..."},
        {"rollout status tapp/web -A", "write -n in place of -A"},
        {"rollout status tapp/web -l a=b", "drop one"},
        {"rollout status tapp/web --timeout=30", "write 30s"},
        {"rollout status tapp/web --to-revision=1", "rollout status does not take --to-revision"},
        {"rollout undo tapp/web --dry-run=true", "client, server or none"},
        {"status tapp/web", "use rollout status"},
        {"status -o xml", "json or yaml"},
        {"status --contxt=a", "did you mean --context?"},
    };
    ARRAY_EACH(row, rows) {
        Options options;
        const char *error = parse((*row)[0], &options);
        cr_expect(strstr(error, (*row)[1]), "%s: %s", (*row)[0], error);
    }
}
