/* How members leave etcd: the hook, strays and remediation. */
#include "scene.h"

#define GOING .deleted = NOW - 10
#define NO_NODE .no_node_ref = true, .no_node = true
#define DEAD .etcd_down = true, .kubelet_down = true
#define STRAY .no_machine = true, .no_node = true, .etcd_down = true

PLAIN_SUITE(leaving);

Test(leaving, a_hook_is_released_only_after_the_member_has_gone) {
    static const Case cases[] = {
        {"not drained yet", "wait MachineDeleting", {{{"a", GOING, .draining = true}, {"b"}, {"c"}}}},
        {"another hook",
         "wait MachineDeleting",
         {{{"a", GOING, .patch = "metadata: {annotations: {" HOOK_PREFIX "/x: ''}}"}, {"b"}, {"c"}}}},
        {"it leads", "lead to c", {{{"a", GOING}, {"b"}, {"c"}}, .leader = "a"}},
        {"not to a marked one", "lead to b", {{{"a", GOING}, {"b"}, {"c", .marked = true}}, .leader = "a"}},
        {"the member", "remove member a", {{{"a", GOING}, {"b"}, {"c"}}}},
        {"then the hook, also after a restart", "release a", {{{"a", GOING, .member = NO_MEMBER}, {"b"}, {"c"}}}},
        {"then it waits",
         "wait MachineDeleting",
         {{{"a", GOING, .member = NO_MEMBER, .no_hook = true}, {"b", GOING}, {"c"}}}},
        {"no other API server", "wait ControlPlaneUnhealthy", {{{"a", GOING}, {"b", .pods_down = true}}}},
        {"no member list", "wait EtcdInDoubt", {{{"a", GOING, .member = NO_MEMBER}, {"b", .etcd_down = true}, {"c"}}}},
        {"a bad spec holds no hook", "remove member a", {{{"a", GOING}, {"b"}, {"c"}}, 2}},
        {"nor a lost template", "remove member a", {{{"a", GOING}, {"b"}, {"c"}}, .template_problem = "missing"}},
        {"external etcd", "release a", {{{"a", GOING}, {"b"}}, .spec = EXTERNAL_ETCD}},
    };
    CHECK_PLANS(cases);
}

Test(leaving, members_leave_one_at_a_time_and_never_at_the_cost_of_the_quorum) {
    static const Case cases[] = {
        {"another is stopped but listed", "wait QuorumAtRisk", {{{"a", GOING}, {"b", .etcd_down = true}, {"c"}}}},
        {"another has an alarm", "wait QuorumAtRisk", {{{"a", GOING}, {"b", .alarm = "CORRUPT"}, {"c"}}}},
        {"another is a learner", "wait QuorumAtRisk", {{{"a", GOING}, {"b"}, {"c"}, {"d", .member = LEARNER}}}},
        {"another's Node was deleted", "wait QuorumAtRisk", {{{"a", GOING}, {"b", .no_node = true}, {"c"}}}},
        {"its own Node was deleted", "remove member a", {{{"a", GOING, .no_node = true}, {"b"}, {"c"}}}},
        {"two at once, by age", "remove member b", {{{"a", .deleted = NOW}, {"b", GOING}, {"c"}}}},
        {"of two, the broken one", "remove member b", {{{"a", GOING}, {"b", .deleted = NOW, DEAD}, {"c"}}}},
        {"all at once", "join", {{{"a", GOING}, {"b", GOING}, {"c", GOING}}}},
        {"but a broken one goes", "remove member b", {{{"a", GOING}, {"b", GOING, DEAD}, {"c", GOING}}}},
        {"the only one", "join", {{{"a", GOING}}, 1}},
        {"also with external etcd", "join", {{{"a", GOING}}, 1, .spec = EXTERNAL_ETCD}},
        {"and its successor is not in yet",
         "wait QuorumAtRisk",
         {{{"a", GOING}, {"b", .member = NO_MEMBER, .node_created = NOW}}, 1}},
        {"the only one never came up",
         "release a",
         {{{"a", GOING, NO_NODE}}, .uninitialized = true, .unreachable = true}},
    };
    CHECK_PLANS(cases);
}

