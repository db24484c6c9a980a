/* Creating, scaling, rolling out, adopting and deleting. */
#include "scene.h"

#define DOMAINS \
    "status: {failureDomains: [{name: x, controlPlane: true}, {name: w, controlPlane: true}, {name: 0-workers}]}"
#define SURGE_0 "rollout: {strategy: {rollingUpdate: {maxSurge: '0'}}}"
#define ASKED "metadata: {annotations: {" ANNOTATION_DELETE_MACHINE ": ''}}"
#define ORPHAN "metadata: {ownerReferences: null}"
#define DELETING "metadata: {deletionTimestamp: '2027-01-01T00:00:00Z'}"
#define NEW .uninitialized = true, .unreachable = true

PLAIN_SUITE(plan);

Test(plan, the_first_machine_waits_for_all_that_it_needs) {
    static const Case cases[] = {
        {"all is there", "init", {NEW}},
        {"the finalizer comes first", "add finalizer", {NEW, .patch = "metadata: {finalizers: null}"}},
        {"the Cluster is paused", "nothing", {NEW, .cluster = "spec: {paused: true}"}},
        {"it is paused itself", "nothing", {NEW, .patch = "metadata: {annotations: {" ANNOTATION_PAUSED ": ''}}"}},
        {"no infrastructure", "wait WaitingForInfrastructure", {NEW, .cluster = "status: null"}},
        {"no endpoint", "wait WaitingForEndpoint", {NEW, .cluster = "spec: {controlPlaneEndpoint: {port: null}}"}},
        {"no certificates", "wait CertificatesNotAvailable", {NEW, .certificate_problem = "missing"}},
        {"no template", "wait TemplateNotAvailable", {NEW, .template_problem = "missing"}},
        {"a bad spec", "wait InvalidSpec", {NEW, .replicas = 2}},
        {"the first has not finished", "wait NotInitialized", {{{"a", .no_node_ref = true}}, NEW}},
        {"the status does not say so yet", "wait NotInitialized", {{{"a"}}, .uninitialized = true}},
        {"its Machines are gone", "wait EtcdLost", {.unreachable = true}},
        {"its status is gone too, and the cluster answers", "wait EtcdLost", {.uninitialized = true}},
        {"only the Cluster remembers",
         "wait EtcdLost",
         {NEW, .cluster = "status: {initialization: {controlPlaneInitialized: true}}"}},
        {"the Cluster names it",
         "init",
         {NEW, .cluster = "spec: {controlPlaneRef: {kind: KubeadmControlPlane, name: cp}}"}},
        {"or another",
         "wait WaitingForCluster",
         {NEW, .cluster = "spec: {controlPlaneRef: {kind: KubeadmControlPlane, name: other}}"}},
    };
    CHECK_PLANS(cases);
}

Test(plan, the_only_machine_of_a_cluster_that_lost_its_status_is_not_started_over) {
    static const char *const configs[] = {
        "{spec: {joinConfiguration: {controlPlane: {}}}}",
        "{metadata: {annotations: {" ANNOTATION_EXPIRY ": '2030-01-01T00:00:00Z'}}}",
    };
    static const Host hosts[] = {{"a", .marked = true}, {"a", .deleted = NOW}};
    ARRAY_EACH(config, configs)
        ARRAY_EACH(host, hosts) {
            World *world = WORLD({*host}, 1, NEW);
            cr_expect_neq(plan_make(world).move, MOVE_NONE, "with no sign of a cluster, it may go");
            world->machines.items[0]->config = yaml("%s", *config);
            world_assess(world);
            Plan plan = plan_make(world);
            cr_expect_str_eq(plan_describe(&plan), "wait WorkloadUnreachable", "%s", *config);
        }
}

Test(plan, a_machine_never_joins_with_the_settings_of_a_rollout_that_was_called_off) {
    Plan plan = plan_make(WORLD({{"a"}, {"b"}}));
    cr_expect(plan.move == MOVE_CREATE_JOINING && plan.prepare_workload);
}

