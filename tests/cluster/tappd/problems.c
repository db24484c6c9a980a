/* What a TApp says when it cannot be served, and that it loses nothing meanwhile. */
#include "scene.h"

TAPPD_SUITE(problems);

Test(problems, a_faulty_tapp_reports_itself_keeps_its_pods_and_holds_up_no_other) {
    static const struct {
        const char *edit, *reason, *says;
    } rows[] = {
        {"templates: {'0': nowhere}", "TemplateMissing", "spec.templatePool.nowhere"},
        {"templates: null, defaultTemplateName: nowhere", "TemplateMissing", "spec.templatePool.nowhere"},
        {"defaultTemplateName: null, template: {spec: {containers: many}}", "InvalidTemplate", "must be a list"},
        {"template: " TEMPLATE("image: a, ports: eighty"), "TemplateRefused", "ports"},
        {WEB ", volumeClaimTemplates: [{metadata: {name: data}}]", "ClaimRefused", "accessModes"},
        {"volumeClaimTemplates: null, template: {metadata: {labels: {app: other}}}", "SelectorMismatch", "app=web"},
        {"replicas: 2000000000", "InvalidSpec", "the limit is 10000"},
    };
    start_web(2, WEB);
    ARRAY_EACH(row, rows) {
        edit_web(row->edit);
        const char *message = await_condition("web", "Stalled", arena_printf("True/%s", row->reason));
        cr_expect(strstr(message, row->says), "%s", message);
        cr_expect_str_eq(api_condition("TApp", "web", "Ready"), arena_printf("False/%s", row->reason));
        EVENTUALLY(api_event("TApp", "web", row->reason), "%s has no Event", row->reason);
    }
    cr_expect_eq(count_writes("WRITE", "*/pods*"), 0);
    create_tapp("other", "replicas: 1, " WEB);
    await_states("other", "Pending");

    edit_web("replicas: 2, " WEB);
    await_condition("web", "Ready", "True/Complete");
    await_condition("web", "Stalled", "");
    cr_expect_eq(count_writes("WRITE", "*/pods/web-*"), 0);
}

Test(problems, a_quota_stops_the_creates_after_one_small_batch) {
    api_create(
        "{apiVersion: v1, kind: ResourceQuota, metadata: {name: few, namespace: default}, spec: {hard: {pods: 3}}}");
    api_patch_status("ResourceQuota", "few", "{hard: {pods: 3}, used: {pods: 0}}");
    const cJSON *probe = yaml("{metadata: {name: probe}, spec: {containers: [{name: a, image: a}]}}");
    api_patch_status("ResourceQuota", "few", "{used: {pods: 3}}");
    EVENTUALLY(api_request("POST", "/api/v1/namespaces/default/pods?dryRun=All", probe, NULL) == 403, "no quota yet");
    create_tapp("web", "replicas: 500, " WEB);
    start_tappd();
    const char *message = await_condition("web", "Stalled", "True/FailedCreate");
    cr_expect(strstr(message, "exceeded quota"), "%s", message);
    Exchanges creates = proxy_requests(proxy, "POST", "*/pods");
    VEC_EACH(create, &creates)
        cr_expect(strstr(create->body, "\"web-0\""), "%s", create->body);

    api_patch_status("ResourceQuota", "few", "{used: {pods: 0}}");
    EVENTUALLY(api_count("Pod", "default", NULL) == 3, "the freed quota is not used");
    creates = proxy_requests(proxy, "POST", "*/pods");
    VEC_EACH(create, &creates)
        cr_expect(!strstr(create->body, "\"web-7\""), "it went on after a refusal");
}

Test(problems, pods_that_are_not_its_own_are_reported_and_never_touched) {
    api_create("{apiVersion: v1, kind: Pod, metadata: {name: web-0, namespace: default, labels: {app: web}},"
               " spec: {containers: [{name: a, image: a}]}}");
    create_tapp("web", "replicas: 2, " WEB);
    start_tappd();
    cr_expect(strstr(await_condition("web", "Stalled", "True/NameTaken"), "web-0"));
    await_states("web", "NotCreated Pending");
    cr_expect_eq(count_writes("WRITE", "*/pods/web-0*"), 0);
    EVENTUALLY(api_event("TApp", "web", "FailedCreate"), "there is no Event");
    api_delete("Pod", "web-0");
    await_states("web", "Pending Pending");

    wait_until_idle(tappd);
    proxy_forget(proxy);
    api_patch("Pod", "web-1", "{metadata: {labels: {app: debug}}}");
    await_condition("web", "Stalled", "True/PodRelabelled");
    EVENTUALLY(api_event("TApp", "web", "PodRelabelled"), "there is no Event");
    api_patch("Pod", "web-1", "{metadata: {labels: {app: web}}}");
    await_condition("web", "Stalled", "");
    cr_expect_eq(count_writes("WRITE", "*/pods*"), 0);
}
