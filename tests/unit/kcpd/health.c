/* What is concluded from etcd's answers, Nodes and pods, and the status that reports it. */
#include "scene.h"

#include "etcd/reply.h"
#include "plan/status.h"

PLAIN_SUITE(health);

static const char *state_in(const cJSON *status, const char *type) {
    const cJSON *condition = condition_find(status, type);
    return condition ? arena_printf("%s/%s", json_string(condition, "status"), json_string(condition, "reason")) : "";
}

static cJSON *status_of(const World *world) {
    Plan plan = plan_make(world);
    return status_of_control_plane(world, &plan, NULL);
}

Test(health, a_member_is_healthy_only_if_it_agrees_with_the_others) {
    Reports reports = WORLD({{"a"}, {"b"}, {"c"}})->workload.reports;
    cr_expect_eq(etcd_judge(&reports).members.items[2].id, UINT64_C(18446744073709551002));
    reports.items[0].cluster_id++;
    cr_expect_str_eq(etcd_judge(&reports).members.items[0].problem, "it reports another cluster id");
    reports.items[0].cluster_id--;
    reports.items[0].members.count--;
    cr_expect_str_eq(etcd_judge(&reports).members.items[0].problem, "it reports another set of members");
    reports.items[1].failure = "it is silent";
    cr_expect(strstr(etcd_judge(&reports).doubt, "disagree"));
    cr_expect(strstr(WORLD({{"a"}, {"b", .member_name = "a"}})->etcd.doubt, "two etcd members are named a"));
}

Test(health, a_member_list_with_a_bad_id_is_refused) {
    static const char *const lists[] = {"[]", "[{ID: 5}]", "[{ID: '-1'}]", "[{ID: '18446744073709551616'}]",
                                        "[{ID: '1'}, {ID: '1'}]"};
    ARRAY_EACH(list, lists)
        cr_expect_eq(report_read_members(&(Report){0}, yaml("{members: %s}", *list), NULL, NULL), -EBADMSG, "%s",
                     *list);
}

Test(health, a_reply_is_whole_only_with_its_last_byte) {
    static const char *const replies[] = {
        "HTTP/1.1 200 OK\r\ncontent-length: 7\r\n\r\n{\"a\":1}",
        "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n3\r\n{\"a\r\n4;x\r\n\":1}\r\n0\r\nGrpc-Trailer: "
        "a\r\n\r\n",
    };
    HttpReply reply;
    ARRAY_EACH(text, replies) {
        for (size_t size = 0; size < strlen(*text); size++) {
            cr_expect_eq(reply_parse(*text, size, false, &reply, NULL), 0);
            cr_expect_eq(reply_parse(*text, size, true, &reply, NULL), -EBADMSG);
        }
        cr_assert_eq(reply_parse(*text, strlen(*text), false, &reply, NULL), (int)strlen(*text));
        cr_expect_str_eq(reply.body, "{\"a\":1}");
    }
    static const char *const bad[] = {"SSH-2.0\r\n\r\n", "HTTP/1.1 200 OK\r\nContent-Length: -1\r\n\r\n",
                                      "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nfffffffff\r\n"};
    ARRAY_EACH(text, bad)
        cr_expect_eq(reply_parse(*text, strlen(*text), false, &reply, NULL), -EBADMSG, "%s", *text);
}

Test(health, pods_and_nodes_are_read_as_the_kubelet_reports_them) {
    static const char *const rows[][2] = {
        {"phase: Running, conditions: [{type: Ready, status: 'True'}]", "Running"},
        {"phase: Running", "Provisioning"},
        {"phase: Running, containerStatuses: [{state: {waiting: {}}, lastState: {terminated: {exitCode: 1}}}]",
         "Failed"},
        {"phase: Succeeded", "Failed"},
        {"phase: Unknown", "InspectionFailed"},
    };
    ARRAY_EACH(row, rows)
        cr_expect_str_eq(pod_judge(yaml("{status: {%s}}", (*row)[0])).reason, (*row)[1], "%s", (*row)[0]);
    Node node = node_read(yaml("{metadata: {labels: {" LABEL_OLD_NODE_ROLE
                               ": ''}}, spec: {taints: [{key: node.kubernetes.io/unreachable, effect: NoExecute}]}}"));
    cr_expect(node.control_plane && node.unreachable && !node.ready && !node.tainted);
    cr_expect_str_eq(node.pods[CHECK_API_SERVER].reason, "DoesNotExist");
}

Test(health, an_unready_api_server_is_not_hidden_by_a_ready_controller_manager) {
    World *world = WORLD({{"a"}});
    world->workload.nodes.items[0].pods[CHECK_API_SERVER] = pod_judge(yaml("{status: {phase: Pending}}"));
    world_assess(world);
    cr_expect_str_eq(state_in(status_of(world), "ControlPlaneComponentsHealthy"), "False/NotHealthy");
    cr_expect_eq(plan_make(world).move, MOVE_NONE);
}

