/* Oversized, deep and self-multiplying files, given to the real programs under a cap on memory and CPU time.
 * A program that passes a cap is killed or fails to allocate, and so gives no refusal. */
#include "base/buf.h"
#include "base/file.h"
#include "base/text.h"
#include "support/harness.h"
#include <stdio.h>

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define CAPS "--cpu=120" /* a sanitizer reserves terabytes */
#else
#define CAPS "--cpu=10", "--data=268435456"
#endif
#define MIB ((off_t)1 << 20)
#define HOME "containership-core"

typedef struct Input {
    const char *path, *refusal;
} Input;

typedef VEC(Input) Inputs;

static const char *sparse_file(const char *name, off_t size) {
    const char *path = test_file(name, "#");
    cr_assert_eq(truncate(path, size), 0);
    return path;
}

/* Each level names the one before it nine times. */
static const char *alias_bomb(const char *seed, const char *open, const char *close) {
    const char *text = arena_printf("a0: &a0 %s\n", seed);
    for (int level = 1; level < 30; level++)
        text = arena_printf("%sa%d: &a%d %s%s%s\n", text, level, level, open,
                            repeated(arena_printf("*a%d, ", level - 1), 9), close);
    return text;
}

/* Each is below 1 MiB, the smallest limit of size. */
static Inputs small_but_costly(void) {
    Inputs inputs = {0};
    VEC_PUSH(&inputs, (Input){test_file("lists.yaml", "%s", repeated("[", 500000)), "nested more than 200 deep"});
    VEC_PUSH(&inputs, (Input){test_file("maps.json", "%s", repeated("{\"a\":", 100000)), "nested more than 200 deep"});
    VEC_PUSH(&inputs, (Input){test_file("blocks.yaml", "%sa", repeated("- ", 100000)), "nested more than 200 deep"});
    VEC_PUSH(&inputs, (Input){test_file("values.yaml", "%s", alias_bomb("x", "[", "]")), "more than 1000000 values"});
    VEC_PUSH(&inputs, (Input){test_file("texts.yaml", "%s", alias_bomb(repeated("x", 100000), "[", "]")),
                              "aliases expand to more than 16 MiB"});
    VEC_PUSH(&inputs, (Input){test_file("merges.yaml", "%s", alias_bomb("{k: v}", "{list: [", "], <<: *a0}")),
                              "more than 1000000 values"});
    VEC_PUSH(&inputs, (Input){test_file("cycle.yaml", "a: &a [*a]"), "an alias is inside its own anchor"});
    return inputs;
}

static Inputs past_16_mib_limits(void) {
    Inputs inputs = small_but_costly();
    VEC_PUSH(&inputs, (Input){sparse_file("large.yaml", 16 * MIB + 1), "limit"});
    VEC_PUSH(&inputs, (Input){test_file("long.json", "[%s1]", repeated("1,", 4000000)), "more than 1000000 values"});
    return inputs;
}

#define capped(program, ...) process_start("prlimit", ARGS(CAPS, (BIN_DIR "/" program), __VA_ARGS__), NULL)

static void expect_refusal(Process *process, int status, Input input) {
    int ended = process_wait(process);
    const char *log = process_log(process);
    cr_expect(ended == status && strstr(log, input.path) && strstr(log, input.refusal) && strlen(log) < 1024,
              "%s: status %d and: %s", input.path, ended, text_cut(log, 2048));
}

static MockReply refuse(UNUSED const Exchange *request, UNUSED void *context) {
    return (MockReply){503};
}

static const char *kubeconfig_with_user(const char *user) {
    const char *cluster = arena_printf("{server: '%s'}", mock_url(mock_start(refuse, NULL)));
    return test_file("kubeconfig", "%s", kubeconfig_text(cluster, arena_printf("{%s}", user)));
}

PLAIN_SUITE(settings);

