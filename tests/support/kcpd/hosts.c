#include "support/kcpd/hosts.h"

#include "base/hash.h"
#include "pki/certificate.h"
#include <stdio.h>

#define PEER_URL "http://%s:22380"
#define PLAIN_URL "http://%s:22381"
#define CLIENT_PORT "22379"
enum { HOST_LIMIT = 16 };

typedef struct Host {
    char name[64], address[16];
    bool added, running;
    Process *etcd;
} Host;

static Host hosts[HOST_LIMIT];
static int host_count, kubelet_port;
static unsigned network;
static Boot next_boot;
static Arena *test_arena;

static const char *const components[] = {"kube-apiserver", "kube-controller-manager", "kube-scheduler", "etcd"};

static Host *host_named(const char *name) {
    for (int i = 0; i < host_count; i++)
        if (text_equal(hosts[i].name, name))
            return &hosts[i];
    return NULL;
}

static cJSON *post_to(const Host *host, const char *path, const char *body) {
    const char *url = arena_printf(PLAIN_URL "%s", host->address, path);
    Process *curl = process_start("curl", ARGS("-q", "-sf", "-m", "10", "-d", body, url), NULL);
    return process_wait(curl) == 0 ? yaml("%s", process_log(curl)) : NULL;
}

static cJSON *post_to_any(const char *path, const char *body) {
    cJSON *reply = NULL;
    for (int i = 0; !reply && i < host_count; i++)
        reply = hosts[i].running ? post_to(&hosts[i], path, body) : NULL;
    return reply;
}

cJSON *etcd_post(const char *path, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *body = json_print(yaml("%s", arena_vprintf(format, arguments)));
    va_end(arguments);
    cJSON *reply;
    EVENTUALLY((reply = post_to_any(path, body)), "etcd does not answer %s %s", path, body);
    return reply;
}

cJSON *etcd_members(void) {
    etcd_post("/v3/kv/put", "{key: dGVzdA==}"); /* proves a quorum, and brings the member up to date */
    return json_member(etcd_post("/v3/cluster/member/list", "{}"), "members");
}

const char *etcd_member_id(const char *name) {
    return json_string(json_find(etcd_members(), "name", name), "ID");
}

const char *etcd_leader(void) {
    const char *id;
    EVENTUALLY((id = json_string(etcd_post("/v3/maintenance/status", "{}"), "leader")), "etcd has no leader");
    return json_string(json_find(etcd_members(), "ID", id), "name");
}

static void start_member(Host *host, bool first) {
    CertificatePair ca = {core_secret("demo-etcd", "tls.crt"), core_secret("demo-etcd", "tls.key")}, pair;
    CertificateSpec spec = {.common_name = host->name,
                            .server_auth = true,
                            .client_auth = true,
                            .algorithm = KEY_ECDSA_P256,
                            .not_before = clock_wall() - 60,
                            .not_after = clock_wall() + 365L * 24 * 3600};
    VEC_PUSH(&spec.ip_addresses, host->address);
    cr_assert_geq(certificate_sign(&spec, &ca, &pair, NULL), 0);
    const char *peer = arena_printf(PEER_URL, host->address),
               *client = arena_printf("https://%s:" CLIENT_PORT, host->address);
    Strings peers = {0};
    for (int i = 0; i < host_count; i++)
        if (hosts[i].added)
            VEC_PUSH(&peers, arena_printf("%s=" PEER_URL, hosts[i].name, hosts[i].address));
    host->etcd =
        process_start("etcd",
                      ARGS("--name", host->name, "--data-dir", test_path(host->name), "--listen-peer-urls", peer,
                           "--initial-advertise-peer-urls", peer, "--listen-client-urls",
                           arena_printf("%s," PLAIN_URL, client, host->address), "--advertise-client-urls", client,
                           "--initial-cluster", strings_join(&peers, ","), "--initial-cluster-state",
                           first ? "new" : "existing", "--client-cert-auth", "--trusted-ca-file",
                           test_file(arena_printf("%s.ca", host->name), "%s", ca.certificate), "--cert-file",
                           test_file(arena_printf("%s.crt", host->name), "%s", pair.certificate), "--key-file",
                           test_file(arena_printf("%s.key", host->name), "%s", pair.key),
                           "--strict-reconfig-check=false", "--pre-vote", "--unsafe-no-fsync",
                           "--heartbeat-interval=50", "--election-timeout=500", "--logger=zap", "--log-level=error"),
                      ARGS("ETCD_UNSUPPORTED_ARCH=arm64"));
    EVENTUALLY(post_to(host, "/v3/maintenance/alarm", "{}"), "the member %s did not start", host->name);
    host->running = true;
    test_file(arena_printf("etcd-%s", host->name), "%s " CLIENT_PORT, host->address);
}