Test(plan, scaling_needs_every_other_machine_healthy) {
    static const Case cases[] = {
        {"settled", "nothing", {{{"a"}, {"b"}, {"c"}}}},
        {"up", "join", {{{"a"}}}},
        {"no Node yet", "wait MachineJoining", {{{"a"}, {"b", .no_node_ref = true}}}},
        {"failed pods", "wait ControlPlaneUnhealthy", {{{"a"}, {"b", .pods_down = true}}}},
        {"an alarm", "wait ControlPlaneUnhealthy", {{{"a", .alarm = "NOSPACE"}, {"b"}}}},
        {"a learner", "wait ControlPlaneUnhealthy", {{{"a"}, {"b", .member = LEARNER}}}},
        {"no quorum", "wait EtcdInDoubt", {{{"a"}, {"b", .etcd_down = true}}}},
        {"no connection", "wait WorkloadUnreachable", {{{"a"}}, .unreachable = true}},
        {"the topology is ahead", "wait TopologyPending", {{{"a"}}, .cluster = "spec: {topology: {version: v1.35.0}}"}},
        {"a step of the topology",
         "join",
         {{{"a"}},
          .cluster = "spec: {topology: {version: v1.36.0}}, metadata: {annotations: {" ANNOTATION_UPGRADE_STEP
                     ": " CURRENT "}}"}},
        {"down", "delete a", {{{"a"}, {"b"}, {"c"}}, 1}},
        {"the one to go may be broken", "delete a", {{{"a", .etcd_down = true}, {"b"}, {"c"}}, 1}},
        {"another may not", "wait ControlPlaneUnhealthy", {{{"a"}, {"b", .etcd_down = true}, {"c"}}, 1}},
        {"the leader hands over to the newest", "lead to c", {{{"a"}, {"b"}, {"c"}}, 1, .leader = "a"}},
        {"it has no hook", "wait HookMissing", {{{"a", .no_hook = true}, {"b"}, {"c"}}, 1}},
        {"down needs no template", "delete a", {{{"a"}, {"b"}, {"c"}}, 1, .template_problem = "missing"}},
        {"a bad spec deletes nothing", "wait InvalidSpec", {{{"a"}, {"b"}, {"c"}}, 2}},
        {"external etcd may be even", "delete a", {{{"a"}, {"b"}, {"c"}}, 2, .spec = EXTERNAL_ETCD}},
    };
    CHECK_PLANS(cases);
}

Test(plan, machines_spread_over_the_failure_domains) {
    static const Case cases[] = {
        {"a tie goes by name", "init in w", {NEW, .cluster = DOMAINS}},
        {"the emptiest", "join in x", {{{"a", .domain = "w"}}, .cluster = DOMAINS}},
        {"current Machines count first",
         "join in w",
         {{{"a", OLD, "w"}, {"b", OLD, "w"}, {"c", .domain = "x"}}, .cluster = DOMAINS}},
        {"the oldest of the fullest",
         "delete b",
         {{{"a", .domain = "w"}, {"b", .domain = "x"}, {"c", .domain = "x"}}, 1, .cluster = DOMAINS}},
        {"an unknown domain first",
         "delete b",
         {{{"a", .domain = "w"}, {"b", .domain = "gone"}, {"c", .domain = "w"}}, 1, .cluster = DOMAINS}},
        {"the user's choice before that",
         "delete b",
         {{{"a"}, {"b", .domain = "x", .patch = ASKED}, {"c"}}, 1, .cluster = DOMAINS}},
    };
    CHECK_PLANS(cases);
}

