/* The cluster controller: one pass brings one platform towards its spec, and reports what it still waits for. */
#include "controllers.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/log.h"
#include "base/text.h"
#include "expiry.h"
#include "kube/conditions.h"
#include "model/names.h"
#include "model/spec.h"
#include "runtime/adopt.h"
#include "status.h"
#include "work.h"

#define RESYNC (30 * SECOND)
/* Gathers the changes of Deployments, whose status comes in bursts. */
#define GATHER_DELAY (200 * MSEC)

/* Forgets the finished steps if what they rest on has changed, or if it is time to look at them again. */
static void refresh_memory(Memory *memory, const Plan *plan) {
    const Observed *observed = plan->observed;
    ARENA_SCOPE(scratch);
    uint64_t inputs =
        hash_text(json_print(plan->model->scope.values)) ^
        hash_text(text_or(json_string(observed->cluster_config, "data." CLUSTER_CONFIG_KEY), "")) ^
        hash_text(text_or(json_string(observed->secrets[SECRET_ETCD_CLIENT], "metadata.resourceVersion"), "-"));
    if (inputs != memory->inputs)
        session_clear(&memory->session);
    else if (clock_now() < memory->verify_at)
        return;
    buf_release(&memory->done);
    memory->inputs = inputs;
    memory->verify_at = clock_now() + observed->settings->verify_interval;
}

static void announce(Work *work, const cJSON *before, const char *type, Truth noteworthy) {
    const cJSON *old = condition_find(before, type), *new = condition_find(work->site.status, type);
    const char *reason = json_string(new, "reason"), *message = json_string(new, "message");
    if (!new || text_equal(reason, json_string(old, "reason")))
        return;
    log_info("OnecloudCluster %s/%s: %s is %s%s%s", work->pass->namespace, work->pass->name, type,
             json_string(new, "status"), text_empty(message) ? "" : ": ", text_or(message, ""));
    if (condition_truth(work->site.status, type) == noteworthy && !text_equal(reason, "Waiting"))
        pass_event(work->pass, work->cluster, EVENT_WARNING, reason, "%s", message);
}

static void schedule_next_pass(Work *work, bool troubled, bool learned) {
    unsigned earlier = work->memory->troubled_passes;
    work->memory->troubled_passes = work->raced || (troubled && !work->wrote) ? earlier + 1 : 0;
    if (work->raced) /* until the cache catches up, the next pass would meet the same conflict */
        pass_requeue(work->pass, backoff_delay(20 * MSEC, 2 * SECOND, earlier));
    else if (work->wrote || learned)
        pass_requeue(work->pass, 0);
    else if (troubled)
        pass_requeue(work->pass, backoff_delay(500 * MSEC, RESYNC / 2, earlier));
}

static int write_status(Pass *pass, void *params, Error *err) {
    Work *work = params;
    const Plan *plan = work->plan;
    const cJSON *cluster = plan->observed->cluster, *before = json_get(cluster, "status") ?: json_make("{}");
    bool learned = (plan->model && plan->taking_over) || !json_equal(before, work->site.status);
    schedule_next_pass(work, work->problems.count > 0, learned);
    if (plan->observed->settings->stop_services)
        problems_add(&work->problems, "Stopped", "onecloudd runs with --stop-services");
    if (work->problems.count == 0 && (work->wrote || plan->taking_over))
        problems_add(&work->problems, "Waiting", "the platform's objects are being brought up to date");
    status_update(work->site.status, plan, &work->problems);

    const cJSON *patch = json_diff(json_make("{'status': %p}", before), json_make("{'status': %p}", work->site.status));
    if (!patch)
        return ACTION_SKIP;
    int r = kube_call(pass->kube,
                      &(KubeRequest){KUBE_MERGE_PATCH, &kind_onecloud_cluster, pass->namespace, pass->name, "status",
                                     .body = patch, .version = json_string(cluster, "metadata.resourceVersion"),
                                     .metadata_only = true},
                      NULL, err);
    if (r == 0) {
        announce(work, before, "Provisioned", TRUTH_FALSE);
        announce(work, before, "ChangesHeld", TRUTH_TRUE);
    }
    return r == KUBE_NOT_FOUND ? ACTION_SKIP : r;
}

static void report_dry_run(const Pass *pass, const Plan *plan) {
    JSON_EACH(entry, plan->held)
        log_info("OnecloudCluster %s/%s: dry run: would hold %s: %s", pass->namespace, pass->name,
                 json_string(entry, "object"), json_string(entry, "change"));
    VEC_EACH(problem, &plan->problems)
        log_info("OnecloudCluster %s/%s: dry run: %s", pass->namespace, pass->name, problem->message);
}