Test(settings, a_kubeconfig_past_a_limit_is_refused) {
    Inputs inputs = past_16_mib_limits();
    VEC_PUSH(&inputs, (Input){sparse_file("huge.yaml", 4096 * MIB), "limit"});
    VEC_PUSH(&inputs, (Input){"/dev/zero", "limit"});
    VEC_EACH(input, &inputs)
        expect_refusal(capped("tappd", "--kubeconfig", input->path), 2, *input);
    expect_refusal(capped("kubectl-watchbill", "status", "--kubeconfig", inputs.items[0].path), 1, inputs.items[0]);

    Input token = {sparse_file("token", 4096 * MIB), "limit"};
    expect_refusal(capped("tappd", "--kubeconfig", kubeconfig_with_user(arena_printf("tokenFile: '%s'", token.path))),
                   2, token);
}

Test(settings, a_config_file_past_a_limit_is_refused) {
    const char *kubeconfig = kubeconfig_with_user("");
    Inputs inputs = small_but_costly();
    VEC_PUSH(&inputs, (Input){sparse_file("large.yaml", MIB + 1), "limit"});
    VEC_PUSH(&inputs, (Input){"/dev/zero", "limit"});
    VEC_EACH(input, &inputs)
        expect_refusal(capped("watchbilld", "--kubeconfig", kubeconfig, "--config", input->path), 2, *input);
}

static const char *folder_named(const char *name) {
    cr_assert_eq(file_make_folder(test_path(name), 0700, NULL), 0);
    return test_path(name);
}

static Inputs folders_past_a_limit(void) {
    Inputs folders = {0}, files = past_16_mib_limits();
    VEC_EACH(file, &files) {
        const char *name = basename(file->path), *folder = folder_named(arena_printf("with-%s", name));
        cr_assert_eq(rename(file->path, arena_printf("%s/%s", folder, name)), 0);
        VEC_PUSH(&folders, (Input){folder, file->refusal});
    }
    folder_named(repeated("deep/", 40));
    VEC_PUSH(&folders, (Input){test_path("deep"), "more than 16 folders deep"});

    VEC_PUSH(&folders, (Input){folder_named("heavy"), "larger than the limit of 64 MiB"});
    for (int i = 0; i < 5; i++)
        sparse_file(arena_printf("heavy/%d.yaml", i), 16 * MIB);

    VEC_PUSH(&folders, (Input){folder_named("crowded"), "more than 10000 files"});
    const char *original = test_file("original", "[]");
    for (int i = 0; i <= 10000; i++)
        cr_assert_eq(link(original, test_path(arena_printf("crowded/%d", i))), 0);

    VEC_PUSH(&folders, (Input){folder_named("many"), "more than 10000 users"});
    test_file("many/users.yaml", "%s", repeated("- {kind: User, metadata: {name: a}}\n", 10001));
    return folders;
}

CLUSTER_SUITE(source);

Test(source, a_folder_past_a_limit_is_refused_and_nothing_is_deleted) {
    api_namespace(HOME);
    api_apply_file("manifests/crds/users.yaml");
    api_create("{apiVersion: containership.io/v3, kind: User, metadata: {name: kept, namespace: " HOME ","
               " annotations: {watchbill.dev/synced: created}}, spec: {id: kept}}");
    Inputs folders = folders_past_a_limit();
    VEC_EACH(folder, &folders) {
        Process *daemon = capped("cloudsyncd", "--kubeconfig", cluster_kubeconfig(), "--listen-address=127.0.0.1:0",
                                 NO_ELECTION, "--empty-polls=1", "--source-dir", folder->path);
        cr_expect(strstr(process_await(daemon, folder->refusal), folder->path));
        EVENTUALLY(daemon_metric(daemon, "watchbill_sync_polls_total") >= 3, "not every kind was polled");
        cr_expect_eq(daemon_metric(daemon, "watchbill_sync_polls_total{kind=\"User\",result=\"success\"}"), 0);
        cr_assert_eq(process_stop(daemon), 0, "%s", folder->path);
    }
    cr_assert(api_get("User", HOME "/kept"));
}
