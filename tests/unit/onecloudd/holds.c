/* What a take-over holds besides Kubernetes objects. */
#include "world.h"

#include "base/yaml.h"

PLAIN_SUITE(holds);

static LoginRules rules_for(const World *world, const char *name) {
    const Plan *plan = world_plan(world);
    return plan->logins[model_find(plan->model, name) - plan->model->components.items];
}

Test(holds, no_password_is_forced_on_a_server_while_pods_run_with_the_former) {
    World *world = world_new("{}");
    world_settle(world);
    cJSON *map = world_get(world, "ConfigMap", "cluster-config");
    cJSON *accounts = yaml("%s", json_string(map, "data.OnecloudClusterConfig"));
    json_set_string(accounts, "logger.db.password", "regenerated");
    json_set_string(map, "data.OnecloudClusterConfig", yaml_print(accounts));
    world_edit(world, "{status: {takeOver: null}}");
    world->settings.sync_user = true;

    cr_assert_str_eq(world_settle(world), "Secret/c-generated");
    cr_expect_eq(rules_for(world, "logger").mysql, PASSWORD_KEEP);
    cr_expect_eq(rules_for(world, "notify").mysql, PASSWORD_SET);
    world_edit(world, "{metadata: {annotations: {watchbill.dev/approve-changes: ConfigMap/c-logger}}}");
    cr_expect_eq(rules_for(world, "logger").mysql, PASSWORD_SET);
}

Test(holds, etcd_keeps_the_version_that_it_was_found_with) {
    static const char *const releases[] = {"{metadata: {annotations: {watchbill.dev/approve-changes: Pod/c-etcd}}}",
                                           "{spec: {etcd: {version: 3.5.1}}}"};
    ARRAY_EACH(release, releases) {
        World *world = world_new("{}");
        VEC_PUSH(&world->etcd_versions, "3.3.0");
        world_settle(world);
        cr_expect(status_holds(world->cluster, &kind_pod, "c-etcd", "3.4.6"));
        world_edit(world, *release);
        world_settle(world);
        cr_expect_null(json_first(json_get(world->cluster, "status.takeOver.held")), "%s", *release);
    }
}