Test(plan, a_rollout_keeps_within_its_surge_and_one_minor_version) {
    static const Case cases[] = {
        {"add first", "join", {{{"a", OLD}, {"b", OLD}, {"c", OLD}}}},
        {"then delete", "delete b", {{{"a"}, {"b", OLD}, {"c", OLD}, {"d"}}}},
        {"a broken old one first", "delete c", {{{"a", OLD}, {"b", OLD}, {"c", OLD, .pods_down = true}, {"d"}}}},
        {"an old one that was asked for",
         "delete c",
         {{{"a", .patch = ASKED}, {"b", OLD}, {"c", OLD, .patch = ASKED}, {"d"}}}},
        {"delete first", "delete a", {{{"a", OLD}, {"b", OLD}, {"c", OLD}}, .spec = SURGE_0}},
        {"not if none could replace it",
         "wait TemplateNotAvailable",
         {{{"a", OLD}, {"b", OLD}, {"c", OLD}}, .spec = SURGE_0, .template_problem = "missing"}},
        {"nor the only one", "join", {{{"a", OLD}}, 1, .spec = SURGE_0}},
        {"the lead goes to a current one", "lead to b", {{{"a", OLD}, {"b"}, {"c", OLD}, {"d", OLD}}, .leader = "a"}},
        {"two minors at once", "wait VersionSkew", {{{"a", OLD}, {"b"}, {"c"}}, .version = "v1.35.0"}},
        {"the kubelet's version counts",
         "wait VersionSkew",
         {{{"a", .patch = "status: {nodeInfo: {kubeletVersion: " OLD "}}"}}, .version = "v1.35.0"}},
    };
    CHECK_PLANS(cases);
    cr_expect(plan_make(scene_world(&cases[0].scene)).prepare_workload);
    cr_expect_not(plan_make(scene_world(&cases[8].scene)).prepare_workload, "kubeadm-config would skip a version");
}

Test(plan, a_timer_is_set_for_each_deadline_that_starts_a_rollout) {
    const char *expires =
        arena_printf("status: {certificatesExpiryDate: '%s'}", time_format(NOW + 10 * DAY_SECONDS + 50));
    Scene scenes[] = {
        {{{"a"}}, 1, .spec = arena_printf("rollout: {after: '%s'}", time_format(NOW + 50))},
        {{{"a", .patch = expires}}, 1, .spec = "rollout: {before: {certificatesExpiryDays: 10}}"},
    };
    ARRAY_EACH(scene, scenes) {
        Plan plan = plan_make(scene_world(scene));
        cr_assert(plan.settled && plan.wake_at >= NOW + 50 && plan.wake_at <= NOW + 51);
        scene->now = plan.wake_at - 1;
        cr_expect(plan_make(scene_world(scene)).settled);
        scene->now++;
        cr_expect_eq(plan_make(scene_world(scene)).move, MOVE_CREATE_JOINING);
    }
}

Test(plan, machines_are_adopted_all_or_none) {
    static const Case cases[] = {
        {"one minor off", "adopt", {{{"a", OLD, .patch = ORPHAN}}}},
        {"two off", "wait AdoptionFailed", {{{"a", .patch = ORPHAN}, {"b", "v1.32.0", .patch = ORPHAN}}}},
        {"no KubeadmConfig", "wait AdoptionFailed", {{{"a", .patch = ORPHAN ", spec: {bootstrap: null}"}}}},
        {"another's",
         "wait ForeignMachines",
         {{{"a", .patch = "metadata: {ownerReferences: [{uid: other, controller: true}]}"}}}},
    };
    CHECK_PLANS(cases);
}

Test(plan, deletion_waits_for_workers_and_needs_no_workload_cluster) {
    static const Case cases[] = {
        {"unreachable", "delete all", {{{"a"}, {"b"}}, .patch = DELETING, .unreachable = true}},
        {"a bad spec", "delete all", {{{"a"}}, 2, .patch = DELETING}},
        {"a hook is left", "delete all", {{{"a", .deleted = NOW}}, .patch = DELETING}},
        {"all are going", "wait MachineDeleting", {{{"a", .deleted = NOW, .no_hook = true}}, .patch = DELETING}},
        {"all are gone", "remove finalizer", {.patch = DELETING}},
        {"paused", "nothing", {{{"a"}}, .patch = DELETING, .cluster = "spec: {paused: true}"}},
    };
    CHECK_PLANS(cases);
    World *world = scene_world(&cases[0].scene);
    world->workers = 1;
    Plan plan = plan_make(world);
    cr_expect_str_eq(plan_describe(&plan), "wait WorkersRemain");
}
