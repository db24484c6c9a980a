/* The ways to run kcpd: as a dry run, on a part of the control planes, in shards, and from clusterctl's files.
 * None depends on the CRDs, so they are left out on upstream's. */
#ifndef UPSTREAM_CRDS
#include "scene.h"

#include "runtime/grants.h"

#define EXPIRY "watchbill_kcpd_certificate_expiry_timestamp_seconds"

KCPD_SUITE(running);

Test(running, a_dry_run_says_what_it_would_do_and_touches_neither_objects_nor_etcd) {
    Process *daemon = start_kcpd(NULL);
    bring_up(1);
    CORE_UNTIL(daemon_metric(daemon, EXPIRY "{certificate=\"machines\"}") > (double)clock_wall(),
               "no expiry is published");
    process_stop(daemon);
    etcd_post("/v3/cluster/member/add", "{peerURLs: ['http://127.0.0.1:1'], isLearner: true}");
    Proxy *proxy = proxy_start();
    daemon = daemon_start("kcpd", .proxy = proxy, .args = ARGS("--dry-run", "--retry-interval=100ms"));
    process_await(daemon, "remove the etcd member");
    await_passes(daemon);
    proxy_assert_no_writes(proxy);
    cr_assert_eq(cJSON_GetArraySize(etcd_members()), 2);
}

/* With no Cluster, it gets no further than a condition. */
static const char *create_unowned(const char *namespace, const char *name, const char *filter) {
    api_namespace(namespace);
    api_create("{apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlane, metadata: {name: %s, "
               "namespace: %s,"
               " labels: {cluster.x-k8s.io/watch-filter: %s}}, spec: {version: " VERSION ", machineTemplate: {spec:"
               " {infrastructureRef: {apiGroup: a.test, kind: A, name: a}}}}}",
               name, namespace, filter);
    return arena_printf("%s/%s", namespace, name);
}

static bool is_served(const char *key) {
    return *api_condition("KubeadmControlPlane", key, "Blocked");
}

Test(running, only_the_namespace_and_the_filter_given_are_served) {
    const char *filtered = create_unowned("capi", "filtered", "theirs"),
               *foreign = create_unowned("other", "foreign", "ours");
    const char *ours = create_unowned("capi", "ours", "ours");
    Process *daemon = daemon_start("kcpd", .args = ARGS(NO_ELECTION, "--namespace=capi", "--watch-filter=ours"));
    EVENTUALLY(is_served(ours), "its own control plane is not served");
    wait_until_idle(daemon);
    cr_assert(!is_served(filtered) && !is_served(foreign));
}

static const char *holder_of(unsigned shard) {
    return api_field("Lease", arena_printf("watchbill-system/watchbill-kcpd-%u-of-2", shard), "spec.holderIdentity");
}

static bool publishes(Process *daemon) {
    return daemon_metric(daemon, EXPIRY "{certificate=\"etcd\"}") > 0;
}

Test(running, two_replicas_share_the_shards_and_one_takes_over_from_the_other) {
    hosts_boot_next(BOOT_NOT);
    const char *const *args = ARGS("--shards=2", "--leader-elect-retry-period=200ms", "--retry-interval=300ms");
    Process *replicas[] = {daemon_start("kcpd", .args = args), daemon_start("kcpd", .args = args)};
    create_control_plane(1);
    EVENTUALLY(*holder_of(0) && *holder_of(1) && !text_equal(holder_of(0), holder_of(1)), "the shards are not shared");
    bool second = strstr(holder_of(shard_of("capi", 2)), arena_printf("_%d_", (int)process_pid(replicas[1]))) != NULL;
    CORE_UNTIL(machine_name(0) && publishes(replicas[second]) && !publishes(replicas[!second]),
               "its holder alone must serve it");

    process_stop(replicas[second]);
    EVENTUALLY(publishes(replicas[!second]), "the other replica does not take over");
    cr_assert_eq(api_count("Machine", "capi", NULL), 1);
    api_delete(KCP);
    CORE_UNTIL(!api_get(KCP) && !publishes(replicas[!second]), "it was not deleted and forgotten");
}

Test(running, the_clusterctl_release_is_labelled_and_accepted) {
    Process *script = process_start(SOURCE_DIR "/scripts/clusterctl-release",
                                    ARGS("--image=r.test/watchbill:1", arena_printf("--output=%s", test_path("dist"))),
                                    ARGS(arena_printf("HOME=%s", text_or(getenv("HOME"), "/"))));
    const char *folder = text_trim(process_output(script)),
               *components = arena_printf("%s/control-plane-components.yaml", folder);
    cr_assert(text_ends_with(folder, "/control-plane-watchbill/v" WATCHBILL_VERSION), "%s", folder);
    const cJSON *metadata =
        yaml("%s", process_output(process_start("cat", ARGS(arena_printf("%s/metadata.yaml", folder)), NULL)));
    const cJSON *series = json_first(json_member(metadata, "releaseSeries"));
    cr_assert(text_after(WATCHBILL_VERSION, arena_printf("%d.%d.", (int)json_int(series, "major", -1),
                                                         (int)json_int(series, "minor", -1))));

    api_namespace("watchbill-system");
    const cJSON *objects = json_member(yaml("%s", kubectl("apply", "--server-side", "--force-conflicts",
                                                          "--dry-run=server", "-f", components, "-o", "json")),
                                       "items");
    int crds = 0, namespaces = 0;
    JSON_EACH(object, objects) {
        cr_assert(
            json_contains(object, yaml("{metadata: {labels: {cluster.x-k8s.io/provider: control-plane-watchbill}}}")));
        crds += json_contains(
            object, yaml("{kind: CustomResourceDefinition, metadata: {labels: {cluster.x-k8s.io/v1beta2: v1beta2}}}"));
        namespaces += text_equal(json_string(object, "kind"), "Namespace");
    }
    cr_assert(crds == 2 && namespaces == 1 && json_find(objects, "kind", "ClusterRoleBinding"));
    cr_assert(json_contains(json_find(objects, "kind", "Deployment"),
                            yaml("{spec: {template: {spec: {containers: [{name: manager, image: 'r.test/watchbill:1', "
                                 "command: [kcpd]}]}}}}")));
}
#endif
