#include "churn.h"

#include "base/file.h"
#include "kube/conditions.h"
#include "support/kcpd/hosts.h"
#include "support/onecloud/platform.h"
#include "support/upgraded/scene.h"

#define PLATFORM "OnecloudCluster", "onecloud/default"
#define GATE "tkestack.io/InPlaceUpdate"
enum { INSTANCES = 3 };

static const char *const workers[] = {"worker-a", "worker-b"};

/* The name of the round's namespace, User, TApp and ClusterUpgrade. */
static const char *name_of(int round) {
    return arena_printf("round-%d", round);
}

static const char *key_in(const char *namespace, int round) {
    return arena_printf("%s/%s", namespace, name_of(round));
}

static void begin_cloudsyncd(int round) {
    test_file("source/all.yaml",
              "- {kind: User, metadata: {name: %s}, spec: {name: Operator}}\n"
              "- {kind: Registry, metadata: {name: pull}, spec: {provider: private, serveraddress: r.example,"
              " credentials: {username: user, password: password-%d}}}\n"
              "- {kind: Plugin, metadata: {name: notes}, spec: {type: logs, version: '%d', manifests:"
              " [[{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, namespace: default}}]]}}\n",
              name_of(round), round, round, name_of(round));
}

static bool step_cloudsyncd(int round) {
    return api_get("User", key_in(HOME_NAMESPACE, round)) && !api_get("User", key_in(HOME_NAMESPACE, round - 1)) &&
           api_get("ConfigMap", name_of(round)) && !api_get("ConfigMap", name_of(round - 1));
}

static bool step_registryd(int round) {
    const char *login = arena_printf("user:password-%d", round), *auth = base64_encode(login, strlen(login));
    const char *const namespaces[] = {name_of(round), "default", "onecloud"};
    ARRAY_EACH(namespace, namespaces) {
        const cJSON *data = json_get(api_get("Secret", arena_printf("%s/pull", *namespace)), "data");
        if (!strstr(text_or(base64_decode(json_string(json_first(data), ""), NULL), ""), auth))
            return false;
    }
    return true;
}

/* One TApp lives for the round. The other lasts, and is updated in place. */
static void begin_tappd(int round) {
    const char *const names[] = {name_of(round), "lasting"};
    const char *const namespaces[] = {name_of(round), "default"};
    for (size_t i = 0; i < COUNT(names); i++)
        api_apply("{apiVersion: apps.tkestack.io/v1, kind: TApp, metadata: {name: %s, namespace: %s}, spec: {replicas:"
                  " %d, template: {metadata: {labels: {app: web}}, spec: {nodeName: node, containers: [{name: app,"
                  " image: 'web:%d'}]}}}}",
                  names[i], namespaces[i], INSTANCES, round);
}

/* Reports the pod's image as running, unless it does so already. Returns that image once the pod is Ready. */
static const char *run_pod(const cJSON *pod, const char *namespace) {
    const cJSON *status = json_member(pod, "status");
    const char *image = json_string(json_first(json_get(pod, "spec.containers")), "image");
    bool open = condition_truth(status, GATE) == TRUTH_TRUE;
    if (text_equal(json_string(json_first(json_get(status, "containerStatuses")), "image"), image) &&
        open == (condition_truth(status, "Ready") == TRUTH_TRUE))
        return open ? image : NULL;
    const cJSON *patch = json_make(
        "{'metadata': {'resourceVersion': %s}, 'status': {'phase': 'Running', 'conditions': [%p, {'type': 'Ready',"
        " 'status': %s}], 'containerStatuses': [{'name': 'app', 'image': %s, 'imageID': %s, 'containerID': %s,"
        " 'ready': true, 'restartCount': 0, 'state': {'running': {}}}]}}",
        json_string(pod, "metadata.resourceVersion"), (void *)condition_find(status, GATE), open ? "True" : "False",
        image, image, arena_printf("containerd://%s", image));
    const char *key = arena_printf("%s/%s", namespace, json_string(pod, "metadata.name"));
    api_request("PATCH", arena_printf("%s/status", api_path("Pod", key)), patch, NULL);
    return NULL;
}

static bool step_tappd(int round) {
    int serving = 0;
    JSON_EACH(pod, api_list("Pod", NULL, "app=web"))
        serving += text_equal(run_pod(pod, json_string(pod, "metadata.namespace")), arena_printf("web:%d", round));
    return serving == 2 * INSTANCES && api_matches("TApp", "lasting", "{status: {readyReplicas: %d}}", INSTANCES) &&
           api_matches("TApp", key_in(name_of(round), round), "{status: {readyReplicas: %d}}", INSTANCES);
}

static const char *version_of(int round) {
    return arena_printf("v1.29.%d", round);
}