Test(leaving, a_machine_without_a_node_is_matched_to_its_member) {
    static const Case cases[] = {
        {"by its provider id", "remove member b", {{{"a"}, {"b", GOING, .no_node_ref = true}}, 1, .leader = "a"}},
        {"by having no Machine", "remove member b", {{{"a"}, {"b", GOING, NO_NODE}}, 1, .leader = "a"}},
        {"one that never started", "remove member unnamed", {{{"a"}, {"b", GOING, NO_NODE, .member = UNSTARTED}}}},
        {"it may be another's",
         "wait EtcdInDoubt",
         {{{"a"}, {"b", GOING, NO_NODE, .member = NO_MEMBER}, {"c", NO_NODE}}, .leader = "a"}},
        {"there is none", "release b", {{{"a"}, {"b", GOING, NO_NODE, .member = NO_MEMBER}}}},
    };
    CHECK_PLANS(cases);
}

Test(leaving, a_member_with_no_machine_is_removed_once_none_can_claim_it) {
    static const Case cases[] = {
        {"lowest name first", "remove member x", {{{"a"}, {"b"}, {"c"}, {"y", STRAY}, {"x", STRAY}}}},
        {"a Machine has no Node yet", "nothing", {{{"a"}, {"b"}, {"c", NO_NODE}}}},
        {"a new Node's member has no name yet",
         "nothing",
         {{{"a"}, {"b"}, {"c", .member = UNSTARTED, .node_created = NOW - 119}}}},
        {"two minutes later",
         "remove member unnamed",
         {{{"a"}, {"b"}, {"c", .member = UNSTARTED, .node_created = NOW - 120}}}},
        {"before the next one joins", "remove member unnamed", {{{"a"}, {"b"}, {"x", STRAY, .member = UNSTARTED}}}},
        {"the quorum needs it",
         "wait ControlPlaneUnhealthy",
         {{{"a"}, {"b", .etcd_down = true}, {"x", .no_machine = true}}}},
        {"it will once a server stops",
         "wait MachineDeleting",
         {{{"a", GOING, .no_hook = true}, {"b"}, {"x", .no_machine = true}}}},
        {"it runs on a Machine, misnamed", "wait EtcdInDoubt", {{{"a"}, {"b"}, {"c", .member_name = "x"}}}},
        {"and that Machine is deleted", "wait EtcdInDoubt", {{{"a"}, {"b"}, {"c", GOING, .member_name = "x"}}}},
    };
    CHECK_PLANS(cases);
}

