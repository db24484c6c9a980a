/* A pass takes the first step that is due: a pre_apply Job, the applies, a post_apply Job, or pruning. */
#include "plugin/controller.h"
#include "base/clock.h"
#include "base/text.h"
#include "home.h"
#include "plugin/apply.h"
#include "plugin/content.h"
#include "plugin/jobs.h"
#include "plugin/prune.h"
#include "sync/plan.h"

#define FIRST_READINESS_POLL (250 * MSEC)

static Discovery *discovery; /* it lasts as long as the process, since a worker may outlive the stop */

static bool is_created_by_sync(const Work *work) {
    return text_equal(object_annotation(work->plugin, SYNCED_ANNOTATION), "created");
}

/* With no inventory: the version that the original, or a lost inventory, had installed. NULL if none. */
static const char *version_found_installed(const Work *work, const Targets *targets) {
    const char *version = json_string(work->plugin, "status.appliedVersion");
    if (version || is_created_by_sync(work))
        return version;
    bool any_telling = false, any_present = false;
    VEC_EACH(target, targets) {
        if (kind_is(&kind_namespace, target->manifest.api_version, target->manifest.kind_name))
            continue;
        any_telling = true;
        any_present |= target->observed && target->live.uid;
    }
    version = object_annotation(work->plugin, ADOPTED_VERSION_ANNOTATION);
    return any_telling && !any_present ? NULL : version ? version : work->version;
}

/* For a pass that cannot or must not apply: Ready goes on following the recorded workloads. */
static int observe_only(Work *work, Error *err) {
    const Inventory *inventory = &work->inventory;
    if (!inventory->applied_version || !text_equal(inventory->applied_version, work->version) ||
        !text_equal(inventory->applied_content, work->content))
        return 0;
    Targets targets = {0};
    VEC_EACH(each, &inventory->records) {
        Record *record = *each;
        Manifest manifest = {.api_version = record->api_version,
                             .kind_name = record->kind,
                             .name = record->name,
                             .namespace = record->namespace,
                             .kind = workload_kind(record->api_version, record->kind)};
        if (manifest.kind && !record->dropped)
            VEC_PUSH(&targets, (Target){work, manifest, record});
    }
    int r = targets_observe(work, &targets, true, err);
    work->trusts_workloads = r >= 0;
    return r;
}

static bool wants_objects(const Inventory *inventory) {
    VEC_EACH(record, &inventory->records)
        if (!(*record)->dropped)
            return true;
    return false;
}

/* Returns false, with the reason said, if there is nothing that could be applied. */
static bool fetch_bundle(Work *work, Bundle *bundle) {
    Pass *pass = work->pass;
    ContentRequest request = {pass->name, work->version,
                              history_previous_version(object_annotation(work->plugin, HISTORY_ANNOTATION)),
                              work->content};
    cJSON *content;
    const cJSON *culprit;
    Error err;
    int r = content_get(&work->settings->source, pass->http, work->entry->uid, &request, &content, &err);
    if (r == -EAGAIN) {
        work_say(work, REASON_SOURCE_UNAVAILABLE, "%s", err.text);
        return false;
    }
    if (r < 0) {
        work_warn(work, r == -ENOENT ? REASON_NOT_AT_SOURCE : REASON_SOURCE_UNAVAILABLE, "%s", err.text);
        return false;
    }
    r = bundle_read(content, false, bundle, &culprit, &err);
    if (r >= 0 && bundle->manifests.count == 0 && wants_objects(&work->inventory))
        r = error_set(&err, -EINVAL, "it has no objects, so none is pruned; to remove all, remove the plugin");
    if (r < 0) {
        work_warn(work, "InvalidContent", "the source's version %s: %s", work->version, err.text);
        content_forget(pass->name);
    }
    return r >= 0;
}

static void begin_version(Work *work) {
    Inventory *inventory = &work->inventory;
    inventory->recorded = plugin_revision(work->plugin);
    if (inventory->jobs_version && text_equal(inventory->jobs_version, work->version))
        return;
    inventory->jobs_version = work->version;
    inventory->jobs_done[PRE_APPLY] = inventory->jobs_done[POST_APPLY] = inventory->job_failures = 0;
}

static int install(Work *work, const Bundle *bundle, Error *err) {
    Inventory *inventory = &work->inventory;
    Targets targets;
    int r = targets_resolve(work, bundle, &targets, err);
    if (r >= 0 && inventory_full_size(inventory) > INVENTORY_SIZE_LIMIT)
        r = error_set(err, -EFBIG, "its inventory would pass %d KiB; split the plugin", INVENTORY_SIZE_LIMIT >> 10);
    if (r >= 0)
        r = targets_observe(work, &targets, !is_created_by_sync(work), err);
    if (r < 0) {
        inventory_read(work->saved_data, inventory, NULL); /* nothing of this plan is saved */
        return r;
    }
    if (!work->saved_version)
        inventory->applied_version = version_found_installed(work, &targets);
    if (!work->saved_version && inventory->applied_version && text_equal(inventory->applied_version, work->version))
        targets_skip_expired(&targets);
    begin_version(work);
    work_save(work);

    if (jobs_advance(work, bundle, PRE_APPLY))
        return 0;
    if (targets_apply(work, &targets)) {
        work_say(work, REASON_PROGRESSING, "applying version %s", work->version);
        work->again = true;
        return 0;
    }
    if (jobs_advance(work, bundle, POST_APPLY))
        return 0;
    jobs_clear(work, NULL);
    inventory->applied_version = work->version;
    inventory->applied_content = work->content;
    if (work->unavailable)
        work_poll(work, FIRST_READINESS_POLL);
    r = prune_advance(work, err);
    if (r == 0)
        work_say(work, REASON_APPLIED, "applied version %s with %zu objects", work->version, targets.count);
    return r;
}

