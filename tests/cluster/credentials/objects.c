/* The credentials that reach a daemon through objects and other servers.
 * Every server that it calls answers with an error that quotes the request. So does a real admission webhook: it
 * refuses the first write of each Secret with its data in base64, and lets later ones pass with a warning that has the
 * data decoded. Each daemon also runs beside a twin with --dry-run, which logs what it would write. */
#include "search.h"

#include "base/file.h"
#include "support/kcpd/core.h"
#include "support/onecloud/platform.h"
#include "support/upgraded/scene.h"

#define REGISTRY_HEAD \
    "{apiVersion: containership.io/v3, kind: Registry, metadata: {namespace: " HOME_NAMESPACE ", name: "
#define AWS_SECRETS "aws_secret_access_key: " MARKED("aws-key") ", aws_session_token: " MARKED("aws-session")
#define PLATFORM "OnecloudCluster", "onecloud/default"
#define AS_LOUDLY(...) ARGS(NO_ELECTION, LOUDEST, __VA_ARGS__)

static Proxy *proxy;
static Process *twin;

static const char *encoded(const char *text) {
    return base64_encode(text, strlen(text));
}

static const char *decoded_values(const cJSON *object) {
    bool is_secret = text_equal(json_string(object, "kind"), "Secret");
    const char *values = "";
    JSON_EACH(value, json_member(object, "data")) {
        const char *text = is_secret ? base64_decode(value->valuestring, NULL) : value->valuestring;
        values = arena_printf("%s %s", values, text_or(is_secret ? text : strstr(text, MARK), ""));
    }
    return text_replace(text_cut(values, 200), "\n", " ");
}

static bool is_first_sight(const char *key) {
    static Strings seen;
    static Arena arena;
    if (strings_contain(&seen, key))
        return false;
    ARENA_USE(&arena);
    VEC_PUSH(&seen, arena_strdup(key));
    return true;
}

static MockReply admit(const Exchange *request, UNUSED void *context) {
    const cJSON *review = json_get(json_from((JsonText){request->body, request->body_size}), "request");
    const cJSON *object = json_member(review, "object");
    const char *key = arena_printf("%s/%s", json_string(review, "namespace"), json_string(object, "metadata.name"));
    cJSON *response = json_make("{'uid': %s, 'allowed': true}", json_string(review, "uid"));
    if (text_equal(json_string(object, "kind"), "Secret") && is_first_sight(key))
        json_merge(response, json_make("{'allowed': false, 'status': {'message': %s}}",
                                       arena_printf("refusal: %s", json_print(json_member(object, "data")))));
    else
        json_set(response, "warnings", json_make("[%s]", arena_printf("caution:%s", decoded_values(object))));
    return (MockReply){
        200, json_print(json_make("{'apiVersion': 'admission.k8s.io/v1', 'kind': 'AdmissionReview', 'response': %p}",
                                  response))};
}

/* Call it once the test's own Secrets are made. */
static void start_webhook(void) {
    Mock *webhook = mock_start_tls(admit, NULL);
    char *ca;
    cr_assert_eq(file_read(mock_ca_file(webhook), 1 << 20, &ca, NULL, NULL), 0);
    api_create("{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name:"
               " echo}, webhooks: [{name: echo.example.test, admissionReviewVersions: [v1], sideEffects: None,"
               " failurePolicy: Ignore, clientConfig: {url: '%s', caBundle: %s}, rules: [{apiGroups: [''],"
               " apiVersions: [v1], operations: [CREATE, UPDATE], resources: [secrets, configmaps]}]}]}",
               mock_url(webhook), encoded(ca));
    const cJSON *probe = yaml("{metadata: {name: probe}}");
    EVENTUALLY(api_request("POST", "/api/v1/namespaces/default/configmaps?dryRun=All", probe, NULL) &&
                   mock_count(webhook, NULL, NULL) > 0,
               "the webhook is not called");
}

static void setup(void) {
    cluster_setup();
    proxy = proxy_start();
    api_namespace(HOME_NAMESPACE);
    search_also("PRIVATE KEY-----");
}

TestSuite(objects, .init = setup, .fini = cluster_teardown);

/* The twin goes first, while there is something to write. */
static Process *start_with_twin(const char *program, const char *const *args, const char *const *env) {
    Strings dry = {0};
    for (const char *const *arg = args; *arg; arg++)
        VEC_PUSH(&dry, *arg);
    VEC_PUSH(&dry, "--dry-run");
    VEC_PUSH(&dry, NULL);
    twin = daemon_start(program, .proxy = proxy, .args = dry.items, .env = env);
    process_await(twin, "would ");
    return daemon_start(program, .proxy = proxy, .args = args, .env = env);
}