Test(health, a_machine_gets_its_conditions_and_keeps_those_of_others) {
    static const struct {
        Host host;
        const char *type, *want;
    } rows[] = {
        {{"a"}, "EtcdMemberHealthy", "True/Healthy"},
        {{"a", .alarm = "NOSPACE"}, "EtcdMemberHealthy", "False/NotHealthy"},
        {{"a", .member = NO_MEMBER}, "EtcdMemberHealthy", "False/NotHealthy"},
        {{"a", .etcd_down = true}, "EtcdMemberHealthy", "Unknown/InspectionFailed"},
        {{"a", .kubelet_down = true}, "SchedulerPodHealthy", "Unknown/InspectionFailed"},
        {{"a", .deleted = NOW}, "APIServerPodHealthy", "False/Deleting"},
        {{"a", OLD}, "UpToDate", "False/NotUpToDate"},
        {{"a", .patch = "status: {nodeInfo: {kubeletVersion: " OLD "}}"}, "UpToDate", "False/Updating"},
        {{"a", .marked = true, .deleted = NOW}, "OwnerRemediated", "False/MachineDeleting"},
        {{"a", .marked = true}, "HealthCheckSucceeded", "False/UnhealthyNode"},
        {{"a", .patch = "status: {conditions: [{type: HealthCheckSucceeded, status: 'True'}, {type: OwnerRemediated, "
                        "status: 'False'}]}"},
         "OwnerRemediated",
         ""},
    };
    ARRAY_EACH(row, rows) {
        World *world = WORLD({row->host, {"b"}, {"c"}});
        const cJSON *status =
            json_make("{'conditions': %p}", status_of_machine(world, &(Plan){0}, world->machines.items[0]));
        cr_expect_str_eq(state_in(status, row->type), row->want, "row %d: %s", (int)(row - rows),
                         state_in(status, row->type));
    }
}

Test(health, the_control_planes_conditions_follow_the_facts) {
    static const struct {
        const char *type, *want;
        Scene scene;
    } rows[] = {
        {"Available", "True/Available", {{{"a"}, {"b"}, {"c", .etcd_down = true}}}},
        {"Available", "False/NotAvailable", {{{"a"}, {"b"}, {"c", .member = NO_MEMBER}}}},
        {"Available", "False/NotAvailable", {{{"a"}}, .certificate_problem = "lost"}},
        {"Initialized", "True/Initialized", {{{"a"}}, .uninitialized = true}},
        {"Initialized", "False/NotInitialized", {{{"a", .marked = true}}, .uninitialized = true}},
        {"EtcdClusterHealthy", "False/NotHealthy", {{{"a"}, {"x", .no_machine = true}}}},
        {"EtcdClusterHealthy", "Unknown/InspectionFailed", {{{"a", .etcd_down = true}}}},
        {"EtcdClusterHealthy", "", {{{"a"}}, .spec = EXTERNAL_ETCD}},
        {"ControlPlaneComponentsHealthy", "False/NotHealthy", {{{"a"}, {"x", .no_machine = true}}}},
        {"MachinesReady", "True/NoReplicas", {.uninitialized = true}},
        {"RollingOut", "True/RollingOut", {{{"a", OLD}}}},
        {"ScalingUp", "True/ScalingUp", {{{"a"}}}},
        {"ScalingDown", "True/ScalingDown", {{{"a"}, {"b"}}, 1}},
        {"Remediating", "True/Remediating", {{{"a", .marked = true}}}},
        {"Blocked", "True/VersionSkew", {{{"a", OLD}}, .version = "v1.35.0"}},
        {"Blocked", "True/QuorumAtRisk", {{{"a", .deleted = NOW}, {"b", .etcd_down = true}, {"c"}}}},
        {"Blocked", "True/InvalidSpec", {{{"a"}}, 2}},
    };
    ARRAY_EACH(row, rows) {
        const char *state = state_in(status_of(scene_world(&row->scene)), row->type);
        cr_expect_str_eq(state, row->want, "row %d: %s is %s", (int)(row - rows), row->type, state);
    }
}

Test(health, the_status_counts_machines_and_nodes_and_then_stays_the_same) {
    Scene scene = {{{"a", "v1.9.0"},
                    {"b", .kubelet_down = true, .patch = "status: {conditions: [{type: Ready, status: 'True'}]}"},
                    {"c"}}};
    const cJSON *status = status_of(scene_world(&scene));
    cr_expect(
        json_contains(
            status,
            yaml("{replicas: 3, readyReplicas: 1, availableReplicas: 0, upToDateReplicas: 2, observedGeneration: 4,"
                 " version: v1.9.0, versions: [{replicas: 1}, {version: " CURRENT ", replicas: 2}]}")),
        "%s", json_print(status));
    cr_expect_str_eq(json_string(condition_find(status, CONDITION_REACHABLE), "message"),
                     "2 of 3 control plane Nodes are Ready");
    scene.patch = arena_printf("status: %s", json_print(status));
    cr_expect_not(status_is_settled(scene_world(&scene)->control_plane), "it is rolling out");
    scene.now = NOW + 1000;
    cr_expect(json_equal(status_of(scene_world(&scene)), status));
}

Test(health, a_control_plane_is_settled_until_its_spec_changes) {
    World *world = WORLD({{"a"}}, 1);
    cr_expect_not(status_is_settled(world->control_plane));
    json_set(world->control_plane, "status", status_of(world));
    cr_expect(status_is_settled(world->control_plane));
    json_set(world->control_plane, "metadata.generation", json_new_int(5));
    cr_expect_not(status_is_settled(world->control_plane));
}

Test(health, the_last_conditions_outlive_the_connection_by_five_minutes) {
    Scene scene = {{{"a"}}, 1};
    static const struct {
        int after;
        const char *want;
    } steps[] = {{0, "True/Healthy"}, {1, "True/Healthy"}, {300, "True/Healthy"}, {301, "Unknown/ConnectionDown"}};
    ARRAY_EACH(step, steps) {
        scene.now = NOW + step->after;
        scene.unreachable = step->after > 0;
        const cJSON *status = status_of(scene_world(&scene));
        cr_expect_str_eq(state_in(status, "EtcdClusterHealthy"), step->want, "after %d s", step->after);
        scene.patch = arena_printf("status: %s", json_print(status));
    }
}
