/* The spec's defaults and rules, and the objects that a Machine is made of. */
#include "scene.h"

#include "model/bootstrap.h"
#include "observe/references.h"
#include "plan/desired.h"

#define SETTINGS(fields) "kubeadmConfigSpec: {clusterConfiguration: {" fields "}}"
#define GATE "clusterConfiguration: {featureGates: {ControlPlaneKubeletLocalMode: true}}"

PLAIN_SUITE(spec);

Test(spec, defaults_need_no_webhook) {
    Spec spec = spec_with("replicas: null, version: 1.34.3");
    cr_expect(!spec.invalid && spec.replicas == 1 && spec.max_surge == 1 && spec.stacked && spec.ca_days == 3650);
    cr_expect_str_eq(spec.version, "v1.34.3");
}

Test(spec, a_bad_field_is_named) {
    static const char *const rows[][2] = {
        {"replicas: 0", "spec.replicas"},
        {"replicas: 4", "odd"},
        {"replicas: 99999999999", "spec.replicas"},
        {"version: v1.34", "spec.version"},
        {"rollout: {strategy: {type: Recreate}}", "RollingUpdate"},
        {"rollout: {strategy: {rollingUpdate: {maxSurge: 50%}}}", "maxSurge"},
        {"rollout: {before: {certificatesExpiryDays: 365}}", "certificatesExpiryDays"},
        {"machineNaming: {template: fixed}", ".random"},
        {"machineNaming: {template: '{{ .random'}", "not supported"},
        {"machineNaming: {template: 'A_{{.random}}'}", "machineNaming"},
        {"machineTemplate: {metadata: {labels: {a: 'b c'}}}", "labels"},
        {"machineTemplate: {metadata: {annotations: {'a b': c}}}", "annotations"},
        {"machineTemplate: {spec: {taints: [{key: ''}]}}", "taints"},
        {"machineTemplate: {spec: {infrastructureRef: {kind: null}}}", "infrastructureRef.kind"},
        {"kubeadmConfigSpec: {files: [{path: /a}, {path: /a}]}", "/a twice"},
        {"kubeadmConfigSpec: {initConfiguration: {timeouts: {controlPlaneComponentHealthCheckSeconds: 1}}}", "equal"},
        {SETTINGS("etcd: {local: {dataDir: a}, external: {endpoints: [a]}}"), "both"},
        {SETTINGS("encryptionAlgorithm: DSA"), "encryptionAlgorithm"},
        {SETTINGS("certificateValidityPeriodDays: 4000"), "CA's period"},
        {SETTINGS("dns: {imageTag: latest}"), "dns.imageTag"},
        {SETTINGS("etcd: {local: {imageTag: 'a+b'}}"), "etcd.local.imageTag"},
        {SETTINGS("imageRepository: 'a b'"), "imageRepository"},
    };
    ARRAY_EACH(row, rows) {
        const char *invalid = text_or(spec_with((*row)[0]).invalid, "valid");
        cr_expect(strstr(invalid, (*row)[1]), "%s: %s", (*row)[0], invalid);
    }
}

Test(spec, a_switch_to_external_etcd_is_refused_while_machines_hold_members) {
    World *world = WORLD({{"a", .deleted = NOW}, {"b"}, {"c"}}, .spec = EXTERNAL_ETCD);
    world->machines.items[1]->config = yaml("{spec: {clusterConfiguration: {imageRepository: a}}}");
    world_assess(world);
    cr_expect(world->spec.stacked && strstr(world->spec.invalid, "cannot change"));
    cr_expect_neq(plan_make(world).move, MOVE_RELEASE_HOOK);
}

Test(spec, a_name_follows_its_template_and_fits_a_label) {
    Spec spec =
        spec_with("machineNaming: {template: '{{.cluster.name}}.{{ .kubeadmControlPlane.name }}-{{ .random }}'}");
    const char *name, *longest = arena_printf("%070d", 0);
    cr_assert_eq(spec_machine_name(&spec, "cp", "demo", "bcdfg", &name, NULL), 0);
    cr_expect_str_eq(name, "demo.cp-bcdfg");
    cr_assert_eq(spec_machine_name(&spec, "cp", longest, "bcdfg", &name, NULL), 0);
    cr_expect_str_eq(name, arena_printf("%.58sbcdfg", longest));
}

Test(spec, a_reference_takes_the_highest_version_of_its_contract) {
    cr_expect_str_eq(
        contract_version(yaml("{metadata: {labels: {cluster.x-k8s.io/v1beta1: v1alpha4_v1beta2_v1beta1}}}")),
        "v1beta2");
    cr_expect_str_eq(contract_version(yaml(
                         "{metadata: {labels: {cluster.x-k8s.io/v1beta1: v3, cluster.x-k8s.io/v1beta2: v2beta1_v1}}}")),
                     "v1");
    cr_expect_null(contract_version(yaml("{}")));
}

Test(spec, only_the_first_config_can_initialize) {
    Spec spec =
        spec_with("kubeadmConfigSpec: {files: [], initConfiguration: {nodeRegistration: {taints: [], name: ''}}}");
    cr_expect(json_equal(bootstrap_spec(&spec, true),
                         yaml("{" GATE ", initConfiguration: {nodeRegistration: {taints: []}}}")));
    cr_expect(json_equal(bootstrap_spec(&spec, false), yaml("{" GATE ", joinConfiguration: {controlPlane: {}}}")));
    spec = spec_with("version: v1.36.0");
    cr_expect_null(json_first(bootstrap_spec(&spec, true)));
}