static int serve(Work *work, Error *err) {
    pass_requeue(work->pass, work->settings->interval);
    Bundle bundle;
    if (json_bool(work->plugin, "spec.suspend", false))
        work_say(work, REASON_SUSPENDED, "spec.suspend is true");
    else if (work->settings->skip_cluster_management &&
             text_equal(json_string(work->plugin, "spec.type"), "cluster_management"))
        work_say(work, REASON_SUSPENDED, SKIP_MANAGEMENT_VARIABLE " is true");
    else if (fetch_bundle(work, &bundle))
        return install(work, &bundle, err);
    else if (text_equal(work->reason, REASON_SOURCE_UNAVAILABLE))
        pass_requeue(work->pass, MAX(SECOND, work->settings->interval / 6));
    return observe_only(work, err);
}

/* A Plugin may also be missing by accident. The sync then brings it back, and it must find all as it was. */
static int remove_plugin(Work *work, Error *err) {
    int r = work->inventory.recorded ? prune_ask_source(work, err) : 0;
    if (r < 0)
        return r;
    work->inventory.recorded = NULL;
    VEC_EACH(record, &work->inventory.records)
        (*record)->dropped = true;
    jobs_clear(work, NULL);
    return prune_advance(work, err);
}

static int fail(UNUSED Pass *pass, void *problem, Error *err) {
    *err = *(const Error *)problem;
    return -EIO;
}

static int reconcile(Pass *pass, Error *err) {
    HomeState home = home_state(pass->view);
    if (home == HOME_ABSENT || (home == HOME_ACTIVE && !view_synced(pass->view, WATCH_PLUGINS)))
        return 0;
    const Entry *entry = home == HOME_ACTIVE ? view_get(pass->view, WATCH_PLUGINS, HOME_NAMESPACE, pass->name) : NULL;
    const Entry *saved = view_get(pass->view, &watch_inventories, HOME_NAMESPACE, inventory_name(pass->name));
    Work *work = arena_copy(&(Work){pass, pass->context, discovery, marks_of(pass->name), home == HOME_TERMINATING,
                                    .entry = entry && !entry->deleted ? entry : NULL},
                            sizeof *work);
    if (!work->entry)
        content_forget(pass->name);
    if (!work->entry && !saved)
        return 0;

    int r = inventory_of(saved, &work->inventory, err);
    work->saved_version = saved ? saved->version : NULL;
    work->saved_data = saved ? inventory_data(&work->inventory, pass->name) : NULL;
    work->plugin = entry_json(work->entry);
    work->version = text_or(json_string(work->plugin, "spec.version"), "");
    work->content = object_annotation(work->plugin, CONTENT_ANNOTATION);
    if (r >= 0)
        r = work->entry ? serve(work, err) : remove_plugin(work, err);
    work_explain(r, err);
    if (r < 0 && !work->entry)
        return error_wrap(err, r, "remove it");
    if (r < 0) /* as an action, so that the status reports it */
        work_add(work,
                 (Action){"observe", arena_printf("fail: %s", err->text), arena_copy(err, sizeof *err), .run = fail});
    work_finish(work);
    return 0;
}

static void on_plugin(const Change *change) {
    const Entry *before = change->before, *after = change->after;
    bool only_status = before && after && before != after && before->generation == after->generation &&
                       before->deleted == after->deleted &&
                       json_equal(json_from(scan_path(entry_text(before), "metadata.annotations")),
                                  json_from(scan_path(entry_text(after), "metadata.annotations")));
    if (!only_status)
        wake_self(change);
}

/* Its own saves need no further pass. */
static void on_inventory(const Change *change) {
    const char *plugin = inventory_plugin(change->entry);
    if (!change->after || !view_get(change->view, WATCH_PLUGINS, HOME_NAMESPACE, plugin))
        controller_wake(change->controller, HOME_NAMESPACE, plugin);
}

static void on_job(const Change *change) {
    controller_wake(change->controller, HOME_NAMESPACE, ((const JobRecord *)change->entry->record)->plugin);
}

static void on_home(const Change *change) {
    Entries inventories = view_list(change->view, &watch_inventories, HOME_NAMESPACE);
    Entries plugins = view_list(change->view, WATCH_PLUGINS, HOME_NAMESPACE);
    VEC_EACH(inventory, &inventories)
        controller_wake(change->controller, HOME_NAMESPACE, inventory_plugin(*inventory));
    VEC_EACH(plugin, &plugins)
        controller_wake(change->controller, HOME_NAMESPACE, (*plugin)->name);
}

static void on_stopped(UNUSED void *context, UNUSED ShardSet shards) {
    content_forget(NULL);
}

int plugin_setup(Runtime *runtime, const Settings *settings, Error *err) {
    static const Trigger triggers[] = {{WATCH_PLUGINS, on_plugin},
                                       {&watch_inventories, on_inventory},
                                       {&watch_jobs, on_job},
                                       {&watch_home, on_home},
                                       {0}};
    ControllerSpec spec = {.name = "plugin",
                           .triggers = triggers,
                           .reconcile = reconcile,
                           .stopped = on_stopped,
                           .context = (void *)settings,
                           .max_backoff = settings->interval};
    return runtime_register(runtime, &spec, err);
}

void plugin_start(Runtime *runtime) {
    discovery = discovery_new(runtime_kube(runtime));
}
