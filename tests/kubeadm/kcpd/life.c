/* kcpd drives real kubeadm hosts through a control plane's life, while a client writes to the workload cluster.
 * The provider below turns a KubeadmConfig and the cluster's Secrets into a run of kubeadm, as Cluster API's would. */
#include "kube/config.h"
#include "support/kcpd/core.h"
#include "support/lab.h"

#define STAGE (30 * MINUTE)
#define TOKEN "abcdef.0123456789abcdef"
#define ENDPOINT LAB_GATEWAY ":6443"
/* Four control planes on a small machine are slow. */
#define TIMEOUTS                                                                                                       \
    "timeouts: {controlPlaneComponentHealthCheck: 10m, kubeletHealthCheck: 10m, kubernetesAPICall: 10m, etcdAPICall: " \
    "10m}, "
#define PATIENT "{name: leader-elect-lease-duration, value: 45s}, {name: leader-elect-renew-deadline, value: 40s}"
enum { FIRST_NEW_HOST = 4 };

static int hosts;

static const char *lab_file(const char *name) {
    char *content;
    cr_assert_geq(file_read(lab_path(name), 1 << 20, &content, NULL, NULL), 0, "the lab has no file %s", name);
    return text_trim(content);
}

/* Tries until it succeeds: the load balancer may still send it to a host that has gone. */
static const char *workload_kubectl(const char *arguments) {
    const char *command = arena_printf("%s --kubeconfig %s --request-timeout 10s %s", lab_path("kubectl"),
                                       test_path("workload"), arguments);
    Process *process;
    EVENTUALLY_WITHIN(STAGE, process_wait(process = process_start("sh", ARGS("-c", command), NULL)) == 0, "%s",
                      process_log(process));
    return process_log(process);
}

static void install_certificates(int host) {
    static const char *const files[][3] = {{"demo-ca", "ca.crt", "ca.key"},
                                           {"demo-etcd", "etcd/ca.crt", "etcd/ca.key"},
                                           {"demo-proxy", "front-proxy-ca.crt", "front-proxy-ca.key"},
                                           {"demo-sa", "sa.pub", "sa.key"}};
    ARRAY_EACH(file, files)
        for (int half = 1; half <= 2; half++)
            lab_shell(host, "install -D -m 600 %s /etc/kubernetes/pki/%s",
                      test_file("pem", "%s", core_secret((*file)[0], half == 1 ? "tls.crt" : "tls.key")),
                      (*file)[half]);
}

static const char *kubeadm_document(const cJSON *settings, const char *kind, const char *additions) {
    cJSON *document = json_copy(settings);
    json_merge(document, yaml("{apiVersion: kubeadm.k8s.io/v1beta4, kind: %s, %s}", kind, additions));
    return yaml_print(document);
}

static const char *kubeadm_settings(const cJSON *machine, const cJSON *spec) {
    if (json_member(spec, "joinConfiguration"))
        return kubeadm_document(json_member(spec, "joinConfiguration"), "JoinConfiguration",
                                TIMEOUTS "discovery: {bootstrapToken: {apiServerEndpoint: '" ENDPOINT "', token: " TOKEN
                                         ", unsafeSkipCAVerification: true}}");
    const char *cluster = arena_printf("kubernetesVersion: %s, controlPlaneEndpoint: '" ENDPOINT
                                       "', dns: {disabled: true}, networking: {podSubnet: 10.244.0.0/16}",
                                       json_string(machine, "spec.version"));
    return arena_printf("%s---\n%s---\n%s\n",
                        kubeadm_document(json_member(spec, "initConfiguration"), "InitConfiguration",
                                         TIMEOUTS "bootstrapTokens: [{token: " TOKEN "}]"),
                        kubeadm_document(json_member(spec, "clusterConfiguration"), "ClusterConfiguration", cluster),
                        lab_file("components.yaml"));
}

static const char *boot(const cJSON *machine, const cJSON *config) {
    const cJSON *spec = json_member(config, "spec");
    int host = ++hosts;
    bool joins = json_member(spec, "joinConfiguration") != NULL;
    cr_assert_eq(joins, host > 1, "only the first Machine may run kubeadm init");
    if (access(lab_path(arena_printf("h%d", host)), F_OK) != 0)
        lab("add-host", arena_printf("%d", host), arena_printf("%.4s", json_string(machine, "spec.version") + 1));
    install_certificates(host);
    lab_shell(host, "kubeadm %s --config %s --ignore-preflight-errors=SystemVerification", joins ? "join" : "init",
              test_file("kubeadm.yaml", "%s", kubeadm_settings(machine, spec)));
    test_file("workload", "%s", core_secret("demo-kubeconfig", "value"));
    cr_log_info("h%d is up for %s", host, core_key(machine));
    return arena_printf("h%d", host);
}

static void terminate(const cJSON *machine) {
    const char *node = json_string(machine, "status.nodeRef.name");
    cr_assert_not_null(node);
    lab("remove-host", node + 1);
    workload_kubectl(arena_printf("delete node %s --ignore-not-found --wait=false", node));
    workload_kubectl(arena_printf("delete pods -A --field-selector spec.nodeName=%s --force --wait=false", node));
    cr_log_info("%s is gone", node);
}

