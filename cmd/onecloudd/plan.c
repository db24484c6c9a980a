/* Plans the components' objects. Each object is compared in a scratch arena, and only its edit is kept. */
#include "plan.h"

#include "base/text.h"
#include "model/accounts.h"
#include "model/names.h"
#include "model/spec.h"
#include "objects/config_file.h"
#include "objects/merge.h"
#include "objects/render.h"

typedef struct Planner {
    Plan *plan;
    const Observed *observed;
    const Model *model;
    Arena *lasting; /* the plan's */
    Strings wanted; /* Kind/name of what should exist */
    bool partial;   /* something could not be compared */
    /* The first workload of a stage that is not rolled out. New images of later stages wait for it. */
    const Component *unfinished;
} Planner;

Edit edit_towards(const Kind *kind, const cJSON *live, const cJSON *after) {
    return (Edit){.verb = live ? KUBE_MERGE_PATCH : KUBE_CREATE,
                  .kind = kind,
                  .name = arena_strdup(json_string(after, "metadata.name")),
                  .version = arena_strdup(json_string(live, "metadata.resourceVersion")),
                  .body = json_print(live ? json_diff(live, after) : after)};
}

static void add_edit(Planner *planner, const Component *component, const Kind *kind, const cJSON *live,
                     const cJSON *after) {
    Edit edit = edit_towards(kind, live, after);
    ARENA_USE(planner->lasting);
    VEC_PUSH(&planner->plan->edits, (Edit){edit.verb, kind, arena_strdup(edit.name), NULL, arena_strdup(edit.version),
                                           arena_strdup(edit.body), component});
}

static bool holds(Planner *planner, const Kind *kind, const char *name, const char *wanted, const char *change) {
    ARENA_USE(planner->lasting);
    return plan_holds(planner->plan, kind, name, wanted, change);
}

static void report(Planner *planner, const char *reason, const Kind *kind, const char *name, const char *text) {
    ARENA_USE(planner->lasting);
    planner->partial = true;
    problems_add(&planner->plan->problems, reason, "%s %s: %s", kind->name, name, text);
}

static bool is_ours(const Planner *planner, const cJSON *object) {
    return text_equal(json_string(object_controller(object), "uid"),
                      json_string(planner->observed->cluster, "metadata.uid"));
}

/* Reports it if so. */
static bool is_anothers(Planner *planner, const Kind *kind, const cJSON *object) {
    if (!object_controller(object) || is_ours(planner, object))
        return false;
    report(planner, "ObjectConflict", kind, json_string(object, "metadata.name"),
           "it belongs to another owner; delete it, or remove that owner");
    return true;
}

/* Notes that the object should exist, and reads it. Returns false if it is another's. */
static bool claim_object(Planner *planner, const Kind *kind, const char *name, cJSON **live) {
    *live = json_from(observed_text(planner->observed, kind, name));
    if (is_anothers(planner, kind, *live))
        return false;
    ARENA_USE(planner->lasting);
    VEC_PUSH(&planner->wanted, arena_printf("%s/%s", kind->name, name));
    return true;
}

/* What `live` should become, unless it is right or held. */
static cJSON *settle(Planner *planner, const Kind *kind, const cJSON *live, const cJSON *wanted, const char *goal) {
    cJSON *after = object_merged(live, wanted);
    if (!after || holds(planner, kind, json_string(wanted, "metadata.name"), goal,
                        arena_printf("change %s", differing_paths(live, after))))
        return NULL;
    return after;
}

static void plan_object(Planner *planner, const Component *component, const Kind *kind, const cJSON *wanted) {
    cJSON *live;
    if (!wanted || !claim_object(planner, kind, json_string(wanted, "metadata.name"), &live))
        return;
    const cJSON *after = live ? settle(planner, kind, live, wanted, json_print_sorted(json_get(wanted, "spec")))
                              : object_for_create(wanted);
    if (after)
        add_edit(planner, component, kind, live, after);
}

static LoginRules *rules_of(const Planner *planner, const Component *component) {
    return &planner->plan->logins[(component->login_owner ?: component) - planner->model->components.items];
}

/* A password that is about to replace another in a file must be set on its server too. */
static void note_passwords(Planner *planner, const Component *component, const char *before, const char *after) {
    LoginRules *rules = rules_of(planner, component);
    const struct {
        const char *path;
        PasswordRule *rule;
    } logins[] = {{"db.password", &rules->mysql},
                  {"clickhouse_conf.password", &rules->clickhouse},
                  {"password", &rules->keystone}};
    ARRAY_EACH(login, logins) {
        const char *password = json_string(component->account, login->path);
        if (password && !before)
            *login->rule = MAX(*login->rule, PASSWORD_CHECK);
        else if (password && text_equal(json_string(accounts_in_file(after), login->path), password) &&
                 !text_equal(json_string(accounts_in_file(before), login->path), password))
            *login->rule = PASSWORD_SET;
    }
}