static void register_node(const char *name) {
    api_create(
        "{apiVersion: v1, kind: Node, metadata: {name: %s, labels: {node-role.kubernetes.io/control-plane: ''}},"
        " spec: {providerID: 'test://%s', taints: [{key: node-role.kubernetes.io/control-plane, effect: NoSchedule}]},"
        " status: {conditions: [{type: Ready, status: 'True'}], addresses: [{type: InternalIP, address: 127.0.0.1}],"
        " daemonEndpoints: {kubeletEndpoint: {Port: %d}}}}",
        name, name, kubelet_port);
    ARRAY_EACH(component, components) {
        api_create("{apiVersion: v1, kind: Pod, metadata: {name: %s-%s, namespace: kube-system, labels: {tier: "
                   "control-plane}},"
                   " spec: {nodeName: %s, containers: [{name: main, image: none}]}}",
                   *component, name, name);
        api_patch_status("Pod", arena_printf("kube-system/%s-%s", *component, name),
                         "{phase: Running, conditions: [{type: Ready, status: 'True'}]}");
    }
    test_file(arena_printf("kube-apiserver-%s", name), "127.0.0.1 %s", strrchr(cluster_server(), ':') + 1);
}

static const char *boot(const cJSON *machine, const cJSON *config) {
    const char *name = json_string(machine, "metadata.name");
    if (next_boot == BOOT_NOT || host_named(name))
        return NULL;
    ARENA_USE(test_arena);
    bool first = !json_get(config, "spec.joinConfiguration"),
         stacked = !json_get(config, "spec.clusterConfiguration.etcd.external");
    cr_assert(first == (host_count == 0) && host_count < HOST_LIMIT, "only the first Machine may run kubeadm init");
    Host *host = &hosts[host_count++];
    snprintf(host->name, sizeof host->name, "%s", name);
    snprintf(host->address, sizeof host->address, "127.%u.%u.%d", 1 + network / 250, network % 250, host_count);
    if (stacked && !first)
        etcd_post("/v3/cluster/member/add", "{peerURLs: ['" PEER_URL "']}", host->address);
    host->added = stacked;
    if (stacked && next_boot != BOOT_UNSTARTED_MEMBER)
        start_member(host, first);
    if (next_boot != BOOT_FULLY)
        return NULL;
    register_node(name);
    if (first)
        api_create("{apiVersion: v1, kind: ConfigMap, metadata: {name: kubeadm-config, namespace: kube-system}, data: "
                   "{ClusterConfiguration:"
                   " \"apiVersion: kubeadm.k8s.io/v1beta4\\nkubernetesVersion: %s\\nproxy: {disabled: true}\\n\"}}",
                   json_string(machine, "spec.version"));
    return name;
}

void host_stop(const char *name, bool whole) {
    Host *host = host_named(name);
    host->running = false;
    if (host->etcd)
        process_kill(host->etcd);
    if (whole)
        api_patch_status("Node", name, "{conditions: [{type: Ready, status: Unknown}]}");
}

void host_freeze(const char *name) {
    process_signal(host_named(name)->etcd, SIGSTOP);
}

static void terminate(const cJSON *machine) {
    Host *host = host_named(json_string(machine, "metadata.name"));
    if (!host)
        return;
    ARENA_USE(test_arena);
    host_stop(host->name, false);
    if (host->added && api_get(KCP) && api_is(KCP, "metadata.deletionTimestamp", ""))
        cr_assert_null(strstr(json_print(etcd_members()), arena_printf(PEER_URL, host->address)),
                       "%s was let go while its member is listed", host->name);
    host->added = false;
    if (api_get("Node", host->name))
        api_delete("Node", host->name);
}

static const char *encoded_file(const char *path) {
    char *content;
    size_t size;
    cr_assert_geq(file_read(path, 1 << 20, &content, &size, NULL), 0);
    return base64_encode(content, size);
}

void hosts_start(void) {
    test_arena = arena_enter(NULL);
    arena_enter(test_arena);
    network = (unsigned)random_below(250 * 250);
    core_use((Provider){boot, terminate});
    Process *kubelet =
        process_start("standin_kubelet",
                      ARGS(test_path("."), cluster_path("pki/apiserver.crt"), cluster_path("pki/apiserver.key")), NULL);
    kubelet_port = (int)strtol(strrchr(process_await(kubelet, "listening on port"), ' '), NULL, 10);
    core_create_cluster("127.0.0.1", (int)strtol(strrchr(cluster_server(), ':') + 1, NULL, 10));
    api_create(
        "{apiVersion: v1, kind: Secret, metadata: {name: demo-ca, namespace: capi}, data: {tls.crt: %s, tls.key: %s}}",
        encoded_file(cluster_path("pki/ca.crt")), encoded_file(cluster_path("pki/ca.key")));
}

void hosts_setup(bool upstream) {
    core_install(upstream, (Provider){0});
    hosts_start();
}

void hosts_boot_next(Boot how) {
    next_boot = how;
}

int hosts_started(void) {
    return host_count;
}
