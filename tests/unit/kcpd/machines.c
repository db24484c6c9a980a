/* Labels, sets of Machines, their filters, and the choice of a failure domain. */
#include "scene.h"

PLAIN_SUITE(machines);

static Machines sample(void) {
    return WORLD({{"c", .domain = "x", .created = 100, .patch = "metadata: {labels: {" LABEL_HASH ": '7'}}"},
                  {"b", .domain = "y", .created = 100, .deleted = NOW},
                  {"a", .domain = "y", .created = 300, .no_hook = true},
                  {"d", .created = 400}})
        ->machines;
}

static const char *passing(const Filter *filter) {
    Machines all = sample(), passed = machines_filter(&all, filter);
    cr_expect_eq(all.count, 4, "the set itself has changed");
    return machines_names(&passed);
}

Test(machines, labels_and_the_selector_name_the_cluster) {
    cr_expect(json_equal(control_plane_labels("demo"),
                         yaml("{cluster.x-k8s.io/cluster-name: demo, cluster.x-k8s.io/control-plane: ''}")));
    cr_expect_str_eq(control_plane_selector("demo"),
                     "cluster.x-k8s.io/cluster-name=demo,cluster.x-k8s.io/control-plane");
    char name[65] = {0};
    memset(name, 'a', 63);
    cr_expect_str_eq(control_plane_name_label(name), name);
    name[63] = 'a';
    cr_expect_str_eq(control_plane_name_label(name), "hash_2W8PhQ_z");
}

Test(machines, a_set_is_keyed_by_name_and_knows_its_oldest) {
    Machines set = sample(), none = {0};
    cr_expect_str_eq(machines_names(&set), "a, b, c, d");
    cr_expect_str_eq(machines_oldest(&set)->name, "b", "equal ages go by name");
    cr_expect_null(machines_oldest(&none));

    Machines copy = machines_filter(&set, filter_created_before(NOW));
    machines_insert(&copy, machine_read(yaml("{metadata: {name: a}, spec: {version: other}}")));
    cr_expect_eq(copy.count, 4);
    cr_expect_str_eq(machines_find(&copy, "a")->version, "other");
    cr_expect_str_eq(machines_find(&set, "a")->version, CURRENT);
    cr_expect_null(machines_find(&set, "e"));
}

Test(machines, filters_pick_and_combine) {
    const Filter *in_y = filter_in_domains(strings_split("y", ','));
    cr_expect_str_eq(passing(in_y), "a, b");
    cr_expect_str_eq(passing(filter_in_domains(strings_split("x,", ','))), "c, d", "no domain is a value");
    cr_expect_str_eq(passing(filter_deleting()), "b");
    cr_expect_str_eq(passing(filter_hash("7")), "c");
    cr_expect_str_eq(passing(filter_created_before(300)), "b, c");
    cr_expect_str_eq(passing(filter_annotated(ANNOTATION_HOOK)), "b, c, d");
    cr_expect_str_eq(passing(filter_controlled_by("cp")), "a, b, c, d");
    cr_expect_str_eq(passing(filter_controlled_by("other")), "");
    cr_expect_str_eq(passing(filter_and(in_y, filter_not(filter_deleting()))), "a");
    cr_expect_str_eq(passing(filter_or(in_y, filter_hash("7"))), "a, b, c");
}

Test(machines, domains_are_ranked_by_the_counted_machines_then_by_all_then_by_name) {
    Machines all = sample(), none = {0}, old = machines_filter(&all, filter_created_before(200));
    Strings two = strings_split("y,x", ','), three = strings_split("z,y,x", ','), no_domains = {0};
    cr_expect_str_eq(domain_with_fewest(&three, &all, &all), "z");
    cr_expect_str_eq(domain_with_fewest(&two, &old, &all), "x");
    cr_expect_str_eq(domain_with_fewest(&three, &none, &none), "x");
    cr_expect_str_eq(domain_with_most(&three, &old, &all), "y");
    cr_expect_str_eq(domain_with_most(&three, &old, &old), "x");
    cr_expect_null(domain_with_most(&three, &none, &all));
    cr_expect_null(domain_with_fewest(&no_domains, &all, &all));
}

Test(machines, the_hash_follows_the_version_the_template_and_the_kubeadm_settings_alone) {
    Spec base = spec_with("kubeadmConfigSpec: {format: a, verbosity: 1}");
    static const struct {
        const char *spec;
        bool same;
    } rows[] = {
        {"kubeadmConfigSpec: {verbosity: 1, format: a}, replicas: 5", true},
        {"kubeadmConfigSpec: {format: a, verbosity: 2}", false},
        {"kubeadmConfigSpec: {format: a, verbosity: 1}, version: " OLD, false},
        {"kubeadmConfigSpec: {format: a, verbosity: 1}, machineTemplate: {spec: {infrastructureRef: {name: b}}}",
         false},
    };
    ARRAY_EACH(row, rows) {
        Spec other = spec_with(row->spec);
        cr_expect_eq(text_equal(spec_hash(&base), spec_hash(&other)), row->same, "%s", row->spec);
    }
    cr_expect(plan_make(WORLD({{"a", .patch = "metadata: {labels: {" LABEL_HASH ": '7'}}"}}, 1)).settled,
              "a hash starts no rollout");
}
