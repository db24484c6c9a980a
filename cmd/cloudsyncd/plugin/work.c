#include "plugin/work.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "kube/conditions.h"

void work_add(Work *work, Action action) {
    work->acts = true;
    pass_add(work->pass, action);
}

void work_say(Work *work, const char *reason, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    work->reason = reason;
    work->message = arena_vprintf(format, arguments);
    work->troubled = false;
    va_end(arguments);
}

void work_warn(Work *work, const char *reason, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    work_say(work, reason, "%s", arena_vprintf(format, arguments));
    work->troubled = true;
    va_end(arguments);
}

void work_poll(const Work *work, uint64_t least) {
    const cJSON *ready = condition_find(json_member(work->plugin, "status"), "Ready");
    bool was_waiting = text_equal(json_string(ready, "status"), "False");
    int64_t waited = was_waiting ? work->pass->now - time_parse(json_string(ready, "lastTransitionTime")) : 0;
    pass_requeue(work->pass, least + (uint64_t)MAX(waited, 0) * SECOND / 10);
}

void work_explain(int result, Error *err) {
    if (result == KUBE_FORBIDDEN && strstr(err->text, " cannot "))
        error_write(err, result, "%s; see manifests/rbac/cloudsyncd-plugins.yaml", err->text);
}

static size_t count_records(const Work *work) {
    size_t count = 0;
    VEC_EACH(record, &work->inventory.records)
        count += !(*record)->forgotten;
    return count;
}

static bool is_removed(const Work *work) {
    return !work->entry && count_records(work) == 0 && pass_failure_code(work->pass) == 0;
}

static bool needs_saving(const Work *work) {
    if (is_removed(work))
        return true;
    bool blank = !work->saved_version && work->inventory.records.count == 0 && !work->inventory.jobs_version;
    ARENA_SCOPE(scratch);
    return !blank && !json_equal(work->saved_data, inventory_data(&work->inventory, work->pass->name));
}

static int build_save(Pass *pass, void *params, KubeRequest *request, UNUSED Error *err) {
    Work *work = params;
    if (work->save_failed || !needs_saving(work))
        return ACTION_SKIP;
    *request = (KubeRequest){KUBE_DELETE,
                             &kind_config_map,
                             HOME_NAMESPACE,
                             inventory_name(pass->name),
                             .version = work->saved_version,
                             .metadata_only = true};
    if (is_removed(work))
        return 0;
    {
        ARENA_USE(pass_arena(pass));
        work->saved_data = inventory_data(&work->inventory, pass->name);
    }
    request->verb = work->saved_version ? KUBE_MERGE_PATCH : KUBE_CREATE;
    request->body = json_make("{'metadata': {'name': %s, 'labels': {%s: 'true'}}, 'data': %p}", request->name,
                              INVENTORY_LABEL, work->saved_data);
    return 0;
}

static int finish_save(Pass *pass, void *params, int result, const KubeReply *reply, UNUSED Error *err) {
    Work *work = params;
    ARENA_USE(pass_arena(pass));
    work->save_failed = result < 0;
    if (result >= 0 && is_removed(work))
        log_info("removed the plugin %s", pass->name);
    else if (result >= 0)
        work->saved_version = scan_string(scan_path(reply->body, "metadata.resourceVersion"));
    return result;
}

static void add_save(Work *work, bool always) {
    work_add(work, (Action){.name = "save-inventory",
                            .description =
                                arena_printf("write ConfigMap " HOME_NAMESPACE "/%s", inventory_name(work->pass->name)),
                            .params = work,
                            .build = build_save,
                            .finish = finish_save,
                            .always = always});
}

void work_save(Work *work) {
    if (needs_saving(work))
        add_save(work, false);
}

static Condition readiness(const Work *work, const Condition *applied) {
    if (applied->status != TRUTH_TRUE && !work->trusts_workloads)
        return (Condition){"Ready", TRUTH_FALSE, applied->reason, applied->message};
    if (work->unavailable)
        return (Condition){"Ready", TRUTH_FALSE, "WorkloadUnavailable", work->unavailable};
    return (Condition){"Ready", TRUTH_TRUE, "Available", "all of its workloads are available"};
}

static void write_status(Work *work) {
    Pass *pass = work->pass;
    const cJSON *current = json_member(work->plugin, "status");
    const char *applied_version = work->inventory.applied_version;
    cJSON *status = json_make("{'observedGeneration': %lld, 'appliedVersion': %s, 'objects': %d, 'conditions': %p}",
                              (long long)work->entry->generation,
                              applied_version ? applied_version : json_string(current, "appliedVersion"),
                              (int)count_records(work), json_member(current, "conditions"));
    Condition applied = {"Applied", text_equal(work->reason, REASON_APPLIED), work->reason, work->message};
    bool news = !text_equal(json_string(condition_find(current, applied.type), "message"), applied.message);
    condition_set(status, applied, work->entry->generation, pass->now);
    condition_set(status, readiness(work, &applied), work->entry->generation, pass->now);
    pass_write_status(pass, work->entry, current, status);

    if (news && work->troubled) {
        if (!pass_failure(pass))
            log_warn("plugin %s: %s", pass->name, work->message);
        pass_event(pass, entry_ref(work->entry), EVENT_WARNING, work->reason, "%s", work->message);
    } else if (news && applied.status == TRUTH_TRUE) {
        log_info("plugin %s: %s", pass->name, work->message);
        pass_event(pass, entry_ref(work->entry), EVENT_NORMAL, "Apply", "%s", work->message);
    }
}

static int conclude(Pass *pass, void *params, UNUSED Error *err) {
    Work *work = params;
    int failure = pass_failure_code(pass);
    if (failure == 0 && work->again)
        pass_requeue(pass, 0);
    bool raced = (failure == KUBE_CONFLICT || failure == KUBE_EXISTS) && pass->failures == 0;
    if (!work->entry || raced || failure == KUBE_FENCED)
        return ACTION_SKIP;
    if (failure < 0) {
        work->trusts_workloads = false;
        work_warn(work, REASON_APPLY_ERROR, "%s", pass_failure(pass)->text);
    }
    write_status(work);
    return 0;
}

void work_finish(Work *work) {
    if (work->acts || needs_saving(work))
        add_save(work, true);
    if (work->acts)
        pass_add(work->pass, (Action){"conclude", "report the outcome", work, .run = conclude, .always = true});
    else
        conclude(work->pass, work, NULL);
}
