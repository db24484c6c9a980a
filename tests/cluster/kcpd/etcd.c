/* Failures around a real etcd. hosts.c fails any test in which a Machine goes before its member. */
#include "scene.h"

KCPD_SUITE(etcd);

static bool machine_says(const char *name, const char *type, const char *state) {
    return text_equal(api_condition("Machine", machine_key(name), type), state);
}

static const char *other_than(const char *name) {
    return machine_name(text_equal(machine_name(0), name));
}

static void check_alarm_is_read(const char *name) {
    const char *id = etcd_member_id(name);
    etcd_post("/v3/maintenance/alarm", "{action: ACTIVATE, memberID: '%s', alarm: NOSPACE}", id);
    CORE_UNTIL(says("EtcdClusterHealthy", "False/NotHealthy", arena_printf("%s: it has the alarm NOSPACE", name)),
               "the alarm is not read");
    etcd_post("/v3/maintenance/alarm", "{action: DEACTIVATE, memberID: '%s', alarm: NOSPACE}", id);
    CORE_UNTIL(core_settled(3), "the alarm stays");
}

Test(etcd, a_stopped_member_protects_the_others_until_it_is_replaced) {
    Proxy *proxy = proxy_start();
    Process *daemon = start_kcpd(proxy);
    bring_up(3);
    check_alarm_is_read(machine_name(1));
    etcd_post("/v3/cluster/member/add", "{peerURLs: ['http://127.0.0.1:1']}");
    CORE_UNTIL(cJSON_GetArraySize(etcd_members()) == 3, "the stray member stays");

    const char *dead = etcd_leader(), *other = other_than(dead);
    host_stop(dead, false);
    core_mark_unhealthy(machine_key(other));
    CORE_UNTIL(machine_says(other, "OwnerRemediated", "False/CannotBeRemediated"), "the refusal is not reported");
    cr_assert_not(is_deleting(other));
    cr_assert(machine_says(dead, "EtcdMemberHealthy", "Unknown/InspectionFailed"));

    crash_after(daemon, proxy, (Fault){.method = "PATCH", .path = "*/machines/*", .containing = "remediation-for"});
    host_stop(dead, true);
    core_mark_unhealthy(machine_key(dead));
    restart_once_crashed(daemon, proxy);
    CORE_UNTIL(!api_get("Machine", machine_key(other)) && core_settled(3), "both Machines were not replaced");
    cr_assert_eq(hosts_started(), 5);
    cr_assert(api_is(KCP, "status.lastRemediation.machine", other));
    cr_assert_null(strstr(api_field(KCP, "metadata.annotations"), "remediation-in-progress"));
}

Test(etcd, machines_that_a_user_deletes_leave_one_at_a_time) {
    Proxy *proxy = proxy_start();
    Process *daemon = start_kcpd(proxy);
    bring_up(3);
    Rule *release = proxy_fault(proxy, .method = "PATCH", .path = "*/machines/*", .containing = "kcp-cleanup\":null",
                                .hang = true, .nth = 1);
    const char *names[] = {machine_name(0), machine_name(1), machine_name(2)};
    api_delete("Machine", machine_key(names[0]));
    api_delete("Machine", machine_key(names[1]));
    CORE_UNTIL(proxy_hits(release) > 0, "no hook was released");
    process_kill(daemon);
    hosts_boot_next(BOOT_NOT);
    api_patch(KCP, "{spec: {replicas: 1}}");
    start_kcpd(proxy);
    CORE_UNTIL(core_settled(1), "the two Machines did not go");
    cr_assert_str_eq(etcd_leader(), names[2]);

    hosts_boot_next(BOOT_FULLY);
    etcd_post("/v3/kv/put", "{key: a2VwdA==, value: eWVz}");
    api_delete("Machine", machine_key(names[2]));
    CORE_UNTIL(!api_get("Machine", machine_key(names[2])) && core_settled(1), "the last Machine was not replaced");
    cr_assert(strstr(json_print(etcd_post("/v3/kv/range", "{key: a2VwdA==}")), "eWVz"));
}

Test(etcd, a_machine_without_a_node_takes_its_member_with_it) {
    start_kcpd(NULL);
    bring_up(1);
    const char *first = machine_name(0);
    hosts_boot_next(BOOT_MEMBER_ONLY);
    api_patch(KCP, "{spec: {kubeadmConfigSpec: {preKubeadmCommands: [changed]}}}");
    CORE_UNTIL(hosts_started() == 2, "no Machine joins");
    api_patch(KCP, "{spec: {kubeadmConfigSpec: {preKubeadmCommands: null}}}");
    CORE_UNTIL(core_settled(1), "the joining Machine did not go");
    cr_assert_str_eq(etcd_leader(), first);

    hosts_boot_next(BOOT_FULLY);
    api_patch(KCP, "{spec: {replicas: 3}}");
    CORE_UNTIL(hosts_started() == 3, "no Machine joins");
    hosts_boot_next(BOOT_UNSTARTED_MEMBER);
    CORE_UNTIL(hosts_started() == 4, "no second Machine joins");
    hosts_boot_next(BOOT_FULLY);
    JSON_EACH(machine, core_machines())
        if (!json_get(machine, "status.nodeRef"))
            core_mark_unhealthy(core_key(machine));
    CORE_UNTIL(core_settled(3), "the failed Machine was not replaced");
    cr_assert_eq(cJSON_GetArraySize(etcd_members()), 3);
}

Test(etcd, external_etcd_needs_its_secrets_and_is_never_asked) {
    start_kcpd(NULL);
    core_create_control_plane(
        "{replicas: 2, version: " VERSION ", kubeadmConfigSpec: {clusterConfiguration: {" FAST_KEYS
        ", etcd: {external: {endpoints: ['https://127.0.0.1:1'], caFile: a, certFile: b, keyFile: c}}}}}");
    CORE_UNTIL(says("CertificatesAvailable", "False/NotAvailable", "demo-etcd is missing"),
               "the missing Secret is not reported");
    cr_assert_eq(api_count("Machine", "capi", NULL), 0);
    static const char *const names[] = {"demo-etcd", "demo-apiserver-etcd-client"};
    ARRAY_EACH(name, names)
        api_create("{apiVersion: v1, kind: Secret, metadata: {name: %s, namespace: capi}, data: %s}", *name,
                   api_field("Secret", "capi/demo-ca", "data"));
    CORE_UNTIL(core_settled(2), "it did not come up");
    const char *marked = machine_key(machine_name(0));
    core_mark_unhealthy(marked);
    CORE_UNTIL(!api_get("Machine", marked) && core_settled(2), "the marked Machine was not replaced");
    cr_assert_str_empty(api_condition(KCP, "EtcdClusterHealthy"));
}
