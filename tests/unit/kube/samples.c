/* Sample data and checks that the tests of kube/ share. */
#include "samples.h"

#include "base/yaml.h"

cJSON *sample_tree(const char *yaml) {
    cJSON *tree = NULL;
    Error err = {0};
    int r = yaml_parse("sample", yaml, strlen(yaml), &tree, &err);
    cr_assert_eq(r, 0, "%s", err.text);
    return tree;
}

CertificatePair sample_pair(void) {
    CertificateSpec spec = {.common_name = "sample", .not_after = clock_wall() + 3600, .algorithm = KEY_ECDSA_P256};
    CertificatePair pair = {0};
    cr_assert_eq(certificate_make_ca(&spec, &pair, NULL), 0);
    return pair;
}

const char *sample_base64(const char *text) {
    return base64_encode(text, strlen(text));
}

const char *sample_kubeconfig(const char *cluster, const char *user) {
    return arena_printf("current-context: x\n"
                        "contexts: [{name: x, context: {cluster: c, user: u}}]\n"
                        "clusters: [{name: c, cluster: %s}]\n"
                        "users: [{name: u, user: %s}]\n",
                        text_or(cluster, "{server: 'https://127.0.0.1:6443'}"), text_or(user, "{}"));
}

KubeConfig sample_config(const char *cluster, const char *user) {
    KubeConfig config = {0};
    Error err = {0};
    int r = kubeconfig_load(test_file("config", "%s", sample_kubeconfig(cluster, user)), NULL, &config, &err);
    cr_assert_eq(r, 0, "%s", err.text);
    return config;
}

void expect_text_at(int line, const char *actual, const char *wanted) {
    cr_expect(text_equal(actual, wanted), "line %d: got \"%.300s\", wanted \"%.300s\"", line, text_or(actual, ""),
              text_or(wanted, ""));
}

void expect_refusal(int result, const Error *err, const char *part) {
    cr_expect(result < 0 && strstr(err->text, part) && !strchr(err->text, '\n'), "wanted \"%s\", got %d: %s", part,
              result, result < 0 ? err->text : "success");
}