static Work *prepare(Pass *pass, const Entry *entry, const Plan *plan) {
    Work *work = arena_alloc(sizeof *work);
    Memory *memory = memory_of(cluster_controller.name, pass->namespace, pass->name, entry->uid);
    cJSON *status = json_copy(json_get(plan->observed->cluster, "status")) ?: json_make("{}");
    *work = (Work){
        pass,
        plan,
        entry_ref(entry),
        .memory = memory,
        .problems = plan->problems,
        .site = {plan->model, pass->namespace, pass->http, pass->kube, &memory->session, status, pass_arena(pass)}};
    if (plan->model) {
        work->progress = arena_array(plan->model->components.count, sizeof *work->progress);
        refresh_memory(memory, plan);
    }
    return work;
}

static bool writes_objects(const Plan *plan) {
    bool writes = plan->foundation.count > 0 || plan->edits.count > 0;
    for (int i = 0; i < SECRET_COUNT; i++)
        writes |= plan->certificate_steps[i] != CERTIFICATE_KEEP;
    return plan->model && writes;
}

static int reconcile(Pass *pass, Error *err) {
    const Entry *entry = view_get(pass->view, &watch_clusters, pass->namespace, pass->name);
    if (!entry || entry->deleted) {
        memory_forget(cluster_controller.name, pass->namespace, pass->name);
        expiry_publish(pass->shard, pass->namespace, pass->name, NULL);
        return 0;
    }
    Observed *observed = arena_alloc(sizeof *observed);
    *observed = (Observed){.settings = pass->context, .cluster = entry_json(entry), .now = pass->now};
    int r = observed->cluster ? observe_platform(pass, entry, observed, err)
                              : error_set(err, -EINVAL, "it is nested too deeply");
    if (r < 0)
        return r;
    expiry_publish(pass->shard, pass->namespace, pass->name, observed->secrets);

    const Plan *plan = plan_platform(observed);
    /* Else a platform that was just deleted could get new passwords, or take back the objects that it orphaned. */
    r = writes_objects(plan) ? pass_confirm_owner(pass, entry, err) : 0;
    if (r < 0)
        return r;

    Work *work = prepare(pass, entry, plan);
    if (plan->model && (!plan->taking_over || pass->dry_run))
        work_add_actions(work);
    if (pass->dry_run)
        report_dry_run(pass, plan);
    else
        pass_add(pass, (Action){"write-status", "write the status", work, write_status, .always = true});
    pass_requeue(pass, RESYNC);
    return 0;
}

static bool differs_at(const Change *change, const char *path) {
    return !json_equal(json_from(scan_path(entry_text(change->before), path)),
                       json_from(scan_path(entry_text(change->after), path)));
}

/* Our own status writes wake nothing. */
static void on_cluster(const Change *change) {
    if (!change->before || !change->after || change->before->generation != change->after->generation ||
        differs_at(change, "metadata.annotations") || differs_at(change, "metadata.labels") ||
        differs_at(change, "status.etcd") || change->before == change->after)
        wake_self(change);
}

static void on_owned(const Change *change) {
    const Owner *owner = &change->entry->owner;
    if (owner->name && kind_is(&kind_onecloud_cluster, owner->api_version, owner->kind))
        controller_wake_after(change->controller, change->entry->namespace, owner->name, GATHER_DELAY);
}

static void on_node(const Change *change) {
    Entries clusters = view_list(change->view, &watch_clusters, NULL);
    VEC_EACH(cluster, &clusters)
        controller_wake_after(change->controller, (*cluster)->namespace, (*cluster)->name, GATHER_DELAY);
}

static const Trigger triggers[] = {
    {&watch_clusters, on_cluster},
    {&watch_deployments, on_owned},
    {&watch_daemon_sets, on_owned},
    {&watch_cron_jobs, on_owned},
    {&watch_services, on_owned},
    {&watch_ingresses, on_owned},
    {&watch_config_maps, on_owned},
    {&watch_cluster_configs, on_owned},
    {&watch_etcd_pods},
    {&watch_nodes, on_node},
    {0},
};

const ControllerSpec cluster_controller = {
    .name = "onecloudcluster",
    .triggers = triggers,
    .reconcile = reconcile,
    .stopped = expiry_withdraw,
    .max_backoff = RESYNC,
};
