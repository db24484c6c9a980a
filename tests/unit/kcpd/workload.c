/* The changes to a workload cluster's kubeadm settings and add-ons. */
#include "scene.h"

#include "workload/changes.h"

#define SETTINGS(fields) "kubeadmConfigSpec: {clusterConfiguration: {" fields "}}"

PLAIN_SUITE(workload);

static cJSON *config_map(const char *key, const char *text) {
    return json_make("{'metadata': {'name': 'map'}, 'data': {%s: %s}}", key, text);
}

static const cJSON *written(const Edits *edits, const char *key) {
    cr_assert_eq(edits->count, 1);
    return yaml("%s", json_member_string(json_member(edits->items[0].request.body, "data"), key));
}

/* Also checks that a second pass has nothing to write. */
static const cJSON *rolled_out(const char *patch, const char *stored) {
    Spec spec = spec_with(patch);
    Edits edits = {0}, again = {0};
    cr_assert_eq(edit_kubeadm_config(&spec, config_map("ClusterConfiguration", stored), &edits, NULL), 0);
    const cJSON *result = written(&edits, "ClusterConfiguration");
    cr_assert_eq(edit_kubeadm_config(&spec, config_map("ClusterConfiguration", json_print(result)), &again, NULL), 0);
    cr_expect_eq(again.count, 0);
    return result;
}

Test(workload, a_rollout_sets_the_versions_and_keeps_what_the_spec_cannot_say) {
    const cJSON *result = rolled_out(
        SETTINGS("etcd: {local: {imageRepository: r.test, imageTag: 3.6.0-0}}, certificateValidityPeriodDays: 30"),
        UTF8_BOM "# ours\r\nproxy: {disabled: true}\r\ndns: {disabled: true}\r\nimageRepository: "
                 "old.test\r\nscheduler: {extraArgs: {a: b}}\r\n");
    cr_expect(
        json_equal(result,
                   yaml("{apiVersion: kubeadm.k8s.io/v1beta4, kubernetesVersion: " CURRENT
                        ", proxy: {disabled: true}, dns: {disabled: true},"
                        " imageRepository: old.test, etcd: {local: {imageRepository: r.test, imageTag: 3.6.0-0}},"
                        " certificateValidityPeriod: 720h0m0s, featureGates: {ControlPlaneKubeletLocalMode: true}}")),
        "%s", json_print(result));
}

Test(workload, arguments_take_the_shape_that_the_targets_kubeadm_reads) {
    cr_expect(json_equal(json_member(rolled_out("version: v1.31.0",
                                                "apiServer: {timeoutForControlPlane: 4m, extraArgs: {b: '2', a: '1'}}"),
                                     "apiServer"),
                         yaml("{extraArgs: [{name: a, value: '1'}, {name: b, value: '2'}]}")));
    cr_expect(
        json_equal(rolled_out("version: v1.30.0, " SETTINGS("encryptionAlgorithm: RSA-4096, apiServer: {extraArgs: "
                                                            "[{name: a, value: 'true'}], extraEnvs: [{name: b}]}"),
                              "a: b"),
                   yaml("{a: b, apiVersion: kubeadm.k8s.io/v1beta3, kubernetesVersion: v1.30.0, apiServer: {extraArgs: "
                        "{a: 'true'}}}")));
}

Test(workload, a_missing_or_broken_kubeadm_config_is_an_error) {
    Spec spec = spec_with(NULL);
    Edits edits = {0};
    cr_expect_lt(edit_kubeadm_config(&spec, NULL, &edits, NULL), 0);
    cr_expect_lt(edit_kubeadm_config(&spec, config_map("ClusterConfiguration", "[a]"), &edits, NULL), 0);
    cr_expect_lt(edit_kubeadm_config(&spec, config_map("ClusterConfiguration", "a: ["), &edits, NULL), 0);
    cr_expect_eq(edits.count, 0);
}

