/* The upkeep of a real etcd cluster with TLS. The test is the kubelet: it runs each pod's command on a loopback
 * address of its own, in a mount namespace whose /etc/hosts has the members' names. */
#include "support/harness.h"
#include "support/onecloud/platform.h"
#include <sched.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/stat.h>

CLUSTER_SUITE(upkeep);

#define NS "onecloud"
#define CLUSTER "OnecloudCluster", NS "/default"

typedef struct Member {
    const char *name;
    Process *process;
    bool ready, ended;
} Member;

static VEC(Member) members;

static void use_own_hosts_file(void) {
    if (unshare(CLONE_NEWNS) != 0)
        cr_skip_test("it needs root, for a mount namespace");
    cr_assert_eq(mount("none", "/", NULL, MS_REC | MS_PRIVATE, NULL), 0);
    cr_assert_eq(mount(test_file("hosts", "127.0.0.1 localhost\n"), "/etc/hosts", NULL, MS_BIND, NULL), 0);
    cr_assert_eq(mount(test_file("nsswitch.conf", "hosts: files\n"), "/etc/nsswitch.conf", NULL, MS_BIND, NULL), 0);
}

static void write_secret(const char *name, const char *folder) {
    cr_assert_eq(file_make_folder(test_path(folder), 0700, NULL), 0);
    JSON_EACH(item, json_get(api_get("Secret", arena_printf(NS "/%s", name)), "data"))
        test_file(arena_printf("%s/%s", folder, item->string), "%s", base64_decode(item->valuestring, NULL));
}

static void start_member(const cJSON *pod) {
    const char *name = json_string(pod, "metadata.name"), *address = loopback_address();
    FILE *hosts = fopen(test_path("hosts"), "ae");
    cr_assert_not_null(hosts);
    fprintf(hosts, "%s %s.default-etcd." NS ".svc\n", address, name);
    fclose(hosts);
    write_secret("etcd-peer", arena_printf("%s/member/peer-tls", name));
    write_secret("etcd-server", arena_printf("%s/member/server-tls", name));
    Strings args = json_strings(json_first(json_get(pod, "spec.containers")), "command");
    VEC_EACH(arg, &args)
        *arg = text_replace(text_replace(text_replace(*arg, "0.0.0.0", address), "/var/etcd", test_path(name)),
                            "/etc/etcdtls", test_path(name));
    VEC_PUSH(&args, NULL);
    VEC_PUSH(&members, (Member){name, process_start("etcd", args.items + 1, NULL)});
}

static void report(const Member *member, const char *phase, const char *ready) {
    const char *path = arena_printf("%s/status", api_path("Pod", arena_printf(NS "/%s", member->name)));
    api_request("PATCH", path, yaml("{status: {phase: %s, conditions: [{type: Ready, status: '%s'}]}}", phase, ready),
                NULL);
}

/* One round of a kubelet. Returns how many members run with this version. */
static int run_pods(const char *version) {
    const cJSON *pods = api_list("Pod", NS, NULL);
    int count = 0;
    JSON_EACH(pod, pods) {
        bool known = false;
        VEC_EACH(member, &members)
            known |= text_equal(member->name, json_string(pod, "metadata.name"));
        if (!known)
            start_member(pod);
    }
    VEC_EACH(member, &members) {
        const cJSON *pod = json_find(pods, "metadata.name", member->name);
        if (member->ended)
            continue;
        if (!pod || !process_running(member->process)) {
            process_kill(member->process);
            report(member, "Failed", "False");
            member->ended = true;
        } else if (!member->ready && process_logged(member->process, "ready to serve client requests")) {
            report(member, "Running", "True");
            member->ready = true;
        }
        count += member->ready && !member->ended &&
                 text_ends_with(json_string(json_first(json_get(pod, "spec.containers")), "image"), version);
    }
    return count;
}

