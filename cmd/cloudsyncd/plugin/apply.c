#include "plugin/apply.h"
#include "base/clock.h"
#include "base/hash.h"
#include "base/text.h"
#include "kube/crd.h"
#include "secrets.h"
#include <stdio.h>

#define ESTABLISH_POLL (25 * MSEC)
enum { ESTABLISH_PATIENCE_SECONDS = 30 };

static bool manifest_is(const Manifest *manifest, const Kind *kind) {
    return kind_is(kind, manifest->api_version, manifest->kind_name);
}

const char *manifest_prepare(Manifest *manifest, const Marks *marks) {
    static const char *const servers_own[] = {"resourceVersion", "uid",      "creationTimestamp",
                                              "managedFields",   "selfLink", "generation"};
    cJSON *body = manifest->body, *metadata = json_member(body, "metadata");
    ARRAY_EACH(field, servers_own)
        json_set_member(metadata, *field, NULL);
    json_set_member(body, "status", NULL);
    json_set_string(metadata, "namespace", manifest->namespace);
    /* The server stores stringData as data, where we would own nothing and see no drift. */
    if (manifest_is(manifest, &kind_secret) && cJSON_IsObject(json_member(body, "stringData"))) {
        json_merge(json_ensure_object(body, "data"), secret_data_encode(json_member(body, "stringData")));
        json_set_member(body, "stringData", NULL);
    }
    /* These rules are the aggregation controller's, and a repair would empty them. */
    if (manifest_is(manifest, &kind_cluster_role) && json_member(body, "aggregationRule"))
        json_set_member(body, "rules", NULL);

    char hash[17];
    {
        ARENA_SCOPE(scratch);
        const char *text = json_print_sorted(body);
        snprintf(hash, sizeof hash, "%s", sha256_hex(text, strlen(text)));
    }
    json_set_member(json_ensure_object(metadata, "annotations"), marks->annotation, cJSON_CreateString(hash));
    return arena_strdup(hash);
}

static bool expires(const Manifest *manifest) {
    return manifest_is(manifest, &kind_job) && json_get(manifest->body, "spec.ttlSecondsAfterFinished");
}

void targets_skip_expired(Targets *targets) {
    VEC_EACH(target, targets)
        if (target->observed && !target->live.uid && expires(&target->manifest))
            target->record->sent = target->hash;
}

Need target_need(const Target *target) {
    const Live *live = &target->live;
    if (!target->record || !text_equal(target->record->sent, target->hash))
        return NEED_APPLY;
    if (!target->observed || live->deleted)
        return NEED_NOTHING;
    if (!live->uid)
        return expires(&target->manifest) ? NEED_NOTHING : NEED_REPAIR;
    bool intact = text_equal(live->sent, target->hash) && text_equal(live->owned, target->record->owned);
    return intact ? NEED_NOTHING : NEED_REPAIR;
}

/* Discovery asks the server on every miss, so `unknown` remembers the misses. */
static int find_kind(const Work *work, Manifest *manifest, Strings *unknown, Error *err) {
    const char *name = arena_printf("%s %s", manifest->api_version, manifest->kind_name);
    if (manifest->kind || strings_contain(unknown, name))
        return 0;
    int r = discovery_kind(work->discovery, manifest->api_version, manifest->kind_name, &manifest->kind, err);
    if (r == KUBE_NOT_SERVED)
        VEC_PUSH(unknown, name);
    return r < 0 && r != KUBE_NOT_SERVED ? error_wrap(err, r, "%s %s", manifest->kind_name, manifest->name) : 0;
}

/* Of two manifests of one object the later counts, as it does for kubectl, in the place of the earlier. */
static void replace_earlier(Targets *targets, const Target *later) {
    VEC_EACH(target, targets) {
        if (target->record != later->record)
            continue;
        unsigned stage = target->manifest.stage;
        *target = *later;
        target->manifest.stage = target->record->stage = stage;
    }
}

int targets_resolve(Work *work, const Bundle *bundle, Targets *out, Error *err) {
    *out = (Targets){0};
    Strings unknown = {0};
    VEC_EACH(manifest, &bundle->manifests) {
        int r = find_kind(work, manifest, &unknown, err);
        if (r < 0)
            return r;
    }
    /* An object of an unknown kind has no key, so nothing can be said to be dropped. */
    VEC_EACH(record, &work->inventory.records) {
        (*record)->dropped |= unknown.count == 0;
    }
    VEC_EACH(manifest, &bundle->manifests) {
        Target target = {work, *manifest};
        if (manifest->kind) {
            target.manifest.namespace = manifest->kind->namespaced ? manifest->namespace : NULL;
            target.hash = manifest_prepare(&target.manifest, &work->marks);
            target.record = inventory_want(&work->inventory, &target.manifest);
        }
        if (target.record && target.record->claimed)
            replace_earlier(out, &target);
        else
            VEC_PUSH(out, target);
        if (target.record)
            target.record->claimed = true;
    }
    return 0;
}