Test(spec, a_stored_config_matches_despite_defaults_and_what_the_bootstrap_provider_adds) {
    Spec spec =
        spec_with("kubeadmConfigSpec: {preKubeadmCommands: [a, b], initConfiguration: {nodeRegistration: {name: i}},"
                  " joinConfiguration: {nodeRegistration: {name: j}}}");
    static const struct {
        const char *why, *patch;
        bool matches;
    } rows[] = {
        {"as it was made", "{}", true},
        {"defaults",
         "{format: cloud-config, files: [], joinConfiguration: {nodeRegistration: {imagePullPolicy: IfNotPresent}}}",
         true},
        {"filled in",
         "{clusterConfiguration: {controlPlaneEndpoint: a, dns: {imageTag: b}}, joinConfiguration: {discovery: {file: "
         "c}}}",
         true},
        {"made before the gate", "{clusterConfiguration: null}", true},
        {"a join without controlPlane", "{joinConfiguration: {controlPlane: null}}", true},
        {"the init form", "{joinConfiguration: null, initConfiguration: {nodeRegistration: {name: i}}}", true},
        {"an init that equals the join",
         "{joinConfiguration: null, initConfiguration: {nodeRegistration: {name: j}, bootstrapTokens: [a]}}", true},
        {"another init", "{joinConfiguration: null, initConfiguration: {nodeRegistration: {name: k}}}", false},
        {"another order", "{preKubeadmCommands: [b, a]}", false},
        {"no taints", "{joinConfiguration: {nodeRegistration: {taints: []}}}", false},
        {"another format", "{format: ignition}", false},
    };
    ARRAY_EACH(row, rows) {
        cJSON *stored = bootstrap_spec(&spec, false);
        json_merge(stored, yaml("%s", row->patch));
        cr_expect_eq(bootstrap_matches(&spec, stored), row->matches, "%s", row->why);
    }
}

Test(spec, a_new_machine_has_its_hook_gates_labels_and_parts) {
    World *world = WORLD(.spec = "machineTemplate: {metadata: {labels: {team: a, " LABEL_CLUSTER ": other}},"
                                 " spec: {readinessGates: [{conditionType: EtcdPodHealthy}, {conditionType: Mine}]}}");
    const cJSON *machine = desired_machine(world, &(Plan){.failure_domain = "x", .remediation = "note"}, "m");
    cr_expect(
        json_contains(machine,
                      yaml("{metadata: {labels: {team: a, " LABEL_CLUSTER ": demo, " LABEL_CONTROL_PLANE
                           ": '', " LABEL_HASH ": '%s'},"
                           " annotations: {" ANNOTATION_HOOK ": '', " ANNOTATION_REMEDIATION_FOR ": note},"
                           " ownerReferences: [{uid: cp-uid, controller: true, blockOwnerDeletion: true}]},"
                           " spec: {clusterName: demo, failureDomain: x, infrastructureRef: {kind: Server, name: m},"
                           " readinessGates: [{}, {}, {}, {}, {}, {}, {conditionType: Mine}]}}",
                           spec_hash(&world->spec))),
        "%s", json_print(machine));

    world->template =
        yaml("{spec: {template: {metadata: {uid: a, finalizers: [b], labels: {size: small}}, spec: {cores: 2}}}}");
    const cJSON *clone = desired_infrastructure(world, "m");
    cr_expect(json_contains(
        clone, yaml("{kind: Server, spec: {cores: 2}, metadata: {name: m, labels: {size: small}, annotations: "
                    "{" ANNOTATION_CLONED_NAME ": small, " ANNOTATION_CLONED_KIND ": ServerTemplate.infra.test}}}")));
    cr_expect(!uid_of(clone) && !json_get(clone, "metadata.finalizers") && !object_controller(clone));
}

Test(spec, a_deleting_machine_never_gets_its_hook_back) {
    World *world = WORLD({{"a", .deleted = NOW, .no_hook = true}},
                         .spec = "machineTemplate: {spec: {deletion: {nodeDrainTimeoutSeconds: 5}}}");
    cr_expect(json_equal(desired_machine_update(world, world->machines.items[0]),
                         yaml("{spec: {deletion: {nodeDrainTimeoutSeconds: 5}}}")));
}

Test(spec, a_clone_of_another_template_is_out_of_date) {
    static const char *const rows[][2] = {{"small", ""}, {"large", "* Server is not up-to-date"}};
    ARRAY_EACH(row, rows) {
        World *world = WORLD({{"a"}});
        Machine *machine = world->machines.items[0];
        machine->infrastructure = yaml("{metadata: {annotations: {" ANNOTATION_CLONED_NAME
                                       ": %s, " ANNOTATION_CLONED_KIND ": ServerTemplate.infra.test}}}",
                                       (*row)[0]);
        world_assess(world);
        cr_expect_str_eq(strings_join(&machine->outdated, ""), (*row)[1]);
    }
}
