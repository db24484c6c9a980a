/* Reading a spec, and the checks before an upgrade begins. */
#include "samples.h"

PLAIN_SUITE(upgrade);

Test(upgrade, a_bad_field_is_named) {
    static const struct {
        const char *spec, *says;
    } rows[] = {
        {"type: etcd", "spec.type"},
        {"type: null", "spec.type"},
        {"targetVersion: ''", "spec.targetVersion"},
        {"targetVersion: 1.34.3", "spec.targetVersion"},
        {"targetVersion: v1.34", "spec.targetVersion"},
        {"targetVersion: v1.34.3-a/b", "spec.targetVersion"},
        {"id: a/b", "spec.id"},
        {"id: \"a\\nPATH=x\"", "spec.id"},
        {"nodeTimeoutSeconds: -1", "spec.nodeTimeoutSeconds"},
        {"nodeTimeoutSeconds: 9223372036854775807", "spec.nodeTimeoutSeconds"},
        {"workerConcurrency: 501", "spec.workerConcurrency"},
        {"drain: {timeoutSeconds: -5}", "spec.drain.timeoutSeconds"},
        {"labelSelector: [{label: a, operator: exists}, {label: a, operator: in}]", "spec.labelSelector[1]"},
        {"labelSelector: [{label: 'a b', operator: exists}]", "spec.labelSelector[0]"},
        {"labelSelector: [{label: a, operator: gt, value: [many]}]", "spec.labelSelector[0]"},
        {"window: {start: '24:00', end: '01:00'}", "spec.window"},
        {"window: {start: '22:00'}", "spec.window"},
        {"window: {start: '22:00', end: '01:00', days: [S]}", "no day"},
        {"window: {start: '22:00', end: '01:00', utcOffset: CET}", "no offset"},
        {"scriptRef: {name: ../secrets/x}", "spec.scriptRef.name"},
    };
    ARRAY_EACH(row, rows) {
        Upgrade upgrade = upgrade_read(sample_object(row->spec));
        const char *message = text_or(upgrade.fault.message, text_or(upgrade.bad_setting.message, ""));
        cr_expect(strstr(message, row->says), "%s: %s", row->spec, message);
    }
}

Test(upgrade, the_originals_empty_values_mean_the_defaults) {
    Upgrade upgrade = upgrade_read(sample_object("id: '', labelSelector: null, nodeTimeoutSeconds: 0"));
    cr_expect(!upgrade.fault.reason && !upgrade.bad_setting.reason && !upgrade.drain);
    cr_expect_str_eq(upgrade.id, "u1");
    cr_expect_eq(upgrade.node_timeout, DEFAULT_NODE_TIMEOUT);
    cr_expect_eq(upgrade.worker_concurrency, 1);
}

Test(upgrade, every_operator_of_the_original_selects) {
    static const struct {
        const char *operation, *values;
        bool selected;
    } rows[] = {{"=", "['5']", true},  {"==", "['6']", false},   {"!=", "['5']", false},
                {"in", "['5']", true}, {"notin", "['6']", true}, {"exists", "null", true},
                {"!", "[]", false},    {"gt", "['4']", true},    {"lt", "['4']", false}};
    const Node node = {.labels = "{\"size\":\"5\"}", .managed = true};
    ARRAY_EACH(row, rows) {
        Upgrade upgrade = upgrade_read(sample_object(
            arena_printf("labelSelector: [{label: size, operator: '%s', value: %s}]", row->operation, row->values)));
        cr_expect(!upgrade.bad_setting.reason && node_selected(&node, &upgrade) == row->selected, "%s", row->operation);
    }
}