static void search_all(Process *daemon) {
    search_daemon(daemon);
    search_daemon(twin);
    cr_assert_eq(process_stop(daemon), 0);
    search_log(daemon);
    search_writes(proxy);
}

static MockReply answer_ecr(const Exchange *request, UNUSED void *context) {
    if (!strstr(request->headers, "AKIDGOOD"))
        return echo(request, NULL);
    return (MockReply){200,
                       json_print(json_make("{'authorizationData': [{'authorizationToken': %s, 'expiresAt': %lld,"
                                            " 'proxyEndpoint': 'https://ecr.example'}]}",
                                            encoded("AWS:" MARKED("ecr-token")), (long long)clock_wall() + 43200))};
}

Test(objects, registryd_shows_no_credential) {
    static const struct {
        const char *name, *spec, *ready;
    } rows[] = {
        {"inline", "credentials: {username: user, password: " MARKED("inline") "}", "True/Synced"},
        {"referred", "credentialsSecretRef: {name: login}", "True/Synced"},
        {"ready-made", "authToken: {token: " MARK "abc, endpoint: r.example, type: dockerconfigjson}", "True/Synced"},
        {"minted", "provider: amazon_ec2_registry, credentials: {aws_access_key_id: AKIDGOOD, " AWS_SECRETS "}",
         "True/Synced"},
        {"unminted", "provider: amazon_ec2_registry, credentials: {aws_access_key_id: AKIDBAD, " AWS_SECRETS "}",
         "False/RenewalFailed"},
        {"swapped", "provider: amazon_ec2_registry, credentials: {aws_access_key_id: " MARK "/+, " AWS_SECRETS "}",
         "False/InvalidCredentials"},
        {"google", "provider: google_registry, credentials: {key.json: '{\"private_key\": " MARK "}'}",
         "False/InvalidCredentials"},
        {"docker", "credentials: {.dockerconfigjson: '{\"auths\": " MARK "'}", "False/InvalidCredentials"},
        {"nameless", "credentials: {password: " MARK "}", "False/InvalidCredentials"},
    };
    api_apply_file("manifests/crds/registries.yaml");
    api_create("{apiVersion: v1, kind: Secret, metadata: {name: login, namespace: " HOME_NAMESPACE "},"
               " stringData: {username: user, password: " MARKED("referred") "}}");
    ARRAY_EACH(row, rows)
        api_create(REGISTRY_HEAD "%s}, spec: {serveraddress: r.example, namespaceSelector: {matchLabels:"
                                 " {kubernetes.io/metadata.name: default}}, %s}}",
                   row->name, row->spec);
    search_also("{\"auths\":{\"r.example"); /* in a pull Secret, the password is encoded twice */
    start_webhook();
    const char *endpoint = arena_printf("AWS_ENDPOINT_URL=%s", mock_url(mock_start(answer_ecr, NULL)));
    Process *daemon = start_with_twin("registryd", ARGS(NO_ELECTION, LOUDEST), ARGS(endpoint));
    ARRAY_EACH(row, rows) {
        const char *key = arena_printf(HOME_NAMESPACE "/%s", row->name);
        EVENTUALLY(text_equal(api_condition("Registry", key, "Ready"), row->ready), "%s: %s", key,
                   api_field("Registry", key, "status"));
    }
    process_await(daemon, "caution:");
    search_all(daemon);
}

static MockReply answer_cloud(const Exchange *request, UNUSED void *context) {
    if (text_ends_with(request->path, "/registries"))
        return (MockReply){200, json_print(yaml("[{id: good, credentials: {password: " MARKED(
                                    "synced") "}},"
                                              " {id: bad, credentials: {password: [" MARK "]}},"
                                              " {id: worse, credentials: " MARK "}]"))};
    if (text_ends_with(request->path, "/plugins"))
        return (MockReply){200, json_print(yaml("[{id: notes, version: '1'}]"))};
    if (text_ends_with(request->path, "/plugins/notes"))
        return (MockReply){200, json_print(yaml("{manifests: [[{apiVersion: v1, kind: Secret, metadata: {name: notes,"
                                                " namespace: default}, stringData: {key: " MARKED("plugin") "}}]]}"))};
    return echo(request, NULL);
}

static const char *const *cloud_environment(const Mock *cloud) {
    const char *const variables[] = {arena_printf("CONTAINERSHIP_CLOUD_API_BASE_URL=%s", mock_url(cloud)),
                                     arena_printf("CONTAINERSHIP_CLOUD_AUTH_BASE_URL=%s", mock_url(cloud)),
                                     arena_printf("CONTAINERSHIP_CLOUD_PROVISION_BASE_URL=%s", mock_url(cloud)),
                                     "CONTAINERSHIP_CLOUD_ORGANIZATION_ID=org",
                                     "CONTAINERSHIP_CLOUD_CLUSTER_ID=cluster",
                                     ("CONTAINERSHIP_CLOUD_CLUSTER_API_KEY=" MARKED("cloud-key")),
                                     NULL};
    return arena_copy(variables, sizeof variables);
}