static void await_healthy(const char *version) {
    EVENTUALLY_WITHIN(5 * PATIENCE,
                      run_pods(version) == 3 && api_count("Pod", NS, NULL) == 3 &&
                          text_equal(api_condition(CLUSTER, "EtcdReady"), "True/Healthy"),
                      "etcd is %s", api_field(CLUSTER, "status.conditions"));
}

static Member *live_member(void) {
    VEC_EACH(member, &members)
        if (!member->ended)
            return member;
    test_fail("no member runs");
}

/* Runs shell commands in which etcdctl reaches a live member. */
static const char *with_etcdctl(const char *commands) {
    write_secret("etcd-client", "client");
    return process_output(process_start(
        "sh", ARGS("-ec", commands),
        ARGS(arena_printf("ETCDCTL_ENDPOINTS=https://%s.default-etcd." NS ".svc:2379", live_member()->name),
             "ETCDCTL_COMMAND_TIMEOUT=60s", "ETCDCTL_DIAL_TIMEOUT=60s",
             arena_printf("ETCDCTL_CACERT=%s", test_path("client/etcd-client-ca.crt")),
             arena_printf("ETCDCTL_CERT=%s", test_path("client/etcd-client.crt")),
             arena_printf("ETCDCTL_KEY=%s", test_path("client/etcd-client.key")))));
}

static off_t database_size(void) {
    struct stat file;
    return stat(test_path(arena_printf("%s/data/member/snap/db", live_member()->name)), &file) == 0 ? file.st_size : -1;
}

static void kill_members(UNUSED void *context) {
    VEC_EACH(member, &members)
        process_kill(member->process);
}

Test(upkeep, data_survives_growth_a_lost_member_an_upgrade_and_defragmentation) {
    use_own_hosts_file();
    test_at_end(END_FAULTS, kill_members, NULL);
    const char *const *args = ARGS(NO_ELECTION, "-stop-services");
    for (int i = 0; i < 3; i++)
        api_create(
            "{apiVersion: v1, kind: Node, metadata: {name: n%d, labels: {node-role.kubernetes.io/control-plane: ''}}}",
            i);
    platform_create(NS, "{etcd: {disable: false, enableTls: true}}");
    Process *daemon = daemon_start("onecloudd", .args = args);
    await_healthy(":3.4.6");
    with_etcdctl("etcdctl put kept yes");

    process_kill(live_member()->process);
    EVENTUALLY(run_pods("") == 2, "the member's end was not seen");
    await_healthy(":3.4.6");
    cr_assert_eq(members.count, 4);

    /* A version that differs at a take-over waits for approval. */
    cr_assert_eq(process_stop(daemon), 0);
    api_patch(CLUSTER, "{spec: {etcd: {version: 3.4.7}}}");
    api_patch_status(CLUSTER, "{takeOver: null}");
    daemon = daemon_start("onecloudd", .args = args);
    EVENTUALLY(api_is(CLUSTER, "status.etcd.targetVersion", "3.4.7"), "etcd was not looked at");
    cr_assert_str_eq(api_condition(CLUSTER, "EtcdReady"), "True/Healthy");
    api_patch(CLUSTER, "{metadata: {annotations: {watchbill.dev/approve-changes: Pod/default-etcd}}}");
    await_healthy("images.example.test/etcd:3.4.7");
    cr_assert_eq(members.count, 7);
    cr_assert(api_matches(CLUSTER, "{status: {etcd: {phase: Running, size: 3, currentVersion: 3.4.7}}}"));

    cr_assert_eq(process_stop(daemon), 0);
    with_etcdctl("for i in $(seq 50); do head -c 1400000 /dev/zero | tr '\\0' x | etcdctl put large; done");
    EVENTUALLY(database_size() > 64 << 20, "the database did not grow");
    daemon_start("onecloudd", .args = args);
    EVENTUALLY(database_size() < 16 << 20, "the database was not defragmented");
    cr_assert_str_eq(with_etcdctl("etcdctl get kept --print-value-only"), "yes\n");
}
