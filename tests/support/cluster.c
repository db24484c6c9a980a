/* The test cluster, run by scripts/cluster. The first test that needs it starts it, with the runner as its owner, so
 * it ends with the runner however that ends. */
#include "support/cluster.h"

#include "base/file.h"
#include "base/text.h"
#include "support/internal/api.h"
#include "support/internal/run.h"
#include "support/objects.h"
#include <criterion/hooks.h>
#include <criterion/options.h>

static const char *folder, *token;
static Strings settings;

ReportHook(PRE_ALL)(UNUSED struct criterion_test_set *tests) {
    criterion_options.jobs = 1;
}

static void run_script(const char *command) {
    const char *owner = arena_printf("WATCHBILL_CLUSTER_OWNER=%s", run_owner());
    const char *home = arena_printf("HOME=%s", text_or(getenv("HOME"), "/"));
    process_output(process_start(SOURCE_DIR "/scripts/cluster", ARGS(command, folder), ARGS(owner, home)));
}

static const char *read_text(const char *path) {
    char *text;
    Error err;
    if (file_read(path, 1 << 20, &text, NULL, &err) < 0)
        test_fail("%s; start the cluster with scripts/cluster up", err.text);
    return text;
}

static void read_settings(void) {
    settings = strings_split(read_text(cluster_path("env")), '\n');
    token = text_trim(read_text(cluster_path("token")));
}

void cluster_use(const char *other) {
    folder = other;
    read_settings();
}

void cluster_setup(void) {
    test_setup();
    const char *lab = getenv("WATCHBILL_LAB");
    if (!text_empty(lab)) {
        cluster_use(lab);
        return;
    }
    folder = getenv("WATCHBILL_TEST_CLUSTER");
    if (text_empty(folder)) {
        folder = arena_printf("%s/cluster", run_folder());
        if (access(cluster_path("env"), F_OK) < 0)
            run_script("up");
    }
    read_settings();
    if (api_send("GET", "/version", NULL, NULL, NULL) == 0)
        cluster_start_apiserver();
    etcd_reset();
}

void cluster_teardown(void) {
    test_teardown();
}

const char *cluster_setting(const char *name) {
    const char *prefix = arena_printf("%s=", name);
    VEC_EACH(line, &settings) {
        const char *value = text_after(*line, prefix);
        if (value)
            return text_replace(value, "\\", ""); /* the file is quoted for the shell */
    }
    test_fail("the cluster has no setting %s; is the suite a CLUSTER_SUITE?", name);
}

const char *cluster_server(void) {
    return cluster_setting("SERVER");
}

const char *cluster_path(const char *name) {
    return arena_printf("%s/%s", folder, name);
}

const char *cluster_kubeconfig(void) {
    return cluster_path("kubeconfig");
}

const char *cluster_token(void) {
    return token;
}

const char *cluster_kubeconfig_for(const char *server, const char *ca_file, const char *user_token) {
    static int written;
    cJSON *config = json_make("{'apiVersion': 'v1', 'kind': 'Config', 'current-context': 'test',"
                              " 'clusters': [{'name': 'test', 'cluster': {'server': %s, 'certificate-authority': %s}}],"
                              " 'users': [{'name': 'test', 'user': {'token': %s}}],"
                              " 'contexts': [{'name': 'test', 'context': {'cluster': 'test', 'user': 'test'}}]}",
                              text_or(server, cluster_server()), text_or(ca_file, cluster_path("pki/ca.crt")),
                              text_or(user_token, token));
    return test_file(arena_printf("kubeconfig-%d", ++written), "%s", json_print(config));
}

const char *cluster_account_token(const char *account) {
    Strings parts = strings_split(account, '/');
    if (parts.count != 2)
        test_fail("write the ServiceAccount \"%s\" as namespace/name", account);
    api_namespace(parts.items[0]);
    if (!api_get("ServiceAccount", account))
        api_apply("{apiVersion: v1, kind: ServiceAccount, metadata: {namespace: '%s', name: '%s'}}", parts.items[0],
                  parts.items[1]);
    const char *path = arena_printf("%s/token", api_path("ServiceAccount", account));
    return json_string(api_demand("POST", path, SEND_JSON, json_make("{'spec': {}}")), "status.token");
}

static const char *first_string(const cJSON *rule, const char *list) {
    return json_string(json_first(json_get(rule, list)), "");
}

/* Asks whether the binding's first subject may do the first thing that the role's last rule allows. */
static cJSON *review_of(const cJSON *binding) {
    const char *namespace = json_string(binding, "metadata.namespace");
    const char *role_key = arena_printf("%s/%s", text_or(namespace, "default"), json_string(binding, "roleRef.name"));
    const cJSON *rules = json_get(api_get(json_string(binding, "roleRef.kind"), role_key), "rules");
    const cJSON *rule = cJSON_GetArrayItem(rules, cJSON_GetArraySize(rules) - 1);
    const cJSON *subject = json_first(json_get(binding, "subjects"));
    Strings resource = strings_split(first_string(rule, "resources"), '/');
    if (!subject || resource.count == 0)
        return NULL;
    const char *user = json_string(subject, "name");
    if (text_equal(json_string(subject, "kind"), "ServiceAccount"))
        user = arena_printf("system:serviceaccount:%s:%s", text_or(json_string(subject, "namespace"), namespace), user);
    return json_make("{'spec': {'user': %s, 'groups': [%s], 'resourceAttributes': {'namespace': %s, 'verb': %s,"
                     " 'group': %s, 'resource': %s, 'subresource': %s, 'name': %s}}}",
                     user, user, namespace, first_string(rule, "verbs"), first_string(rule, "apiGroups"),
                     resource.items[0], resource.count > 1 ? resource.items[1] : NULL,
                     first_string(rule, "resourceNames"));
}

static bool is_allowed(const cJSON *review) {
    const char *path = "/apis/authorization.k8s.io/v1/subjectaccessreviews";
    return json_bool(api_demand("POST", path, SEND_JSON, review), "status.allowed", false);
}

void cluster_grant(const char *manifests) {
    cJSON *documents = yaml_documents(manifests);
    JSON_EACH(document, documents) {
        if (json_string(document, "metadata.namespace"))
            api_namespace(json_string(document, "metadata.namespace"));
    }
    api_apply("%s", manifests);
    JSON_EACH(document, documents) {
        const cJSON *review = json_get(document, "roleRef") ? review_of(document) : NULL;
        EVENTUALLY(!review || is_allowed(review), "the server does not allow %s", json_print(review));
    }
}

void cluster_stop_apiserver(void) {
    run_script("stop-apiserver");
}

void cluster_start_apiserver(void) {
    run_script("start-apiserver");
}

void cluster_compact(void) {
    etcd_compact();
}

void cluster_backup(void) {
    run_script("backup");
}

void cluster_restore(void) {
    run_script("restore");
    read_settings();
}

Process *cluster_run_controllers(const char *controllers) {
    return process_start(arena_printf("%s/kube-controller-manager", cluster_setting("KUBE_BIN")),
                         ARGS("--kubeconfig", cluster_kubeconfig(), "--controllers", controllers,
                              "--leader-elect=false", "--secure-port=0", "--kube-api-qps=500", "--kube-api-burst=500",
                              "--root-ca-file", cluster_path("pki/ca.crt")),
                         NULL);
}