Test(leaving, a_marked_machine_is_replaced_only_if_the_cluster_survives) {
    static const Case cases[] = {
        {"dead", "remediate a", {{{"a", .marked = true, DEAD}, {"b"}, {"c"}}}},
        {"it leads", "lead to c", {{{"a", .marked = true}, {"b"}, {"c"}}, .leader = "a"}},
        {"it leads, with a dead kubelet",
         "remediate a",
         {{{"a", .marked = true, .kubelet_down = true}, {"b"}, {"c"}}, .leader = "a"}},
        {"another is stopped", "keep a CannotBeRemediated", {{{"a", .marked = true}, {"b", .etcd_down = true}, {"c"}}}},
        {"the worse of two", "remediate b", {{{"a", .marked = true}, {"b", .marked = true, .pods_down = true}, {"c"}}}},
        {"the one asked for",
         "remediate b",
         {{{"a", .marked = true, .pods_down = true},
           {"b", .marked = true, .patch = "metadata: {annotations: {" ANNOTATION_REMEDIATE_MACHINE ": ''}}"},
           {"c"}}}},
        {"unless etcd needs that one",
         "remediate a",
         {{{"a", .marked = true, DEAD},
           {"b", .marked = true, .patch = "metadata: {annotations: {" ANNOTATION_REMEDIATE_MACHINE ": ''}}"},
           {"c"}}}},
        {"the only one", "keep a CannotBeRemediated", {{{"a", .marked = true}}, 1}},
        {"the only one never came up",
         "remediate a",
         {{{"a", .marked = true, NO_NODE}}, .uninitialized = true, .unreachable = true}},
        {"another is joining", "keep a RemediationDeferred", {{{"a", .marked = true}, {"b"}, {"c", NO_NODE}}}},
        {"none could replace it",
         "keep a RemediationDeferred",
         {{{"a", .marked = true}, {"b"}, {"c"}}, .template_problem = "missing"}},
        {"a bad spec", "keep a RemediationDeferred", {{{"a", .marked = true}, {"b"}, {"c"}}, 4}},
        {"external etcd", "remediate a", {{{"a", .marked = true, DEAD}, {"b"}}, 2, .spec = EXTERNAL_ETCD}},
    };
    CHECK_PLANS(cases);
}

Test(leaving, retries_are_counted_spaced_and_limited) {
    const char *note = remediation_note("z", NOW - 100, 1);
    Scene scene = {{{"a"}, {"b", .marked = true, .remediation_for = note}, {"c"}}};
    cr_expect_eq(remediation_parse(plan_make(scene_world(&scene)).remediation).retries, 2);
    scene.spec = "remediation: {maxRetry: 1}";
    cr_expect_str_eq(plan_make(scene_world(&scene)).refusal_reason, "CannotBeRemediated");
    scene.spec = "remediation: {maxRetry: 1, minHealthyPeriodSeconds: 100}";
    cr_expect_str_eq(plan_make(scene_world(&scene)).remediation, remediation_note("b", NOW, 0));
    scene.spec = "remediation: {retryPeriodSeconds: 130}";
    Plan plan = plan_make(scene_world(&scene));
    cr_expect(text_equal(plan.refusal_reason, "RemediationDeferred") && plan.wake_at == NOW + 30);
}

Test(leaving, the_note_of_a_remediation_passes_to_the_replacement_and_no_further) {
    const char *note = remediation_note("z", NOW - 100, 0);
    const struct {
        const char *why, *want;
        bool passed_on, forgotten;
        Scene scene;
    } rows[] = {
        {"the replacement comes before the next",
         "join",
         true,
         false,
         {{{"a", .marked = true, .pods_down = true}, {"b"}}, .note = note}},
        {"in a rollout's surge too", "join", true, false, {{{"a", OLD}, {"b", OLD}, {"c", OLD}}, .note = note}},
        {"unless it cannot join",
         "remediate a",
         false,
         false,
         {{{"a", .marked = true, DEAD}, {"b"}, {"c"}}, 5, .note = note}},
        {"a restart after the create",
         "remediate a",
         false,
         false,
         {{{"a", .marked = true}, {"b"}, {"c", .remediation_for = note}}, .note = note}},
        {"with nothing else to do", "nothing", false, true, {{{"a"}, {"b"}, {"c", .created = NOW}}, .note = note}},
        {"a restart before the delete",
         "remediate z",
         false,
         false,
         {{{"z", .marked = true}, {"b"}, {"c"}}, .note = note}},
        {"it is malformed", "join", false, true, {{{"a"}}, .note = "{"}},
    };
    ARRAY_EACH(row, rows) {
        Plan plan = plan_make(scene_world(&row->scene));
        cr_expect_str_eq(plan_describe(&plan), row->want, "%s: %s", row->why, plan_describe(&plan));
        cr_expect(text_equal(plan.remediation, note) == row->passed_on && plan.forget_remediation == row->forgotten,
                  "%s", row->why);
    }
}
