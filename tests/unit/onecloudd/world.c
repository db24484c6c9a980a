/* Does with a plan what work.c and the API server would. */
#include "world.h"

#include "model/accounts.h"
#include "model/spec.h"
#include "status.h"

World *world_new(const char *spec) {
    World *world = arena_alloc(sizeof *world);
    *world = (World){.objects = json_make("{}"), .now = 1700000000};
    world->cluster =
        yaml("{metadata: {name: c, namespace: ns, uid: u}, spec: {loadBalancerEndpoint: lb.example.test, version: v1,"
             " imageRepository: r, mysql: {host: db}}, status: {region: {ZoneId: z0, CustomZones: {east: z1}}}}");
    json_merge(json_get(world->cluster, "spec"), yaml("%s", spec));
    return world;
}

void world_edit(World *world, const char *patch) {
    json_merge(world->cluster, yaml("%s", patch));
}

cJSON *world_get(const World *world, const char *kind, const char *name) {
    return json_member(world->objects, arena_printf("%s/c-%s", kind, name))
               ?: json_member(world->objects, arena_printf("%s/%s", kind, name));
}

cJSON *world_pod(const World *world, const char *kind, const char *name) {
    return json_get(world_get(world, kind, name), "spec.template.spec");
}

int world_count(const World *world, const char *kind) {
    int count = 0;
    JSON_EACH(object, world->objects)
        count += text_equal(json_string(object, "kind"), kind);
    return count;
}

const char *world_image(const World *world, const char *name) {
    return text_or(json_string(json_first(json_get(world_pod(world, "Deployment", name), "containers")), "image"), "");
}

static Observed observe_world(const World *world) {
    static const Kind *const kinds[] = {&kind_deployment, &kind_daemon_set, &kind_service, &kind_ingress,
                                        &kind_config_map};
    Observed observed = {&world->settings,
                         json_copy(world->cluster),
                         .cluster_config = world_get(world, "ConfigMap", "cluster-config"),
                         .generated = world_get(world, "Secret", "generated"),
                         .etcd_trust = world->etcd_trust,
                         .etcd_versions = world->etcd_versions,
                         .has_account = true,
                         .nodes = world->nodes,
                         .now = world->now};
    for (int i = 0; i < SECRET_COUNT; i++)
        observed.secrets[i] = json_copy(world_get(world, "Secret", certificate_secret_name("c-", i)));
    JSON_EACH(object, world->objects) {
        const char *name = json_string(object, "metadata.name"), *text = json_print(object);
        ARRAY_EACH(kind, kinds)
            if (text_equal(json_string(object, "kind"), (*kind)->name))
                VEC_PUSH(&observed.objects, (LiveObject){*kind, name, {text, strlen(text)}});
        if (text_equal(json_string(object, "kind"), kind_claim.name))
            VEC_PUSH(&observed.claims, name);
    }
    return observed;
}

static void apply(World *world, const Edit *edit, Strings *written) {
    const char *key = arena_printf("%s/%s", edit->kind->name, edit->name);
    VEC_PUSH(written, key);
    cJSON *object = edit->kind == &kind_onecloud_cluster ? world->cluster : json_member(world->objects, key);
    cJSON *body = edit->body ? json_from((JsonText){edit->body, strlen(edit->body)}) : NULL;
    cr_assert_eq(edit->verb == KUBE_CREATE, object == NULL, "%s", key);
    if (edit->verb == KUBE_MERGE_PATCH)
        json_merge(object, body);
    else
        json_set_member(world->objects, key, object = body);
    const cJSON *replicas = json_get(object, "spec.replicas");
    if (json_get(object, "spec.template"))
        json_set(
            object, "status",
            json_make("{'observedGeneration': 1, 'updatedReplicas': %p, 'availableReplicas': %p}", replicas, replicas));
}

static void issue_certificates(World *world, const Plan *plan, Strings *written) {
    CertificateView view = plan->certificates;
    for (int i = 0; i < SECRET_COUNT; i++) {
        cJSON *secret;
        if (!plan->certificate_steps[i] ||
            certificate_secret_make(&view, i, plan->certificate_steps[i], &secret, NULL) < 0)
            continue;
        Edit edit = edit_towards(&kind_secret, view.secrets[i], secret);
        apply(world, &edit, written);
        if (i == SECRET_ETCD_CA)
            view.secrets[i] = secret;
    }
}

const Plan *world_plan(const World *world) {
    Observed observed = observe_world(world);
    return plan_platform(arena_copy(&observed, sizeof observed));
}

const char *world_step(World *world) {
    const Plan *plan = world_plan(world);
    status_update(json_get(world->cluster, "status"), plan, &plan->problems);
    if (!plan->model || plan->taking_over)
        return plan->model ? world_step(world) : "";
    Strings written = {0};
    VEC_EACH(edit, &plan->foundation)
        apply(world, edit, &written);
    issue_certificates(world, plan, &written);
    for (size_t i = 0, first = written.count == 0; first && i < plan->edits.count; i++)
        apply(world, &plan->edits.items[i], &written);
    return strings_join(&written, " ");
}

const char *world_settle(World *world) {
    Strings all = {0};
    for (int round = 0;; round++) {
        Strings written = strings_split(world_step(world), ' ');
        if (written.count == 0)
            break;
        cr_assert_lt(round, 12, "it keeps writing %s", written.items[0]);
        VEC_EACH(key, &written)
            strings_add_once(&all, *key);
    }
    strings_sort(&all);
    return strings_join(&all, " ");
}

static const char *no_file(UNUSED const void *context, UNUSED const cJSON *row) {
    return NULL;
}

const Model *model_of(const char *spec, const Settings *settings, const cJSON *rows) {
    const World *world = world_new(spec);
    cJSON *accounts = json_make("{}");
    accounts_complete(accounts, (FileSource){no_file}, NULL);
    return model_build(&(ModelInput){settings ?: &world->settings, rows, world->cluster,
                                     spec_with_defaults(world->cluster), accounts, "i"});
}
