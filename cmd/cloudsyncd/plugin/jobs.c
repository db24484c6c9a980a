#include "plugin/jobs.h"
#include "base/clock.h"
#include "base/hash.h"
#include "base/text.h"

#define PLUGIN_ANNOTATION "watchbill.dev/job-of"
#define TURN_ANNOTATION "watchbill.dev/job-turn"
#define FIRST_RETRY (30 * SECOND)
#define LONGEST_RETRY (10 * MINUTE)

static bool record_job(JsonText object, void *out, RecordBuilder *builder) {
    JobRecord *record = out;
    JsonText annotations = scan_path(object, "metadata.annotations");
    const char *plugin = scan_string(scan_member(annotations, PLUGIN_ANNOTATION)), *failure = NULL;
    SCAN_EACH(each, scan_path(object, "status.conditions")) {
        JsonText condition = each.value, type = scan_member(condition, "type");
        if (!scan_is(scan_member(condition, "status"), "True"))
            continue;
        record->complete |= scan_is(type, "Complete");
        if (scan_is(type, "Failed")) {
            failure = text_or(scan_string(scan_member(condition, "reason")), "Failed");
            record->failed_at = time_parse(scan_string(scan_member(condition, "lastTransitionTime")));
        }
    }
    record_string(builder, &record->plugin, plugin);
    record_string(builder, &record->turn, scan_string(scan_member(annotations, TURN_ANNOTATION)));
    record_string(builder, &record->failure, failure);
    if (plugin)
        record_index(builder, plugin);
    return true;
}

const WatchSpec watch_jobs = {&kind_job, HOME_NAMESPACE, .record_size = sizeof(JobRecord), .make_record = record_job};

static int64_t retry_time(const Entry *job, unsigned failures) {
    int64_t failed_at = ((const JobRecord *)job->record)->failed_at;
    return (failed_at ? failed_at : job->created) +
           (int64_t)(backoff_delay(FIRST_RETRY, LONGEST_RETRY, failures) / SECOND);
}

JobStep job_step(const Entry *found, const char *plugin, const char *turn, unsigned failures, int64_t now) {
    if (!found)
        return JOB_CREATE;
    const JobRecord *job = found->record;
    bool ours = text_equal(job->plugin, plugin), current = ours && text_equal(job->turn, turn);
    if (current && job->complete)
        return JOB_DONE;
    if (found->deleted)
        return JOB_AWAIT;
    if (current && job->failure)
        return now >= retry_time(found, failures) ? JOB_RETRY : JOB_FAILED;
    if (current)
        return JOB_AWAIT;
    bool left_over = !job->plugin && !found->owner.uid && (job->complete || job->failure);
    return ours || left_over ? JOB_REPLACE : JOB_AWAIT_OTHER;
}

static int finish_write(UNUSED Pass *pass, UNUSED void *params, int result, UNUSED const KubeReply *reply, Error *err) {
    work_explain(result, err);
    return result;
}

static int finish_retry(Pass *pass, void *params, int result, const KubeReply *reply, Error *err) {
    Work *work = params;
    work->inventory.job_failures += result == 0;
    return finish_write(pass, params, result, reply, err);
}

static void add_delete(Work *work, const Entry *job, bool retry) {
    KubeRequest request = {KUBE_DELETE, &kind_job, HOME_NAMESPACE, job->name, .uid = job->uid};
    work_add(work, (Action){"delete-job", .params = work, .request = &request,
                            .finish = retry ? finish_retry : finish_write});
    work->again = true;
}

/* With a time to live, a Job could vanish before its result is seen, and would run again.
 * It is created suspended, since a create has no precondition: one that lands late must not run it a second time. */
static void add_create(Work *work, const cJSON *manifest, const char *turn) {
    cJSON *job = json_make("{'metadata': {'name': %s, 'labels': %p, 'annotations': %p}, 'spec': %p}",
                           json_string(manifest, "metadata.name"), json_get(manifest, "metadata.labels"),
                           json_get(manifest, "metadata.annotations"), json_member(manifest, "spec"));
    json_merge(job,
               json_make("{'metadata': {'annotations': {%s: %s, %s: %s}}, 'spec': {'ttlSecondsAfterFinished': null}}",
                         PLUGIN_ANNOTATION, work->pass->name, TURN_ANNOTATION, turn));
    json_set(job, "spec.suspend", cJSON_CreateTrue());
    if (!json_get(job, "spec.backoffLimit"))
        json_set(job, "spec.backoffLimit", json_new_int(1));
    KubeRequest request = {KUBE_CREATE, &kind_job, HOME_NAMESPACE, .body = job, .metadata_only = true};
    work_add(work, (Action){"create-job", .request = &request, .finish = finish_write});
}

static void add_start(Work *work, const Entry *job) {
    KubeRequest request = {KUBE_MERGE_PATCH,     &kind_job,
                           HOME_NAMESPACE,       job->name,
                           .uid = job->uid,      .body = json_make("{'spec': {'suspend': false}}"),
                           .metadata_only = true};
    work_add(work, (Action){"start-job", .request = &request, .finish = finish_write});
}

void jobs_clear(Work *work, const char *spared) {
    Entries jobs = view_indexed(work->pass->view, &watch_jobs, work->pass->name);
    VEC_EACH(job, &jobs)
        if (!(*job)->deleted && !text_equal((*job)->name, spared))
            add_delete(work, *job, false);
}

bool jobs_advance(Work *work, const Bundle *bundle, JobPhase phase) {
    Pass *pass = work->pass;
    Inventory *inventory = &work->inventory;
    unsigned index = inventory->jobs_done[phase];
    bool installed = inventory->applied_version && text_equal(inventory->applied_version, work->version);
    if (installed || index >= bundle->jobs[phase].count)
        return false;

    const cJSON *manifest = bundle->jobs[phase].items[index];
    const char *name = json_string(manifest, "metadata.name");
    const char *identity = json_print_sorted(json_make("[%s, %d, %d, %p]", work->version, phase, (int)index, manifest));
    const char *turn = text_cut(sha256_hex(identity, strlen(identity)), 16);
    const Entry *found = view_get(pass->view, &watch_jobs, HOME_NAMESPACE, name);
    JobStep step = job_step(found, pass->name, turn, inventory->job_failures, pass->now);

    const char *title = arena_printf("the %s Job " HOME_NAMESPACE "/%s", job_phase_names[phase], name);
    work_say(work, "RunningJob", "waiting for %s", title);
    jobs_clear(work, name);
    if (!found) {
        add_create(work, manifest, turn);
    } else if (step == JOB_AWAIT && !found->deleted && found->generation == 1) { /* its spec is as created */
        if (!json_bool(manifest, "spec.suspend", false))
            add_start(work, found);
    } else if (step == JOB_DONE) {
        inventory->jobs_done[phase]++;
        inventory->job_failures = 0;
        work->again = true;
    } else if (step == JOB_RETRY || step == JOB_REPLACE) {
        add_delete(work, found, step == JOB_RETRY);
    } else if (step == JOB_FAILED) {
        int64_t due = retry_time(found, inventory->job_failures);
        work_warn(work, "JobFailed", "%s failed (%s); it runs again at %s, or once you delete it", title,
                  ((const JobRecord *)found->record)->failure, time_format(due));
        pass_requeue(pass, (uint64_t)(due - pass->now) * SECOND);
    } else if (step == JOB_AWAIT_OTHER) {
        work_say(work, "RunningJob", "%s waits for another Job of that name to go", title);
        pass_requeue(pass, 2 * SECOND);
    }
    return true;
}
