/* The plugin controller's decisions. */
#include "plugin/apply.h"
#include "plugin/jobs.h"
#include "plugin/prune_plan.h"
#include "samples.h"

PLAIN_SUITE(plugin);

#define OBJECT(kind, name) "{apiVersion: v1, kind: " kind ", metadata: {name: " name "}}"

static Bundle bundle_of(const char *text) {
    Bundle bundle;
    const cJSON *culprit;
    Error err;
    cr_assert_eq(bundle_read(yaml("%s", text), true, &bundle, &culprit, &err), 0, "%s", err.text);
    return bundle;
}

Test(plugin, what_an_object_needs_is_applied_in_an_earlier_stage) {
    Bundle bundle = bundle_of("{manifests: [[" OBJECT(
        "ValidatingWebhookConfiguration",
        "e") ", {apiVersion: a.test/v1, kind: W, metadata:"
             " {name: d, namespace: a}}, " OBJECT("ServiceAccount", "c") "], null, [{kind: List, items: [" OBJECT(
                 "Secret",
                 "f") "]}, " OBJECT("Namespace",
                                    "a") ", {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,"
                                         " metadata: {name: b}, spec: {group: a.test, scope: Cluster, names: {kind: W, "
                                         "plural: ws}}}]]}");
    Strings order = {0};
    VEC_EACH(manifest, &bundle.manifests)
        VEC_PUSH(&order, manifest->name);
    cr_assert_str_eq(strings_join(&order, ""), "abcdef");
    const Kind *defined = bundle.manifests.items[3].kind;
    cr_expect(defined && text_equal(defined->plural, "ws") && !defined->namespaced);
}

Test(plugin, an_exported_object_can_be_applied) {
    Manifest secret = *bundle_of("{manifests: [{apiVersion: v1, kind: Secret, status: {}, data: {a: YQ==}, stringData:"
                                 " {b: b}, metadata: {name: s, uid: u, resourceVersion: '7', managedFields: []}}]}")
                           .manifests.items;
    Marks marks = marks_of("p");
    const char *hash = manifest_prepare(&secret, &marks);
    cr_expect(
        json_equal(secret.body, yaml("{apiVersion: v1, kind: Secret, data: {a: YQ==, b: Yg==}, metadata: {name: s,"
                                     " namespace: containership-core, annotations: {watchbill.dev/plugin-p: '%s'}}}",
                                     hash)),
        "%s", json_print(secret.body));
}

Test(plugin, an_object_is_applied_when_it_is_new_changed_or_has_drifted) {
    static const struct {
        const char *why, *sent;
        Live live;
        Need want;
    } rows[] = {
        {"never applied", NULL, {0}, NEED_APPLY},
        {"a new manifest", "old", {"u", .sent = "old", .owned = "fields"}, NEED_APPLY},
        {"intact", "new", {"u", .sent = "new", .owned = "fields"}, NEED_NOTHING},
        {"deleted", "new", {0}, NEED_REPAIR},
        {"a field was taken", "new", {"u", .sent = "new", .owned = "fewer"}, NEED_REPAIR},
        {"a former leader's write landed late", "new", {"u", .sent = "old", .owned = "fields"}, NEED_REPAIR},
        {"being deleted", "new", {"u", .deleted = 1}, NEED_NOTHING},
    };
    ARRAY_EACH(row, rows) {
        Record record = {.sent = row->sent, .owned = "fields"};
        Target target = {.record = &record, .hash = "new", .observed = true, .live = row->live};
        cr_expect_eq(target_need(&target), row->want, "%s", row->why);
    }
}

Test(plugin, a_workload_is_available_once_it_is_rolled_out) {
    static const struct {
        const Kind *kind;
        const char *members, *why;
    } rows[] = {
        {&kind_deployment, "metadata: {generation: 2}, status: {observedGeneration: 1}", "has not seen"},
        {&kind_deployment, "status: {replicas: 2, updatedReplicas: 1, availableReplicas: 1}", "old pods"},
        {&kind_deployment, "status: {replicas: 1, updatedReplicas: 1}", "0 of 1 pods are available"},
        {&kind_deployment, "spec: {replicas: 0}"},
        {&kind_daemon_set, "status: {desiredNumberScheduled: 3, updatedNumberScheduled: 2, numberAvailable: 3}",
         "2 of 3"},
        {&kind_daemon_set,
         "spec: {updateStrategy: {type: OnDelete}}, status: {desiredNumberScheduled: 1, numberAvailable: 1}"},
        {&kind_stateful_set, "spec: {replicas: 3, updateStrategy: {rollingUpdate: {partition: 2}}},"
                             " status: {updatedReplicas: 1, availableReplicas: 3}"},
    };
    Marks marks = marks_of("p");
    ARRAY_EACH(row, rows) {
        const char *why = live_scan(as_text(yaml("{%s}", row->members)), row->kind, &marks).unavailable;
        if (row->why)
            expect_holds(why, row->why);
        else
            cr_expect_null(why, "%s", row->members);
    }
}