int targets_observe(Work *work, Targets *targets, bool all, Error *err) {
    Probes probes = {0};
    VEC_EACH(target, targets) {
        const Manifest *manifest = &target->manifest;
        target->observed = target->record && (all || target->record->sent);
        if (target->observed)
            VEC_PUSH(&probes, (Probe){manifest->kind, manifest->namespace, manifest->name,
                                      workload_kind(manifest->api_version, manifest->kind_name), &target->live});
    }
    int r = live_read(work->pass->kube, &probes, &work->marks, err);
    VEC_EACH(target, targets) {
        if (r < 0 || !target->observed || work->unavailable)
            continue;
        bool workload = workload_kind(target->manifest.api_version, target->manifest.kind_name);
        const char *why = workload && !target->live.uid ? "it does not exist" : target->live.unavailable;
        why = target->live.deleted ? "it is being deleted" : why;
        if (why)
            work->unavailable = arena_printf("%s: %s", target->record->key, why);
    }
    return r;
}

static KubeRequest request_for(const Target *target, KubeVerb verb, const cJSON *body) {
    const Manifest *manifest = &target->manifest;
    return (KubeRequest){verb,           manifest->kind,       manifest->namespace,
                         manifest->name, .body = body,         .field_manager = target->work->marks.manager,
                         .force = true,  .metadata_only = true};
}

static int finish_apply(Pass *pass, void *params, int result, const KubeReply *reply, Error *err) {
    Target *target = params;
    const Manifest *manifest = &target->manifest;
    if (result == KUBE_NOT_SERVED)
        discovery_forget(target->work->discovery, manifest->api_version);
    work_explain(result, err);
    if (result < 0)
        return result;

    if (target_need(target) == NEED_REPAIR)
        pass_event(pass, entry_ref(target->work->entry), EVENT_NORMAL, "DriftRepaired", "restored %s",
                   target->record->key);
    ARENA_USE(pass_arena(pass));
    Live live = live_scan(reply->body, manifest->kind, &target->work->marks);
    target->record->uid = live.uid;
    target->record->sent = target->hash;
    target->record->owned = live.owned;
    return 0;
}

/* Fields that `kubectl apply` set become ours. Otherwise one that a later version leaves out would stay for ever. */
static void add_field_takeover(Target *target, unsigned batch) {
    const char *entry = arena_printf("/metadata/managedFields/%d", target->live.kubectl_entry);
    const cJSON *patch =
        json_make("[{'op': 'replace', 'path': %s, 'value': %s}, {'op': 'replace', 'path': %s, 'value': 'Apply'}]",
                  arena_printf("%s/manager", entry), target->work->marks.manager, arena_printf("%s/operation", entry));
    KubeRequest request = request_for(target, KUBE_JSON_PATCH, patch);
    request.version = target->live.version;
    work_add(target->work, (Action){"take-over-fields", .request = &request, .batch = batch});
}

static int await_crd(Pass *pass, void *name, Error *err) {
    cJSON *crd;
    int r = kube_get(pass->kube, &kind_crd, NULL, name, &crd, err);
    if (r < 0 || crd_established(crd))
        return r;
    if (pass->now - time_parse(json_string(crd, "metadata.creationTimestamp")) > ESTABLISH_PATIENCE_SECONDS)
        return error_set(err, -EAGAIN, "the CRD %s is not established; see its conditions", (const char *)name);
    pass_requeue(pass, ESTABLISH_POLL);
    return ACTION_STOP;
}

static int refuse_kind(UNUSED Pass *pass, void *params, Error *err) {
    const Manifest *manifest = params;
    return error_set(err, KUBE_NOT_SERVED, "%s %s: the server has no such kind in %s; correct it, or install its CRD",
                     manifest->kind_name, manifest->name, manifest->api_version);
}

static void add_stage(Work *work, Target *first, const Target *end) {
    Strings awaited = {0};
    unsigned batch = 2 * first->manifest.stage + 1;
    for (Target *target = first; target < end; target++) {
        const char *crd = json_string(target->manifest.crd, "metadata.name");
        if (!crd || target_need(target) == NEED_NOTHING || strings_contain(&awaited, crd))
            continue;
        VEC_PUSH(&awaited, crd);
        work_add(work, (Action){"await-crd", arena_printf("wait for the CRD %s", crd), (void *)crd, .run = await_crd});
    }
    for (Target *target = first; target < end; target++)
        if (target->observed && target->live.kubectl_entry >= 0 && !target->record->sent)
            add_field_takeover(target, batch);
    for (Target *target = first; target < end; target++) {
        if (target_need(target) == NEED_NOTHING)
            continue;
        KubeRequest request = request_for(target, KUBE_APPLY, target->manifest.body);
        if (target->record)
            work_add(work, (Action){"apply", .params = target, .request = &request, .finish = finish_apply,
                                    .batch = batch + 1});
        else
            work_add(work, (Action){"find-kind", arena_printf("find the kind %s", target->manifest.kind_name),
                                    &target->manifest, .run = refuse_kind, .batch = batch + 1});
    }
}

bool targets_apply(Work *work, Targets *targets) {
    bool pending = false;
    for (size_t first = 0, end; first < targets->count; first = end) {
        Target *items = targets->items;
        for (end = first; end < targets->count && items[end].manifest.stage == items[first].manifest.stage; end++)
            pending |= target_need(&items[end]) == NEED_APPLY;
        add_stage(work, &items[first], &items[end]);
    }
    return pending;
}