Test(workload, a_node_that_leaves_is_dropped_from_an_old_cluster_status) {
    cJSON *map =
        config_map("ClusterStatus", "{kind: ClusterStatus, apiEndpoints: {a.test: {bindPort: 1}, b: {bindPort: 2}}}");
    Edits edits = {0};
    cr_expect_eq(edit_kubeadm_endpoints(map, NULL, &edits, NULL) | edit_kubeadm_endpoints(map, "c", &edits, NULL), 0);
    cr_expect_eq(edit_kubeadm_endpoints(config_map("Other", ""), "b", &edits, NULL), 0);
    cr_expect_eq(edit_kubeadm_endpoints(map, "a.test", &edits, NULL), 0);
    cr_expect(
        json_equal(written(&edits, "ClusterStatus"), yaml("{kind: ClusterStatus, apiEndpoints: {b: {bindPort: 2}}}")));
}

Test(workload, old_kubelets_get_a_config_map_of_their_version_and_may_read_it) {
    Spec old = spec_with("version: v1.23.1"), shared = spec_with("version: v1.24.0"),
         future = spec_with("version: v1.38.0");
    cJSON *previous = config_map("kubelet", "settings");
    Edits edits = {0};
    Error err;
    cr_expect_lt(edit_kubelet_config(&old, NULL, NULL, &edits, &err), 0);
    cr_expect(strstr(err.text, "kubelet-config-1.22"));
    cr_expect_eq(edit_kubelet_config(&old, previous, previous, &edits, NULL) |
                     edit_kubelet_config(&shared, NULL, NULL, &edits, NULL),
                 0);
    cr_expect_eq(edit_kubelet_config(&old, NULL, previous, &edits, NULL), 0);
    cr_assert_eq(edits.count, 1);
    cr_expect(json_contains(edits.items[0].request.body,
                            yaml("{metadata: {name: kubelet-config-1.23}, data: {kubelet: settings}}")));

    edits = wanted_permissions(&old);
    cr_assert_eq(edits.count, 4);
    cr_expect(json_contains(edits.items[2].request.body,
                            yaml("{kind: Role, metadata: {name: 'kubeadm:kubelet-config-1.23'},"
                                 " rules: [{verbs: [get], resourceNames: [kubelet-config-1.23]}]}")));
    cr_expect(json_contains(edits.items[3].request.body,
                            yaml("{roleRef: {name: 'kubeadm:kubelet-config-1.23'}, subjects: [{name: 'system:nodes'},"
                                 " {name: 'system:bootstrappers:kubeadm:default-node-token'}]}")));
    cr_expect(wanted_permissions(&shared).count == 2 && wanted_permissions(&future).count == 0);
}

static cJSON *pods_of(const char *container, const char *image) {
    return json_make(
        "{'metadata': {'name': 'pods'}, 'spec': {'template': {'spec': {'containers': [{'name': %s, 'image': %s}],"
        " 'volumes': [{'name': 'config-volume', 'configMap': {'items': [{'key': 'Corefile'}]}}]}}}}",
        container, image);
}

static const char *outcome(int result, const Edits *edits) {
    if (result < 0 || edits->count == 0)
        return edits->count > 0 ? "half done" : result < 0 ? "refused" : "kept";
    return json_string(
        json_first(json_get(edits->items[edits->count - 1].request.body, "spec.template.spec.containers")), "image");
}

Test(workload, kube_proxy_follows_the_version_and_the_repository) {
    static const char *const rows[][3] = {
        {"version: v1.34.3+x.1", "r.test:5000/k/kube-proxy:v1", "r.test:5000/k/kube-proxy:v1.34.3_x.1"},
        {SETTINGS("imageRepository: new.test/a/"), "r.test/k/kube-proxy", "new.test/a/kube-proxy:" CURRENT},
        {NULL, "r.test/kube-proxy:" CURRENT, "kept"},
        {NULL, "r.test/kube-proxy@sha256:ab", "refused"},
        {NULL, "r.test//kube proxy", "refused"},
    };
    ARRAY_EACH(row, rows) {
        Spec spec = spec_with((*row)[0]);
        Edits edits = {0};
        int r = edit_kube_proxy(&spec, pods_of("kube-proxy", (*row)[1]), &edits, NULL);
        cr_expect_str_eq(outcome(r, &edits), (*row)[2], "%s gives %s", (*row)[1], outcome(r, &edits));
    }
}