Test(upgrade, a_plain_target_accepts_a_vendors_suffix_but_no_prerelease) {
    static const struct {
        const char *target, *found;
        bool reached;
    } rows[] = {
        {"v1.30.2", "v1.30.2+k3s1", true},       {"v1.30.2", "v1.30.2-eks-1552ad0", true},
        {"v1.30.2", "v1.30.2-rc.1", false},      {"v1.30.2", "v1.30.20", false},
        {"v1.30.2+k3s2", "v1.30.2+k3s1", false}, {"v1.30.2+k3s2", "v1.30.2+k3s2", true},
        {"v1.30.2-rc.1", "v1.30.2", false},      {"v1.30.2", "", false},
    };
    ARRAY_EACH(row, rows) {
        Upgrade upgrade = upgrade_read(sample_object(arena_printf("targetVersion: %s", row->target)));
        cr_expect_eq(upgrade_reached(&upgrade, row->found), row->reached, "%s for %s", row->found, row->target);
    }
}

Test(upgrade, skew_is_refused_unless_forced) {
    static const struct {
        const char *why, *spec, *nodes, *server, *says;
    } rows[] = {
        {"one step", "", "c1 w1", NULL, NULL},
        {"a skipped minor", "", "c1=v1.32.0", NULL, "skips a minor"},
        {"a skipped minor downwards", "", "c1=v1.36.0", NULL, "skips a minor"},
        {"another major", "", "c1=v2.34.0", NULL, "skips a minor"},
        {"forced", "force: true", "c1=v1.32.0", NULL, NULL},
        {"the control plane is left behind", "", "c1 c2u w1", NULL, "worker w1 (" NEW ") would be ahead"},
        {"one control plane node as a trial", "", "c1 c2u", NULL, NULL},
        {"and a second step for it", "", "c1 c2u=v1.32.0", NULL, "c1 (" NEW ") and c2u (v1.32.0) would be over one"},
        {"the control plane went earlier", "", "c1u=v1.34.0 w1", NULL, NULL},
        {"a downgrade below a worker", "", "c1=v1.35.0 w1u=v1.35.0", NULL, "worker w1u (v1.35.0) would be ahead"},
        {"a downgrade of all", "", "c1=v1.35.0 w1=v1.35.0", NULL, NULL},
        {"a hosted control plane that is behind", "", "w1", "v1.33.9-gke.1", "the API server"},
        {"a hosted control plane that is not", "", "w1", "v1.34.0", NULL},
        {"nothing is managed", "force: true", "w1u", NULL, MANAGED_SELECTOR},
        {"nothing matches", "labelSelector: [{label: pool, operator: exists}]", "w1", NULL, "must match pool"},
    };
    ARRAY_EACH(row, rows) {
        Upgrade upgrade = upgrade_read(sample_object(row->spec));
        Nodes nodes = sample_nodes(row->nodes);
        const char *message = fleet_objection(&nodes, &upgrade, row->server).message;
        cr_expect(row->says ? message && strstr(message, row->says) : !message, "%s: %s", row->why,
                  text_or(message, ""));
    }
}

Test(upgrade, a_window_opens_on_its_days_and_may_cross_midnight) {
    static const struct {
        const char *window, *opens;
    } rows[] = {
        {"{start: '03:00', end: '04:00'}", "2024-01-02T03:04:05Z"},
        {"{start: '02:00', end: '03:04'}", "2024-01-03T02:00:00Z"},
        {"{start: '22:00', end: '05:00', days: [Mon]}", "2024-01-02T03:04:05Z"},
        {"{start: '22:00', end: '05:00', days: [tuesday]}", "2024-01-02T22:00:00Z"},
        {"{start: '00:00', end: '00:00', days: [Sat, Sun]}", "2024-01-06T00:00:00Z"},
        {"{start: '22:00', end: '23:00', days: [Mon], utcOffset: '-05:00'}", "2024-01-02T03:04:05Z"},
        {"{start: '03:00', end: '04:00', utcOffset: '+05:30'}", "2024-01-02T21:30:00Z"},
    };
    ARRAY_EACH(row, rows) {
        Window window;
        cr_assert_eq(window_parse(yaml("%s", row->window), &window, NULL), 0);
        cr_expect_str_eq(time_format(window_next(&window, NOW)), row->opens, "%s", row->window);
    }
}
