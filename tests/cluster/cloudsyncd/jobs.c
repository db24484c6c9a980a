/* A plugin's Jobs. No Job controller runs, so the tests write what it would. */
#include "bundles.h"

SCENE_SUITE(jobs);

static void set_conditions(const char *name, const char *rest, const char *first, const char *second) {
    const char *now = time_format(clock_wall());
    cJSON *status = yaml("{startTime: '%s', %s}", now, rest);
    json_set(status, "conditions",
             json_make("[{'type': %s, 'status': 'True', 'reason': 'Test', 'lastTransitionTime': %s}]", first, now));
    if (second)
        cJSON_AddItemToArray(
            json_get(status, "conditions"),
            json_make("{'type': %s, 'status': 'True', 'reason': 'Test', 'lastTransitionTime': %s}", second, now));
    const char *key = arena_printf(HOME "/%s", name);
    await_present("Job", key);
    const char *started = api_field("Job", key, "status.startTime");
    json_set_string(status, "startTime", text_or(started, now));
    api_patch_status("Job", key, "%s", json_print(status));
}

static void complete(const char *name) {
    set_conditions(name, "succeeded: 1, completionTime: '2200-01-01T00:00:00Z'", "SuccessCriteriaMet", "Complete");
}

static int jobs_created(void) {
    return proxy_count(proxy, "POST", "*/jobs");
}

Test(jobs, they_run_in_order_once_for_each_version_whatever_restarts) {
    allow_plugins();
    const char *content = "{manifests: [[" CONFIG("c") "]], jobs: {pre_apply: [" JOB("one") ", " JOB(
        "two") "], post_apply: [" JOB("after") "]}}";
    publish("p", "1", content);
    Process *daemon = start_on_cloud(NULL);
    await_present("Job", HOME "/one");
    cr_assert(api_is("Job", HOME "/one", "spec.backoffLimit", "1"));
    cr_assert(api_is("Job", HOME "/one", "spec.ttlSecondsAfterFinished", ""));
    process_kill(daemon);
    complete("one");

    daemon = start_on_cloud(NULL);
    await_present("Job", HOME "/two");
    cr_assert(!api_get("Job", HOME "/one") && !api_get("ConfigMap", HOME "/c"));
    proxy_cut_watches(proxy, "*/jobs");
    complete("two");
    await_present("Job", HOME "/after");
    cr_assert_not_null(api_get("ConfigMap", HOME "/c"));
    await_plugin("p", "Ready", "False/RunningJob");
    complete("after");
    await_version("p", "1");
    await_absent("Job", HOME "/after");
    cr_assert_eq(jobs_created(), 3);

    process_stop(daemon);
    proxy_forget(proxy);
    await_plugin_passes(start_on_cloud(NULL), 3);
    proxy_assert_no_writes(proxy);
    publish("p", "2", content);
    await_present("Job", HOME "/one");
}

Test(jobs, only_complete_is_success_and_a_failure_stops_the_list) {
    allow_plugins();
    api_create(JOB("one")); /* as a crash of the original leaves it */
    complete("one");
    const char *left_over = api_field("Job", HOME "/one", "metadata.uid");
    publish("p", "1", "{manifests: [[" CONFIG("c") "]], jobs: {pre_apply: [" JOB("one") ", " JOB("two") "]}}");
    Process *daemon = start_on_cloud(NULL);
    EVENTUALLY(api_get("Job", HOME "/one") && jobs_created() == 1 &&
                   !api_is("Job", HOME "/one", "metadata.uid", left_over),
               "the old Job was not replaced");
    await_present("Job", HOME "/one");

    set_conditions("one", "active: 0", "Suspended", NULL);
    await_plugin_passes(daemon, 2);
    set_conditions("one", "failed: 1", "FailureTarget", NULL);
    await_plugin_passes(daemon, 2);
    await_plugin("p", "Applied", "False/RunningJob");
    set_conditions("one", "failed: 1", "FailureTarget", "Failed");
    cr_assert(strstr(await_plugin("p", "Ready", "False/JobFailed"), "Job " HOME "/one failed (Test)"));
    cr_assert(!api_get("Job", HOME "/two") && !api_get("ConfigMap", HOME "/c"));

    api_delete("Job", HOME "/one");
    complete("one");
    complete("two");
    await_version("p", "1");
}

Test(jobs, without_the_plugin_role_the_status_names_it) {
    publish("p", "1", "{jobs: {pre_apply: [" JOB("one") "]}}");
    start_on_cloud(NULL);
    cr_assert(strstr(await_plugin("p", "Ready", "False/ApplyError"), "cloudsyncd-plugins.yaml"));
}