/* Creates numbered ConfigMaps, and prints the name of each that the server acknowledged. */
static Process *start_writer(void) {
    static const char script[] =
        "for ((n = 0; ; n++)); do\n"
        "    code=$(curl -q -s --noproxy '*' -m 5 -o /dev/null -w '%{http_code}' --cacert $1 --cert $2 --key $3 \\\n"
        "        --json \"{\\\"metadata\\\": {\\\"name\\\": \\\"write-$n\\\"}}\" https://" ENDPOINT
        "/api/v1/namespaces/default/configmaps)\n"
        "    [[ $code != 201 ]] || echo configmap/write-$n\n"
        "    sleep 0.3\n"
        "done\n";
    const char *text = core_secret("demo-kubeconfig", "value");
    KubeConfig config;
    cr_assert_geq(kubeconfig_parse_untrusted("kubeconfig", text, strlen(text), &config, NULL), 0);
    return process_start("bash",
                         ARGS("-c", script, "writer", test_file("ca", "%s", config.ca),
                              test_file("crt", "%s", config.certificate), test_file("key", "%s", config.key)),
                         NULL);
}

static void settle(int replicas, Process *writer, const char *what) {
    CORE_UNTIL_WITHIN(STAGE, core_settled(replicas), what);
    int written = process_logged(writer, "configmap/");
    EVENTUALLY_WITHIN(STAGE, process_logged(writer, "configmap/") > written, "no write is acknowledged after: %s",
                      what);
    CORE_UNTIL_WITHIN(STAGE, text_equal(api_condition(KCP, "EtcdClusterHealthy"), "True/Healthy"), what);
    cr_log_info("%s: done, with %d writes so far", what, written);
}

PLAIN_SUITE(life);

Test(life, no_acknowledged_write_is_lost) {
    lab_up("up-network", NULL);
    lab("add-host", "1", "1.33");
    lab("add-host", arena_printf("%d", FIRST_NEW_HOST), "1.34");
    const char *old_version = text_trim(lab_shell(1, "kubeadm version -o short"));
    const char *new_version = text_trim(lab_shell(FIRST_NEW_HOST, "kubeadm version -o short"));
    core_install(false, (Provider){boot, terminate});
    core_create_cluster(LAB_GATEWAY, 6443);
    const char *node =
        arena_printf("{nodeRegistration: {imagePullPolicy: Never}, patches: {directory: %s}}", lab_path("patches"));
    core_create_control_plane(
        "{version: %s, kubeadmConfigSpec: {initConfiguration: %s, joinConfiguration: %s, clusterConfiguration: {"
        "controllerManager: {extraArgs: [" PATIENT ", {name: allocate-node-cidrs, value: 'false'}]},"
        " scheduler: {extraArgs: [" PATIENT "]}, etcd: {local: {imageTag: %s}}}}}",
        old_version, node, node, lab_file("etcd-tag"));
    daemon_start("kcpd", .args = ARGS(NO_ELECTION, "--retry-interval=2s", "--workload-timeout=20s"));
    CORE_UNTIL_WITHIN(STAGE, hosts == 1, "create one");
    Process *writer = start_writer();
    settle(1, writer, "create one");

    kubectl("scale", "-n", "capi", "kubeadmcontrolplane/demo", "--replicas=3");
    settle(3, writer, "scale to three");

    api_patch(KCP, "{spec: {version: %s}}", new_version);
    settle(3, writer, "roll all three");
    cr_assert_eq(hosts, 6);
    const char *settings = workload_kubectl("get -n kube-system configmap/kubeadm-config daemonset/kube-proxy -o yaml");
    cr_assert(strstr(settings, arena_printf("kubernetesVersion: %s", new_version)) &&
                  strstr(settings, "disabled: true") && strstr(settings, arena_printf("kube-proxy:%s", new_version)),
              "%s", settings);

    const cJSON *victim = json_find(core_machines(), "status.nodeRef.name", "h6"); /* the newest was given the lead */
    lab("kill-host", "6");
    core_mark_unhealthy(core_key(victim));
    settle(3, writer, "replace a killed host");
    cr_assert_eq(hosts, 7);

    api_patch(KCP, "{spec: {replicas: 1}}");
    settle(1, writer, "scale to one");
    const char *last = core_key(json_first(core_machines()));
    CORE_UNTIL(strstr(api_field("KubeadmConfig", last, "metadata.annotations"), "certificates-expiry"),
               "no expiry is noted");

    process_kill(writer);
    Strings acknowledged = strings_split(text_trim(process_log(writer)), '\n');
    const char *stored = workload_kubectl("get configmaps -o name");
    VEC_EACH(name, &acknowledged)
        cr_assert(strstr(stored, arena_printf("%s\n", *name)), "%s was acknowledged and is lost", *name);
    cr_log_info("all %zu acknowledged writes are there", acknowledged.count);
}