static void plan_config(Planner *planner, const Component *component) {
    const char *name = scope_string(&component->scope, "configMap"), *after = NULL;
    cJSON *live;
    ConfigFile file;
    Error err;
    if (!claim_object(planner, &kind_config_map, name, &live))
        return;
    const char *text = live ? text_or(json_string(live, "data.config"), "") : NULL;
    int r = config_file_render(component, &file, &err);
    rules_of(planner, component)->refused |= r == -EINVAL;
    if (r == 0 && live)
        r = config_file_follow(&file, json_string(last_applied(live), "config") ?: text, text, &after, &err);
    if (r < 0) {
        bool zone = r == -ENODATA && strstr(err.text, "zoneId");
        report(planner, r == -ENODATA ? "Waiting" : "InvalidConfigFile", &kind_config_map, name,
               zone ? "its zone is not registered yet" : err.text);
        return;
    }
    cJSON *wanted = object_for_create(render_config_map(planner->model, component, file.text));
    if (live) {
        if (after == text)
            return;
        bool logins = !json_equal(accounts_in_file(text), accounts_in_file(after));
        if (holds(planner, &kind_config_map, name, file.text,
                  logins ? "replace its logins and other computed values" : "bring its computed values up to date")) {
            rules_of(planner, component)->held |= logins;
            return;
        }
        const cJSON *annotations = json_make("{%s: %s, %s: %s}", LAST_APPLIED, object_annotation(wanted, LAST_APPLIED),
                                             REVISION_ANNOTATION, digest(after));
        wanted = json_copy(live);
        json_merge(wanted, json_make("{'metadata': {'annotations': %p}, 'data': {'config': %s}}", annotations, after));
    } else if (component->kind && observed_text(planner->observed, component->kind, component->object).start) {
        /* Its pods run with a file that is gone. */
        json_set_member(json_get(wanted, "metadata.annotations"), REVISION_ANNOTATION,
                        cJSON_CreateString(digest(file.text)));
    }
    note_passwords(planner, component, text, after);
    add_edit(planner, component, &kind_config_map, live, wanted);
}

/* The digest of the revisions of what a pod mounts, or NULL while none has been revised. */
static const char *inputs_of(const Planner *planner, const cJSON *template) {
    Strings revisions = {0};
    JSON_EACH(volume, json_get(template, "spec.volumes")) {
        JsonText map = observed_text(planner->observed, &kind_config_map, json_string(volume, "configMap.name"));
        const char *revision = observed_annotation(map, REVISION_ANNOTATION);
        const char *secret_name = json_string(volume, "secret.secretName");
        ARRAY_EACH(secret, planner->observed->secrets)
            if (secret_name && text_equal(json_string(*secret, "metadata.name"), secret_name))
                revision = object_annotation(*secret, REVISION_ANNOTATION);
        if (revision)
            VEC_PUSH(&revisions, revision);
    }
    return revisions.count > 0 ? digest(strings_join(&revisions, " ")) : NULL;
}

/* Returns whether that changes the workload. */
static bool stamp_inputs(cJSON *workload, const char *inputs) {
    if (!inputs || text_equal(object_annotation(workload_template(workload), INPUTS_ANNOTATION), inputs))
        return false;
    json_set_member(json_ensure_object(workload_template(workload), "metadata.annotations"), INPUTS_ANNOTATION,
                    cJSON_CreateString(inputs));
    return true;
}

static bool changes_images(const cJSON *live, const cJSON *after) {
    JSON_EACH(container, json_get(workload_template(after), "spec.containers")) {
        const cJSON *old =
            json_find(json_get(workload_template(live), "spec.containers"), "name", json_string(container, "name"));
        if (old && !text_equal(json_string(old, "image"), json_string(container, "image")))
            return true;
    }
    return false;
}

static int64_t stage_of(const Component *component) {
    return json_int(component->row, "stage", INT64_MAX);
}

static void report_staging(Planner *planner) {
    const char *name = planner->unfinished->object;
    const cJSON *status = json_from(scan_member(observed_text(planner->observed, &kind_deployment, name), "status"));
    const cJSON *progress = json_find(json_get(status, "conditions"), "type", "Progressing");
    if (text_equal(json_string(progress, "reason"), "ProgressDeadlineExceeded"))
        report(planner, "UpgradeHalted", &kind_deployment, name,
               "it did not get ready in time, so later components keep their images; mend it, or set the version back");
    else
        report(planner, "Upgrading", &kind_deployment, name, "later components get new images once it is rolled out");
}

