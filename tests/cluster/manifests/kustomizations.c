/* What the kustomizations hold, and that the API server accepts it. tests/node/install runs them. */
#include "base/yaml.h"
#include "support/harness.h"

CLUSTER_SUITE(kustomizations);

static const char *const ways[] = {"supervised", "separate"};
static const char *const daemons[] = {"registryd", "tappd", "upgraded", "cloudsyncd", "kcpd", "onecloudd"};

static const char *shipped(const char *name) {
    return arena_printf(SOURCE_DIR "/manifests/%s", name);
}

static cJSON *render(const char *folder) {
    const char *text = kubectl("kustomize", folder);
    cJSON *objects;
    Error err;
    cr_assert_eq(yaml_parse_all(folder, text, strlen(text), &objects, &err), 0, "%s", err.text);
    return objects;
}

static const cJSON *find(const cJSON *objects, const char *kind, const char *name) {
    JSON_EACH(object, objects)
        if (text_equal(json_string(object, "kind"), kind) && text_equal(json_string(object, "metadata.name"), name))
            return object;
    return NULL;
}

static const cJSON *container_of(const cJSON *workload) {
    return json_first(json_get(workload, "spec.template.spec.containers"));
}

static void expect_complete_workload(const cJSON *objects, const cJSON *workload) {
    static const char *const needed[] = {"livenessProbe", "readinessProbe", "resources.requests.cpu",
                                         "resources.requests.memory", "resources.limits.memory"};
    const char *name = json_string(workload, "metadata.name");
    ARRAY_EACH(path, needed)
        cr_expect(json_get(container_of(workload), *path), "%s has no %s", name, *path);
    cr_expect_str_eq(json_string(container_of(workload), "image"), "localhost/watchbill:" WATCHBILL_VERSION);
    cr_expect(find(objects, "ServiceAccount", json_string(workload, "spec.template.spec.serviceAccountName")),
              "%s has no account", name);
    if (!text_equal(json_string(workload, "kind"), "Deployment"))
        return;
    cr_expect_null(json_get(workload, "spec.replicas"), "applying %s again would undo kubectl scale", name);
    cr_expect(json_equal(json_get(find(objects, "PodDisruptionBudget", name), "spec.selector"),
                         json_get(workload, "spec.selector")),
              "%s has no disruption budget", name);
}

static void expect_complete(const cJSON *objects) {
    JSON_EACH(object, objects) {
        const char *name = json_string(object, "metadata.name");
        cr_expect_str_neq(json_string(object, "kind"), "CustomResourceDefinition", "deleting %s harms workloads", name);
        if (text_equal(json_string(object, "kind"), "Namespace"))
            cr_expect(text_after(name, "watchbill-"), "the namespace %s is not ours to delete", name);
        if (container_of(object))
            expect_complete_workload(objects, object);
        JSON_EACH(subject, json_get(object, "subjects")) {
            const cJSON *account = find(objects, "ServiceAccount", json_string(subject, "name"));
            cr_expect(account &&
                          text_equal(json_string(account, "metadata.namespace"), json_string(subject, "namespace")),
                      "%s binds an account that is not shipped", name);
            cr_expect(find(objects, json_string(object, "roleRef.kind"), json_string(object, "roleRef.name")),
                      "%s binds a role that is not shipped", name);
        }
    }
}

Test(kustomizations, each_is_complete_and_passes_its_pod_security_level) {
    static const char *const all[] = {"supervised", "separate", "agent"};
    api_namespace("containership-core");
    ARRAY_EACH(name, all) {
        expect_complete(render(shipped(*name)));
        kubectl("apply", "--warnings-as-errors", "-k", shipped(*name));
    }
    cr_expect(api_matches("Namespace", "watchbill-system",
                          "{metadata: {labels: {pod-security.kubernetes.io/enforce: restricted,"
                          " pod-security.kubernetes.io/warn: restricted}}}"));
}

/* An overlay beside a copy of the manifests, as docs/installing.md has it. */
static cJSON *render_without(const char *way, const char *components) {
    if (access(test_path("manifests"), F_OK) < 0)
        process_output(process_start("cp", ARGS("-r", shipped(""), test_path("manifests")), NULL));
    test_file("kustomization.yaml", "{resources: [manifests/%s], components: [%s]}", way, components);
    return render(test_path(""));
}

Test(kustomizations, a_controller_that_is_left_out_takes_its_rights_along_and_nothing_else) {
    ARRAY_EACH(way, ways) {
        const cJSON *all = render(shipped(*way));
        ARRAY_EACH(daemon, daemons) {
            const cJSON *rest = render_without(*way, arena_printf("manifests/without/%s", *daemon));
            cr_expect(find(all, "ClusterRole", arena_printf("watchbill-%s", *daemon)), "%s lacks %s", *way, *daemon);
            expect_complete(rest);
            JSON_EACH(object, all) {
                const char *kind = json_string(object, "kind"), *name = json_string(object, "metadata.name");
                cr_expect_eq(!find(rest, kind, name), strstr(name, *daemon) != NULL, "%s without %s: %s %s", *way,
                             *daemon, kind, name);
            }
        }
    }
}

Test(kustomizations, watchbilld_is_told_of_each_controller_that_is_left_out) {
    const cJSON *rest = render_without("supervised", "manifests/without/tappd, manifests/without/upgraded");
    cr_expect_str_eq(json_print(json_get(container_of(find(rest, "Deployment", "watchbilld")), "args")),
                     "[\"--controllers=*\",\"--controllers=-tappd\",\"--controllers=-upgraded\"]");
}

static bool may_bind_roles(const char *account) {
    const char *user = arena_printf("--as=system:serviceaccount:watchbill-system:%s", account);
    return process_wait(kubectl_start(ARGS("auth", "can-i", "create", "clusterrolebindings", user))) == 0;
}

Test(kustomizations, the_right_to_install_plugins_is_a_step_of_its_own_in_either_way) {
    static const char *const accounts[] = {"watchbilld", "watchbill-cloudsyncd"};
    ARRAY_EACH(way, ways)
        kubectl("apply", "-k", shipped(*way));
    ARRAY_EACH(account, accounts)
        cr_expect_not(may_bind_roles(*account), "%s", *account);
    api_apply_file("manifests/rbac/cloudsyncd-plugins.yaml");
    ARRAY_EACH(account, accounts)
        EVENTUALLY(may_bind_roles(*account), "%s cannot install plugins", *account);
}