static bool step_upgraded(int round) {
    const cJSON *upgrade = api_get("ClusterUpgrade", upgrade_key(name_of(round)));
    int done = 0;
    JSON_EACH(turn, json_get(upgrade, "spec.status.nodeStatuses")) {
        if (text_equal(turn->valuestring, "InProgress"))
            api_patch_status("Node", turn->string, "{nodeInfo: {kubeletVersion: %s}}", version_of(round));
        done += text_equal(turn->valuestring, "Success");
    }
    return done == COUNT(workers) && text_equal(json_string(upgrade, "status.phase"), "Success");
}

static bool step_kcpd(int round) {
    core_step();
    return core_settled(1) &&
           text_equal(json_string(json_first(core_machines()), "metadata.labels.round"), name_of(round));
}

static void begin_onecloudd(int round) {
    platform_roll_out("onecloud", NULL);
    api_patch(PLATFORM, "{spec: {logger: {tag: %s}}}", name_of(round));
    if (round > 1)
        api_delete("Service", "onecloud/default-notify");
}

static bool step_onecloudd(int round) {
    const cJSON *pod = json_get(api_get("Deployment", "onecloud/default-logger"), "spec.template.spec");
    return text_ends_with(json_string(json_first(json_get(pod, "containers")), "image"), name_of(round)) &&
           api_get("Service", "onecloud/default-notify") &&
           text_equal(api_condition(PLATFORM, "Provisioned"), "True/Provisioned");
}

static const char *write_config(const Platform *platform) {
    Strings routes = {0};
    for (const char *const *arg = platform_args(platform, NULL); *arg; arg++)
        VEC_PUSH(&routes, text_after(*arg, "--connect-to="));
    return test_file("config.yaml",
                     "daemons:\n"
                     "  cloudsyncd: {flags: {source-dir: '%s', sync-interval: 1s}}\n"
                     "  kcpd: {flags: {health-interval: 2s, retry-interval: 1s}}\n"
                     "  onecloudd: {flags: {connect-to: %s}}\n",
                     test_path("source"), json_print(json_new_strings(&routes)));
}

const char *churn_setup(void) {
    upgrades_install();
    api_apply_file("manifests/crds/tapps.yaml");
    api_apply_file("manifests/crds/users.yaml");
    cr_assert_eq(file_make_folder(test_path("source"), 0700, NULL), 0);
    ARRAY_EACH(worker, workers)
        api_create("{apiVersion: v1, kind: Node, metadata: {name: %s, labels: {" MANAGED_LABEL ": 'true'}},"
                   " status: {nodeInfo: {kubeletVersion: %s}, conditions: [{type: Ready, status: 'True'}]}}",
                   *worker, version_of(0));
    hosts_setup(false);
    core_create_control_plane("{replicas: 1, version: v1.33.4, kubeadmConfigSpec: {clusterConfiguration:"
                              " {encryptionAlgorithm: ECDSA-P256}}}");
    platform_create("onecloud", "{}");
    return write_config(platform_start());
}

void churn_begin(int round, bool roll) {
    api_namespace(name_of(round));
    begin_cloudsyncd(round);
    begin_tappd(round);
    upgrade_create(name_of(round), version_of(round), "force: true, drain: {}");
    api_patch(KCP, "{spec: {machineTemplate: {metadata: {labels: {round: %s}}}}}", name_of(round));
    if (roll)
        api_patch(KCP, "{spec: {kubeadmConfigSpec: {preKubeadmCommands: [%s]}}}", name_of(round));
    begin_onecloudd(round);
}

const char *churn_step(int round) {
    static const struct {
        const char *daemon;
        bool (*step)(int round);
    } steps[] = {{"cloudsyncd", step_cloudsyncd}, {"registryd", step_registryd}, {"tappd", step_tappd},
                 {"upgraded", step_upgraded},     {"kcpd", step_kcpd},           {"onecloudd", step_onecloudd}};
    ARENA_SCOPE(scratch);
    const char *behind = NULL;
    ARRAY_EACH(row, steps)
        if (!row->step(round) && !behind)
            behind = row->daemon;
    return behind;
}

/* Does the work of the namespace controller too. Nothing can be created in a namespace that is being deleted. */
void churn_end(int round) {
    static const char *const kinds[] = {"TApp", "Pod", "ControllerRevision", "ServiceAccount", "Secret"};
    const char *name = name_of(round);
    api_delete("ClusterUpgrade", upgrade_key(name));
    api_delete("Namespace", name);
    ARRAY_EACH(kind, kinds)
        api_request("DELETE", api_path(*kind, arena_printf("%s/", name)), yaml("{gracePeriodSeconds: 0}"), NULL);
    cJSON *namespace = api_get("Namespace", name);
    json_set(namespace, "spec", json_make("{}"));
    cr_assert_eq(api_request("PUT", arena_printf("%s/finalize", api_path("Namespace", name)), namespace, NULL), 200);
}
