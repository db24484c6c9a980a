/* Rollouts of a TApp that the real tappd serves. The tests play the kubelet. */
#include "plugin.h"

CLUSTER_SUITE(tapp);

#define GATE "tkestack.io/InPlaceUpdate"

static void make_ready(const char *pod) {
    EVENTUALLY(text_after(api_condition("Pod", pod, GATE), "True"), "the gate of %s did not open", pod);
    api_patch_status("Pod", pod,
                     "{phase: Running, conditions: [{type: " GATE ", status: 'True'},"
                     " {type: Ready, status: 'True', lastTransitionTime: '2020-01-01T00:00:00Z'}]}");
}

static void set_image(const char *image, const char *cause) {
    api_patch("TApp", "web",
              "{metadata: {annotations: {kubernetes.io/change-cause: '%s'}},"
              " spec: {template: {spec: {containers: [{name: app, image: '%s'}]}}}}",
              cause, image);
}

static bool has_image(const char *image) {
    return api_matches("TApp", "web", "{spec: {template: {spec: {containers: [{image: '%s'}]}}}}", image);
}

Test(tapp, a_rollout_is_followed_through_an_outage_to_its_end) {
    tapp_create("default", "web", 2, "");
    Relay *relay = relay_start();
    Process *plain = plugin_start(
        arena_printf("rollout status tapp/web --kubeconfig=%s", cluster_kubeconfig_for(relay_url(relay), NULL, NULL)));
    Process *live = process_start("script", ARGS("-qfec", "kubectl watchbill rollout status tapp web", "/dev/null"),
                                  plugin_environment());
    process_await(plain, "Waiting for tapp/web: NotObserved");
    daemon_start("tappd", .args = ARGS(NO_ELECTION));
    make_ready("web-0");
    process_await(plain, "2 of 2 instances are updated, and 1 are available");
    EVENTUALLY(strstr(process_log(live), "\r\033[K\033[?7ltapp/web [#####     ]"), "no bar: %s", process_log(live));
    plugin_expect("rollout status tapp/web --watch=false", 5, "is unfinished: RollingOut");
    plugin_expect("rollout status tapp -A --timeout=200ms", 5, "tapp/web in default is unfinished after 200ms");

    relay_refuse(relay, true);
    relay_cut(relay);
    process_await(plain, "trying again");
    make_ready("web-1");
    relay_refuse(relay, false);
    const char *output = plugin_expect_end(plain, 0, "tapp/web rolled out: Complete");
    cr_expect(!strpbrk(output, "\r\033") && process_logged(plain, "and 1 are available") == 1, "%s", output);
    plugin_expect_end(live, 0, "\r\033[Ktapp/web rolled out");

    plugin_expect("rollout pause tapp/web --dry-run=server", 0, "tapp/web paused (server dry run)");
    plugin_expect("rollout resume tapp/web", 0, "is not paused");
    plugin_expect("rollout pause tapp -l app=web", 0, "tapp/web paused");
    set_image("nginx:2", "");
    plugin_expect("rollout status tapp/web", 4, "is paused: 0 of 2 instances are updated");
    plugin_expect("rollout resume tapp/web", 0, "tapp/web resumed");
    Process *doomed = plugin_start("rollout status tapp/web");
    process_await(doomed, "RollingOut");
    api_delete("TApp", "web");
    plugin_expect_end(doomed, 6, "tapp/web was deleted");
    plugin_expect("rollout status tapp/web", 1, "not found");
}

static void change_image(const char *image, const char *cause) {
    set_image(image, cause);
    plugin_expect("rollout status tapp/web", 0, "rolled out");
}

Test(tapp, undo_restores_a_revision_and_its_cause) {
    tapp_create("default", "web", 0, "");
    daemon_start("tappd", .args = ARGS(NO_ELECTION));
    plugin_expect("rollout status tapp/web", 0, "rolled out");
    plugin_expect("rollout undo tapp/web", 1, "tapp/web: it has no earlier revision");
    change_image("nginx:2", "second");
    change_image("nginx:3", "third");
    const char *table = plugin_expect("rollout history tapp/web", 0, "nginx:2   second");
    cr_expect(strstr(table, "3          Current"), "%s", table);
    plugin_expect("rollout history tapp/web --revision=1", 0, "nginx:1");
    plugin_expect("rollout undo tapp/web --to-revision=7", 1, "only 1, 2, 3");
    plugin_expect("rollout undo tapp/web --to-revision=3", 0, "already at revision 3");
    plugin_expect("rollout undo tapp/web --dry-run=client", 0, "to revision 2 (dry run)");
    plugin_expect("rollout undo tapp/web tapp/absent", 1, "not found");
    cr_assert(has_image("nginx:3"));

    plugin_expect("rollout undo tapp/web", 0, "rolled back to revision 2");
    plugin_expect("rollout status tapp/web", 0, "rolled out");
    const cJSON *revisions = json_member(plugin_json("rollout history tapp/web"), "revisions");
    cr_expect(json_contains(revisions, yaml("[{revision: 1}, {revision: 3, changeCause: third},"
                                            " {revision: 4, changeCause: second, latest: true, images: ['nginx:2']}]")),
              "%s", json_print(revisions));

    api_patch("TApp", "web", "{spec: {replicas: 1, defaultTemplateName: missing}}");
    plugin_expect("rollout status tapp/web", 3, "failed: TemplateMissing");
    plugin_expect("rollout undo tapp/web", 0, "rolled back to revision 4");
    make_ready("web-0");
    plugin_expect("rollout status tapp/web", 0, "1 of 1 instances");
}

static void patch_web(UNUSED const Exchange *request, void *patch) {
    api_patch("TApp", "web", "%s", (const char *)patch);
}

Test(tapp, undo_passes_over_other_writes_but_not_over_an_edit) {
    tapp_create("default", "web", 0, "");
    daemon_start("tappd", .args = ARGS(NO_ELECTION));
    plugin_expect("rollout status tapp/web", 0, "rolled out");
    change_image("nginx:2", "second");
    Proxy *proxy = proxy_start();
    const char *undo = arena_printf("rollout undo tapp/web --kubeconfig=%s", proxy_kubeconfig(proxy, NULL));

    proxy_fault(proxy, .method = "PATCH", .nth = 1, .before = patch_web, .context = "{spec: {minReadySeconds: 7}}");
    plugin_expect(undo, 1, "was edited meanwhile");
    cr_assert(has_image("nginx:2"));

    proxy_fault(proxy, .method = "PATCH", .nth = 1, .before = patch_web,
                .context = "{metadata: {annotations: {a: b}}}");
    plugin_expect(undo, 0, "rolled back to revision 1");
    cr_expect(has_image("nginx:1"));
    cr_expect_str_eq(api_field("TApp", "web", "metadata.annotations"), "{\"a\":\"b\"}");
    cr_expect_str_eq(api_field("TApp", "web", "spec.minReadySeconds"), "7");
}
