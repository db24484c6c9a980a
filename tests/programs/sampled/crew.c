/* The Crew controller: as little as it takes to use each part of the runtime. */
#include "crew.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "runtime/adopt.h"

static bool make_member(JsonText object, void *record, RecordBuilder *builder) {
    Member *member = record;
    const char *crew = scan_string(scan_path(object, "metadata.labels.crew"));
    record_string(builder, &member->crew, crew);
    return true;
}

const Kind kind_crew = {"sample.watchbill.dev/v1", "Crew", "crews", true};
const WatchSpec watch_crews = {&kind_crew};
const WatchSpec watch_members = {&kind_config_map, .label_selector = "crew", .record_size = sizeof(Member),
                                 .make_record = make_member};
const WatchSpec watch_sets = {&kind_stateful_set, .metadata_only = true};
const WatchSpec watch_pods = {&kind_pod, .metadata_only = true};
const WatchSpec watch_secrets = {&kind_secret, .metadata_only = true, .lazy = true};

static int block(Pass *pass, void *path, UNUSED Error *err) {
    log_info("%s is blocked", pass->name);
    while (access(path, F_OK) < 0)
        usleep(10 * MSEC);
    return 0;
}

static int call_out(Pass *pass, void *url, Error *err) {
    return http_call(pass->http, &(HttpRequest){.method = "POST", .url = url, .timeout = 5 * MINUTE}, NULL, err);
}

static int misbehave(Pass *pass, const cJSON *spec, Error *err) {
    if (json_get(spec, "blockUntil"))
        pass_add(pass, (Action){"block", .params = (void *)json_string(spec, "blockUntil"), .run = block});
    if (json_get(spec, "callOut"))
        pass_add(pass, (Action){"call-out", .params = (void *)json_string(spec, "callOut"), .run = call_out});
    if (json_get(spec, "requeueMsec"))
        pass_requeue(pass, (uint64_t)json_int(spec, "requeueMsec", 0) * MSEC);
    const char *failure = json_string(spec, "fail");
    if (text_equal(failure, "write"))
        return kube_call(pass->kube, &(KubeRequest){KUBE_DELETE, &kind_crew, pass->namespace, pass->name}, NULL, err);
    if (text_equal(failure, "terminal"))
        pass_give_up(pass);
    return failure ? error_set(err, -EINVAL, "told to fail, after %u failures", pass->failures) : 0;
}

/* Adopts and releases, and returns the members that result. */
static Entries claim_members(Pass *pass, const Entry *crew) {
    Entries claimed[CLAIM_RELEASE + 1] = {0};
    const Entries candidates[] = {view_owned(pass->view, &watch_members, crew),
                                  view_orphans(pass->view, &watch_members, crew->namespace)};
    ARRAY_EACH(entries, candidates) {
        VEC_EACH(entry, entries) {
            const Member *member = (*entry)->record;
            VEC_PUSH(&claimed[claim_decide(crew, *entry, text_equal(member->crew, crew->name))], *entry);
        }
    }
    pass_release(pass, crew, &claimed[CLAIM_RELEASE]);
    pass_adopt(pass, crew, &claimed[CLAIM_ADOPT], false);
    VEC_EACH(entry, &claimed[CLAIM_ADOPT])
        VEC_PUSH(&claimed[CLAIM_KEEP], *entry);
    entries_sort_by_name(&claimed[CLAIM_KEEP]);
    return claimed[CLAIM_KEEP];
}

static void add_member(Pass *pass, const Entry *crew, const char *name) {
    const cJSON *body =
        json_make("{'metadata': {'name': %s, 'generateName': %s, 'labels': {'crew': %s}, 'ownerReferences': [%p]}}",
                  name, name ? NULL : crew->name, crew->name, (void *)owner_reference(entry_ref(crew), false));
    Action *action =
        pass_write(pass, "hire", (KubeRequest){KUBE_CREATE, &kind_config_map, crew->namespace, .body = body});
    action->batch = 1;
    action->event = (ActionEvent){entry_ref(crew), .failure = "HireFailed"};
}

static void remove_member(Pass *pass, const Entry *crew, const Entry *member) {
    KubeRequest request = {KUBE_DELETE, &kind_config_map, member->namespace, member->name, .uid = member->uid};
    pass_write(pass, "dismiss", request)->event = (ActionEvent){entry_ref(crew), .success = "Dismissed"};
}

static void scale(Pass *pass, const Entry *crew, const cJSON *spec, const Entries *members) {
    size_t size = (size_t)json_int(spec, "size", 0), count = members->count;
    for (size_t i = size; i < members->count; i++)
        remove_member(pass, crew, members->items[i]);
    for (size_t number = 0; count < size; number++) {
        const char *name = json_bool(spec, "randomNames", false) ? NULL : arena_printf("%s-%zu", crew->name, number);
        if (view_get(pass->view, &watch_members, crew->namespace, name))
            continue;
        add_member(pass, crew, name);
        count++;
    }
}

static cJSON *make_status(Pass *pass, const Entry *crew, const cJSON *spec, const Entries *members) {
    static const WatchSpec *const through[] = {&watch_sets, NULL};
    int pods = 0;
    Entries all_pods = view_list(pass->view, &watch_pods, crew->namespace);
    VEC_EACH(pod, &all_pods)
        pods += view_controlled_by(pass->view, *pod, crew, through);
    cJSON *status = json_make("{'observedGeneration': %lld, 'members': %d, 'pods': %d}", (long long)crew->generation,
                              (int)members->count, pods);
    if (json_bool(spec, "countSecrets", false) && view_synced(pass->view, &watch_secrets))
        json_set(status, "secrets",
                 json_new_int((int64_t)view_list(pass->view, &watch_secrets, crew->namespace).count));
    return status;
}

int crew_reconcile(Pass *pass, Error *err) {
    const Entry *crew = view_get(pass->view, &watch_crews, pass->namespace, pass->name);
    log_info("pass of %s;%s", pass->name, crew ? "" : " it is gone");
    if (!crew || crew->deleted)
        return 0;
    const cJSON *object = entry_json(crew), *spec = json_get(object, "spec");
    if (!object)
        return error_set(err, -EINVAL, "it cannot be parsed");
    int r = misbehave(pass, spec, err);
    if (r < 0)
        return r;
    Entries members = claim_members(pass, crew);
    scale(pass, crew, spec, &members);
    if (!json_bool(spec, "noStatus", false))
        pass_write_status(pass, crew, json_get(object, "status"), make_status(pass, crew, spec, &members));
    return 0;
}