static CoreDns coredns(const char *image) {
    return (CoreDns){pods_of("coredns", image), config_map("Corefile", ".:53 {\n  proxy . a\n}\n"),
                     config_map("ClusterConfiguration", "a: b")};
}

Test(workload, coredns_goes_only_up_and_warns_beyond_the_known_versions) {
    static const struct {
        const char *spec, *from, *want;
        bool warns;
    } rows[] = {
        {SETTINGS("dns: {imageTag: v1.8.0}"), "k8s.gcr.io/coredns:1.6.7", "k8s.gcr.io/coredns/coredns:v1.8.0"},
        {SETTINGS("imageRepository: a.test, dns: {imageRepository: b.test/}"), "r.test/coredns:1.8.0",
         "b.test/coredns:1.8.0"},
        {SETTINGS("dns: {imageTag: 1.8.0_fips}"), "r.test/coredns:1.8.0", "r.test/coredns:1.8.0_fips"},
        {SETTINGS("dns: {imageTag: 1.99.0}"), "r.test/coredns:1.8.0", "r.test/coredns:1.99.0", true},
        {SETTINGS("dns: {imageTag: 1.8.0}"), "r.test/coredns:1.8.0", "kept"},
        {SETTINGS("dns: {imageTag: 1.9.0, type: kube-dns}"), "r.test/coredns:1.8.0", "kept"},
        {SETTINGS("dns: {imageTag: 1.7.0}"), "r.test/coredns:1.8.0", "refused"},
        {SETTINGS("dns: {imageTag: 1.8.0}"), "r.test/coredns:latest", "refused"},
    };
    ARRAY_EACH(row, rows) {
        Spec spec = spec_with(row->spec);
        CoreDns dns = coredns(row->from);
        Edits edits = {0};
        const char *warning = NULL;
        int r = edit_coredns(&spec, &dns, &edits, &warning, NULL);
        cr_expect_str_eq(outcome(r, &edits), row->want, "%s gives %s", row->spec, outcome(r, &edits));
        cr_expect_eq(warning != NULL, row->warns, "%s", row->spec);
    }
}

/* Makes at most `limit` of the writes that are due, and returns how many were. */
static size_t update_coredns(const CoreDns *dns, size_t limit) {
    Spec spec = spec_with(SETTINGS("dns: {imageTag: 1.6.0}"));
    Edits edits = {0};
    const char *warning;
    cr_assert_eq(edit_coredns(&spec, dns, &edits, &warning, NULL), 0);
    for (size_t i = 0; i < MIN(limit, edits.count); i++) {
        json_merge(edits.items[i].object, edits.items[i].request.body);
        const char *pods = json_print(dns->deployment);
        const char *shown =
            json_string(dns->config_map, strstr(pods, "backup") ? "data.Corefile-backup" : "data.Corefile");
        cr_expect(strstr(shown, strstr(pods, ":1.6.0") ? "forward" : "proxy"),
                  "CoreDNS is shown the Corefile of another version");
    }
    return edits.count;
}

Test(workload, a_coredns_update_that_stops_after_any_write_is_finished_later) {
    for (size_t made = 0; made < 5; made++) {
        CoreDns dns = coredns("r.test/coredns:1.3.1");
        cr_assert_eq(update_coredns(&dns, made), 5);
        update_coredns(&dns, SIZE_MAX);
        cr_expect_eq(update_coredns(&dns, 0), 0);
        cr_expect(strstr(json_string(dns.config_map, "data.Corefile-backup"), "proxy") &&
                  strstr(json_print(dns.kubeadm_config), "1.6.0"));
    }
}