static bool lacks_config(const Planner *planner, const Component *component) {
    const char *name = scope_string(&component->scope, "configMap");
    if (!name || observed_text(planner->observed, &kind_config_map, name).start)
        return false;
    VEC_EACH(edit, &planner->plan->edits)
        if (edit->kind == &kind_config_map && text_equal(edit->name, name))
            return false;
    return true;
}

static void plan_workload(Planner *planner, const Component *component) {
    cJSON *live;
    if (!component->kind || !claim_object(planner, component->kind, component->object, &live) ||
        lacks_config(planner, component))
        return;
    const cJSON *wanted = render_workload(planner->model, component, live);
    cJSON *after = live ? settle(planner, component->kind, live, wanted, json_print_sorted(json_get(wanted, "spec")))
                        : object_for_create(wanted);
    bool upgrades = live && after && changes_images(live, after);
    if (upgrades && planner->unfinished && stage_of(planner->unfinished) < stage_of(component)) {
        report_staging(planner);
        after = NULL;
    }
    bool first = !planner->unfinished && json_get(component->row, "stage");
    if (first && (upgrades || !rolled_out(observed_text(planner->observed, component->kind, component->object))))
        planner->unfinished = component;

    /* Even a workload that is held or waits must restart for a new certificate or password. */
    cJSON *next = after ?: json_copy(live);
    if (stamp_inputs(next, inputs_of(planner, workload_template(wanted))) || after)
        add_edit(planner, component, component->kind, live, next);
}

static bool is_stopped(const Planner *planner, const Component *component) {
    return planner->observed->settings->stop_services && !json_bool(component->row, "keepsRunning", false) &&
           !json_bool(component->row, "untouched", false); /* nothing would bring it back */
}

static void plan_component(Planner *planner, const Component *component) {
    ARENA_SCOPE(scratch);
    const cJSON *claim = render_claim(planner->model, component);
    if (claim && !strings_contain(&planner->observed->claims, json_string(claim, "metadata.name")))
        add_edit(planner, component, &kind_claim, NULL, claim);
    /* The first pass also compares what is to be stopped, so that its differences are on record. */
    if (!is_stopped(planner, component) || planner->plan->taking_over)
        plan_workload(planner, component);
    JSON_EACH(service, render_services(planner->model, component))
        plan_object(planner, component, &kind_service, service);
    if (!planner->observed->settings->disable_sync_ingress)
        plan_object(planner, component, &kind_ingress, render_ingress(planner->model, component));
}

/* The component that an object of ours was made for, or NULL. */
static const Component *maker_of(const Model *model, const LiveObject *object) {
    const char *label = scan_string(scan_member(scan_path(object->text, "metadata.labels"), COMPONENT_LABEL));
    VEC_EACH(component, &model->components) {
        const char *rest = text_after(object->name, component->object);
        if (!rest)
            continue;
        Strings jobs = json_strings(component->row, "obsoleteCronJobs");
        if (!*rest || (object->kind == &kind_cron_job && strings_contain(&jobs, rest + 1)) ||
            (json_get(component->row, "zoned") && text_equal(label, component->name)) ||
            (json_get(component->row, "services") && object->kind == &kind_service))
            return component;
    }
    return NULL;
}

static void plan_removal(Planner *planner, const LiveObject *object) {
    const Settings *settings = planner->observed->settings;
    if (object->kind == &kind_config_map || (object->kind == &kind_ingress && settings->disable_sync_ingress) ||
        strings_contain(&planner->wanted, arena_printf("%s/%s", object->kind->name, object->name)))
        return;
    const Component *maker = maker_of(planner->model, object);
    const cJSON *live = json_make("{'metadata': %p}", json_from(scan_member(object->text, "metadata")));
    if (!maker || !is_ours(planner, live) || json_get(live, "metadata.deletionTimestamp"))
        return;
    bool stopped = is_stopped(planner, maker) && (object->kind == &kind_deployment || object->kind == &kind_daemon_set);
    if (!stopped && (maker->presence == UNDECIDED || holds(planner, object->kind, object->name, "absent",
                                                           "delete it, as the spec does not ask for it")))
        return;
    VEC_PUSH(&planner->plan->edits,
             (Edit){KUBE_DELETE, object->kind, object->name, json_string(live, "metadata.uid"), .component = maker});
}

static bool etcd_trust_spread(const Planner *planner) {
    const Observed *observed = planner->observed;
    VEC_EACH(trust, &observed->etcd_trust)
        if (!text_equal(*trust, object_annotation(observed->secrets[SECRET_ETCD_PEER], TRUST_ANNOTATION)))
            return false;
    VEC_EACH(component, &planner->model->components) {
        JsonText live = observed_text(observed, component->kind, component->object);
        if (!live.start || !json_bool(component->row, "etcdClient", false))
            continue;
        ARENA_SCOPE(scratch);
        cJSON *workload = json_from(live);
        if (!rolled_out(live) || stamp_inputs(workload, inputs_of(planner, workload_template(workload))))
            return false;
    }
    return true;
}