static void call_with_a_token(Process *daemon) {
    const char *address = strrchr(process_await(daemon, "serving /metadata"), ' ') + 1;
    static const char *const routes[][2] = {{"GET", "metadata"}, {"DELETE", "terminate"}};
    ARRAY_EACH(route, routes) {
        Process *curl =
            process_start("curl",
                          ARGS("-q", "-s", "-X", (*route)[0], "-H", ("Authorization: JWT " MARKED("caller")),
                               arena_printf("http://%s/%s", address, (*route)[1])),
                          NULL);
        cr_expect(strstr(process_output(curl), "error"));
        search_log(curl);
    }
}

Test(objects, cloudsyncd_shows_no_credential) {
    static const char *const mistakes[] = {"credentials: {password:" MARK "}",
                                           "credentials: {password: '" MARK "}",
                                           "password: " MARK,
                                           "credentials: " MARK,
                                           "credentials: {password: *" MARK "}",
                                           "credentials: {password=" MARK "}"};
    static const char *const crds[] = {"registries", "users", "plugins"};
    ARRAY_EACH(crd, crds)
        api_apply_file(arena_printf("manifests/crds/%s.yaml", *crd));
    char *role;
    cr_assert_eq(file_read(SOURCE_DIR "/manifests/rbac/cloudsyncd-plugins.yaml", 1 << 20, &role, NULL, NULL), 0);
    cluster_grant(role);
    start_webhook();
    Process *daemon = start_with_twin(
        "cloudsyncd",
        AS_LOUDLY("--sync-interval=200ms", "--api-address=127.0.0.1:0", "--terminate-cluster-claim=cluster"),
        cloud_environment(mock_start(answer_cloud, NULL)));
    EVENTUALLY(api_get("Secret", "default/notes") && api_get("Registry", HOME_NAMESPACE "/good"), "nothing is synced");
    process_await(daemon, "answered 500");
    call_with_a_token(daemon);
    search_all(daemon);

    cr_assert_eq(file_make_folder(test_path("source"), 0700, NULL), 0);
    for (size_t i = 0; i < COUNT(mistakes); i++)
        test_file(arena_printf("source/mistake-%zu.yaml", i), "kind: Registry\nspec:\n  id: r%zu\n  %s\n", i,
                  mistakes[i]);
    daemon = daemon_start("cloudsyncd", .proxy = proxy, .args = AS_LOUDLY("--source-dir", test_path("source")));
    for (size_t i = 0; i < COUNT(mistakes); i++)
        process_await(daemon, arena_printf("mistake-%zu.yaml", i));
    search_all(daemon);
}

Test(objects, upgraded_and_its_agent_show_no_credential) {
    upgrades_install();
    upgrades_grant_agent();
    api_create("{apiVersion: v1, kind: Node, metadata: {name: node, labels: {" MANAGED_LABEL ": 'true'}},"
               " status: {nodeInfo: {kubeletVersion: v1.29.0}, conditions: [{type: Ready, status: 'True'}]}}");
    upgrade_create("up", "v1.29.1", "force: true");
    const char *const *environment = cloud_environment(mock_start(echo, NULL));
    Process *daemon = start_with_twin("upgraded", ARGS(NO_ELECTION, LOUDEST), environment);
    Process *agent =
        daemon_start("upgraded", .proxy = proxy, .account = AGENT_ACCOUNT, .env = environment,
                     .args = ARGS(LOUDEST, "--agent", "--node-name=node", "--agent-dir", test_path("agent")));
    process_await(agent, "answered 500");
    api_patch_status("Node", "node", "{nodeInfo: {kubeletVersion: v1.29.1}}");
    process_await(daemon, "answered 500");
    search_daemon(agent);
    search_all(daemon);
}

static const char *boot(UNUSED const cJSON *machine, UNUSED const cJSON *config) {
    return "node";
}

static void terminate(UNUSED const cJSON *machine) {
}

static void set_workload_user(const Mock *workload, const char *user) {
    const char *cluster = arena_printf("{server: '%s', insecure-skip-tls-verify: true}", mock_url(workload));
    core_supply_kubeconfig(cluster, arena_printf("{%s}", user));
}