Test(plugin, an_inventory_reads_back_and_knows_an_object_in_another_version) {
    Inventory inventory = {.applied_version = "", .jobs_version = "2", .jobs_done = {1, 0}}, again;
    inventory_want(&inventory, &(Manifest){NULL, "a.test/v1", "W", "w\"\n", "n", 5})->uid = "u";
    inventory_want(&inventory, &(Manifest){NULL, "v1", "Namespace", "n"})->dropped = true;
    cJSON *data = inventory_data(&inventory, "p");
    cr_assert_eq(inventory_read(data, &again, NULL), 0);
    cr_expect(json_equal(inventory_data(&again, "p"), data) && again.applied_version);
    cr_expect_str_eq(inventory_want(&again, &(Manifest){NULL, "a.test/v2", "W", "w\"\n", "n"})->uid, "u");
    json_set_string(data, "objects", "[[\"v1\"]]");
    cr_expect_eq(inventory_read(data, &again, NULL), -EBADMSG);
}

Test(plugin, nothing_that_is_wanted_or_somebody_elses_is_pruned) {
    static const struct {
        const char *why, *api_version, *kind, *name;
        Live live;
        Verdict want;
    } rows[] = {
        {"recorded", "v1", "Node", "x", {"recorded"}, PRUNE_DELETE},
        {"applied just before a crash", "v1", "Node", "x", {"other", .sent = "hash"}, PRUNE_DELETE},
        {"gone", "v1", "Node", "x", {0}, PRUNE_FORGET},
        {"made anew by someone", "v1", "Node", "x", {"other"}, PRUNE_FORGET},
        {"kept", "v1", "Node", "x", {"recorded", .keep = true}, PRUNE_FORGET},
        {"wanted under another group", "v1", "Node", "x", {"wanted", .sent = "hash"}, PRUNE_FORGET},
        {"the cluster's", "v1", "Namespace", "kube-system", {"recorded"}, PRUNE_FORGET},
        {"our own CRD",
         "apiextensions.k8s.io/v1",
         "CustomResourceDefinition",
         "plugins.containership.io",
         {"recorded"},
         PRUNE_FORGET},
        {"holds a wanted object", "v1", "Namespace", "n", {"recorded"}, PRUNE_HOLD},
        {"defines one",
         "apiextensions.k8s.io/v1",
         "CustomResourceDefinition",
         "x",
         {"recorded", .defines = "W.a.test"},
         PRUNE_HOLD},
        {"finalizing", "v1", "Node", "x", {"recorded", .deleted = 990, .has_finalizers = true}, PRUNE_AWAIT},
        {"stuck", "v1", "Node", "x", {"recorded", .deleted = 1, .has_finalizers = true}, PRUNE_FORGET},
    };
    Inventory wanted = {0};
    inventory_want(&wanted, &(Manifest){NULL, "a.test/v1", "W", "w", "n"})->uid = "wanted";
    Needs needs = {0};
    needs_add(&needs, &wanted);
    needs_finish(&needs);
    ARRAY_EACH(row, rows) {
        Record record = {
            row->api_version, row->kind, NULL, row->name, record_key(row->api_version, row->kind, NULL, row->name),
            .uid = "recorded"};
        cr_expect_eq(prune_verdict(&record, &row->live, &needs, 1000), row->want, "%s", row->why);
    }
}

Test(plugin, pruning_waits_for_a_plugin_whose_wanted_objects_are_not_recorded) {
    static const struct {
        const char *why, *recorded, *reason, *annotations;
        bool undecided;
    } rows[] = {
        {"recorded, and then refused", "2@", "ApplyError", "", false},
        {"refused before it was recorded", "1@", "ApplyError", "", true},
        {"malformed", "1@", "InvalidContent", "", true},
        {"edited in the folder", "2@old", "Applied", CONTENT_ANNOTATION ": new", true},
        {"synced, but its manifests are missing", NULL, "NotAtSource", SYNCED_ANNOTATION ": created", true},
        {"made by hand", NULL, "NotAtSource", "", false},
        {"suspended", "1@", "Suspended", "", false},
    };
    ARRAY_EACH(row, rows) {
        const cJSON *plugin = yaml("{metadata: {generation: 1, annotations: {%s}}, spec: {version: '2'}, status:"
                                   " {observedGeneration: 1, conditions: [{type: Applied, reason: %s}]}}",
                                   row->annotations, row->reason);
        cr_expect_eq(plugin_is_undecided(plugin, &(Inventory){.recorded = row->recorded}), row->undecided, "%s",
                     row->why);
    }
}

Test(plugin, a_job_is_adopted_replaced_or_retried) {
    static const struct {
        const char *why;
        JobRecord job;
        unsigned failures;
        JobStep want;
    } rows[] = {
        {"running", {"p", "now"}, 0, JOB_AWAIT},
        {"complete", {"p", "now", true}, 0, JOB_DONE},
        {"failed just now", {"p", "now", false, "BackoffLimitExceeded", 971}, 0, JOB_FAILED},
        {"failed a while ago", {"p", "now", false, "BackoffLimitExceeded", 970}, 0, JOB_RETRY},
        {"failed again", {"p", "now", false, "BackoffLimitExceeded", 970}, 1, JOB_FAILED},
        {"of another version", {"p", "before", true}, 0, JOB_REPLACE},
        {"another plugin's", {"q", "now", true}, 0, JOB_AWAIT_OTHER},
        {"nobody's, running", {0}, 0, JOB_AWAIT_OTHER},
        {"nobody's, finished", {.complete = true}, 0, JOB_REPLACE},
    };
    ARRAY_EACH(row, rows)
        cr_expect_eq(job_step(&(Entry){.record = &row->job}, "p", "now", row->failures, 1000), row->want, "%s",
                     row->why);
}