static void plan_certificates(Planner *planner) {
    Plan *plan = planner->plan;
    CertificateView *view = &plan->certificates;
    *view = (CertificateView){.model = planner->model, .now = planner->observed->now};
    memcpy(view->secrets, planner->observed->secrets, sizeof view->secrets);
    view->etcd_trust_spread = view->secrets[SECRET_ETCD_CA] && etcd_trust_spread(planner);
    VEC_EACH(object, &planner->observed->objects)
        view->in_use |= object->kind == &kind_deployment;
    for (int i = 0; i < SECRET_COUNT; i++) {
        const char *name = certificate_secret_name(planner->model->prefix, i);
        CertificateNeed need = certificate_need(view, i);
        if (need.problem)
            report(planner, "InvalidCertificate", &kind_secret, name, need.problem);
        if (need.step != CERTIFICATE_KEEP && is_anothers(planner, &kind_secret, view->secrets[i]))
            continue;
        bool urgent = need.why && strstr(need.why, "within a week");
        if (need.step != CERTIFICATE_KEEP &&
            (!view->secrets[i] || urgent ||
             !holds(planner, &kind_secret, name, need.why, arena_printf("renew it: %s", need.why))))
            plan->certificate_steps[i] = need.step;
    }
}

static void plan_components(Planner *planner) {
    const Model *model = planner->model;
    bool *has_file = arena_array(model->components.count, sizeof *has_file);
    VEC_EACH(component, &model->components) {
        planner->partial |= component->presence == UNDECIDED && !json_get(component->row, "untouched");
        if (component->presence != PRESENT)
            continue;
        const Component *owner = component->file_owner;
        if (owner && !has_file[owner - model->components.items]) {
            ARENA_SCOPE(scratch);
            has_file[owner - model->components.items] = true;
            plan_config(planner, owner);
        }
        plan_component(planner, component);
        if (json_bool(component->row, "serviceAccount", false) && !planner->observed->has_account)
            problems_add(&planner->plan->problems, "ServiceAccountMissing",
                         "some pods need the ServiceAccount %s/" PLATFORM_ACCOUNT
                         "; review and apply manifests/optional/onecloud-operator-account.yaml",
                         model->namespace);
    }
    VEC_EACH(object, &planner->observed->objects)
        plan_removal(planner, object);
}

/* What could not be compared in this pass must not lose its hold. */
static void keep_unjudged_holds(Planner *planner) {
    Plan *plan = planner->plan;
    JSON_EACH(entry, planner->partial ? json_get(planner->observed->cluster, "status.takeOver.held") : NULL) {
        const char *object = json_string(entry, "object");
        bool judged = json_find(plan->held, "object", object) || plan_approves(plan, object);
        VEC_EACH(edit, &plan->edits)
            judged |= text_equal(object, arena_printf("%s/%s", edit->kind->name, edit->name));
        if (!judged)
            cJSON_AddItemToArray(plan->held, json_copy(entry));
    }
}

/* Returns whether the pass may go on. */
static bool check_spec(Plan *plan) {
    const cJSON *cluster = plan->observed->cluster, *spec = spec_with_defaults(cluster);
    Error err;
    if (spec_check(json_string(cluster, "metadata.name"), spec, &err) < 0) {
        problems_add(&plan->problems, "InvalidSpec", "%s", err.text);
        return false;
    }
    if (spec_check_product(spec, &err) < 0)
        problems_add(&plan->problems, "InvalidSpec", "%s", err.text);
    if (spec_check_endpoint(spec, &err) < 0)
        problems_add(&plan->problems, "InvalidSpec", "%s", err.text);
    /* A take-over must see all differences at once. */
    return plan->problems.count == 0 || !plan->taking_over || plan->observed->objects.count == 0;
}

Plan *plan_platform(const Observed *observed) {
    Plan *plan = arena_alloc(sizeof *plan);
    plan->observed = observed;
    plan->held = cJSON_CreateArray();
    plan->taking_over = !json_get(observed->cluster, "status.takeOver");
    if (check_spec(plan))
        plan_foundation(plan);
    if (!plan->model)
        return plan;
    Planner planner = {plan, observed, plan->model, .lasting = arena_enter(NULL)};
    arena_enter(planner.lasting);
    plan->logins = arena_array(plan->model->components.count, sizeof *plan->logins);
    plan_certificates(&planner);
    plan_components(&planner);
    plan_etcd_hold(plan);
    keep_unjudged_holds(&planner);
    for (size_t i = 0; i < plan->model->components.count && observed->settings->sync_user; i++)
        if (!plan->logins[i].held)
            plan->logins[i].mysql = plan->logins[i].clickhouse = plan->logins[i].keystone = PASSWORD_SET;
    return plan;
}