Test(objects, kcpd_shows_no_credential) {
    Mock *workload = mock_start_tls(echo, NULL);
    core_install(false, (Provider){boot, terminate});
    core_create_cluster("127.0.0.1", (int)strtol(strrchr(mock_url(workload), ':') + 1, NULL, 10));
    core_create_control_plane("{version: v1.33.4, kubeadmConfigSpec: {files: [{path: /key, content: " MARKED(
        "file") "}],"
                " users: [{name: user, passwd: " MARKED(
                    "host") "}],"
                            " clusterConfiguration: {encryptionAlgorithm: ECDSA-P256}}}");
    set_workload_user(workload, "token: " MARKED("workload"));
    is_first_sight("capi/demo-kubeconfig");
    start_webhook();
    Process *daemon = start_with_twin("kcpd", AS_LOUDLY("--retry-interval=200ms", "--health-interval=200ms"), NULL);
    CORE_UNTIL(strstr(api_field(KCP, "status"), "echo: "), "the workload cluster's words are not reported");
    set_workload_user(workload, "client-certificate-data: " MARK "!, client-key-data: " MARK "!");
    CORE_UNTIL(strstr(api_field(KCP, "status"), "base64"), "the broken kubeconfig is not reported");
    process_await(daemon, "caution:");
    search_all(daemon);
}

/* Keystone gives a token for one password, and then quotes that token. */
static MockReply answer_platform(const Exchange *request, UNUSED void *context) {
    if (text_ends_with(request->path, "/auth/tokens") && strstr(request->body, MARKED("admitted")))
        return (MockReply){201, "{}", "X-Subject-Token: " MARKED("keystone-token")};
    return echo(request, NULL);
}

static void change_platform(const char *spec, const char *report) {
    api_patch(PLATFORM, "{spec: {%s}}", spec);
    EVENTUALLY(strstr(api_field(PLATFORM, "status"), report), "%s is not reported: %s", report,
               api_field(PLATFORM, "status"));
}

static void compose_with_wrong_passwords(const Mysql *mysql) {
    const char *const ways[][2] = {{"--debug", "MYSQL_PASSWORD=" MARKED("variable")},
                                   {"--mysql-password=" MARKED("flag")},
                                   {arena_printf("--mysql-password-file=%s", test_file("password", MARKED("file")))}};
    process_signal(mysql->process, SIGSTOP); /* so that each is still running when its arguments are read */
    Process *runs[COUNT(ways)];
    for (size_t i = 0; i < COUNT(ways); i++)
        runs[i] =
            process_start("onecloudd",
                          ARGS("compose", "--component=keystone", "--config-dir", test_path(arena_printf("%zu", i)),
                               "--mysql-host", mysql->address, "--mysql-port", MYSQL_PORT, ways[i][0]),
                          ARGS(ways[i][1]));
    process_await(runs[1], "--mysql-password");
    search_arguments(runs[1]);
    process_signal(mysql->process, SIGCONT);
    ARRAY_EACH(run, runs) {
        cr_expect_eq(process_wait(*run), 1);
        process_await(*run, "Access denied");
        search_log(*run);
    }
}

Test(objects, onecloudd_shows_no_credential) {
    Mysql mysql = mysql_start("mariadb");
    search_also(MYSQL_PASSWORD);
    platform_create("onecloud", "{mysql: {password: " MARKED("mysql") "}, keystone: {bootstrapPassword: " MARKED(
                                    "sysadmin") "},"
                                                " clickhouse: {host: clickhouse, password: " MARKED("clickhouse") "}}");
    start_webhook();
    Mock *services = mock_start_tls(answer_platform, NULL), *stores = mock_start(echo, NULL);
    Process *daemon =
        start_with_twin("onecloudd",
                        AS_LOUDLY("--debug", arena_printf("--connect-to=:" MYSQL_PORT ":%s:", mysql.address),
                                  arena_printf("--connect-to=:8123:%s", text_after(mock_url(stores), "http://")),
                                  arena_printf("--connect-to=::%s", text_after(mock_url(services), "https://"))),
                        NULL);
    change_platform("", "MySQLLoginRefused");
    change_platform("mysql: {password: " MYSQL_PASSWORD "}", "ClickHouseFailed");
    change_platform("clickhouse: null", "/auth/tokens answered 500: echo: ");
    change_platform("keystone: {bootstrapPassword: " MARKED("admitted") "}", "echo:  [redacted]");
    process_await(daemon, "caution:");
    Strings lines =
        strings_split(api_field("ConfigMap", "onecloud/default-cluster-config", "data.OnecloudClusterConfig"), '\n');
    VEC_EACH(line, &lines) {
        const char *generated = text_after(text_trim(*line), "password: ");
        if (generated && strlen(generated) > 8)
            search_also(generated);
    }
    search_all(daemon);
    compose_with_wrong_passwords(&mysql);
}
