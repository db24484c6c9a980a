/* The original sent a group's objects one by one, and authors rely on that: a Namespace, then what goes into it. Here a
 * group is cut into a few stages by kind, so that each stage can be sent at once. */
#include "plugin/bundle.h"
#include "base/text.h"
#include "containership/names.h"
#include "kube/names.h"

typedef enum Rank { RANK_CONTAINER, RANK_SETTING, RANK_OTHER, RANK_INTERCEPTOR, RANK_COUNT } Rank;

const char *const job_phase_names[JOB_PHASE_COUNT] = {"pre_apply", "post_apply"};

static const struct {
    const char *kind;
    Rank rank;
} ranks[] = {
    {"Namespace", RANK_CONTAINER},
    {"CustomResourceDefinition", RANK_CONTAINER},
    {"ServiceAccount", RANK_SETTING},
    {"Role", RANK_SETTING},
    {"ClusterRole", RANK_SETTING},
    {"ConfigMap", RANK_SETTING},
    {"Secret", RANK_SETTING},
    {"Service", RANK_SETTING},
    {"LimitRange", RANK_SETTING},
    {"ResourceQuota", RANK_SETTING},
    {"PriorityClass", RANK_SETTING},
    {"RuntimeClass", RANK_SETTING},
    {"StorageClass", RANK_SETTING},
    {"IngressClass", RANK_SETTING},
    {"APIService", RANK_INTERCEPTOR},
    {"MutatingWebhookConfiguration", RANK_INTERCEPTOR},
    {"ValidatingWebhookConfiguration", RANK_INTERCEPTOR},
};

typedef struct Reader {
    Bundle *bundle;
    const cJSON **culprit;
    Error *err;
} Reader;

const char *api_group(const char *api_version) {
    const char *slash = strchr(api_version, '/');
    return slash ? arena_copy(api_version, (size_t)(slash - api_version)) : "";
}

static Rank rank_of(const char *kind) {
    ARRAY_EACH(row, ranks)
        if (text_equal(row->kind, kind))
            return row->rank;
    return RANK_OTHER;
}

static int refuse(const Reader *reader, const cJSON *node, const char *cause) {
    *reader->culprit = node;
    return error_set(reader->err, -EINVAL, "%s", cause);
}

static int read_manifest(const Reader *reader, cJSON *object, unsigned group) {
    const char *kind = json_string(object, "kind");
    if (text_ends_with(kind, "List") && cJSON_IsArray(json_member(object, "items"))) {
        int r = 0;
        for (cJSON *item = json_first(json_member(object, "items")); item && r == 0; item = item->next)
            r = read_manifest(reader, item, group);
        return r;
    }
    const cJSON *namespace = json_get(object, "metadata.namespace");
    Manifest manifest = {.body = object,
                         .api_version = json_string(object, "apiVersion"),
                         .kind_name = kind,
                         .name = json_string(object, "metadata.name"),
                         .namespace = text_or(cJSON_GetStringValue(namespace), HOME_NAMESPACE),
                         .stage = group * RANK_COUNT + rank_of(kind),
                         .position = reader->bundle->manifests.count};
    if (text_empty(manifest.api_version) || text_empty(kind) || text_empty(manifest.name))
        return refuse(reader, object, "an object needs apiVersion, kind and metadata.name, all as text");
    if (strpbrk(manifest.name, "/%") || text_equal(manifest.name, ".") || text_equal(manifest.name, "..") ||
        strlen(manifest.name) > SUBDOMAIN_LIMIT)
        return refuse(reader, object, "metadata.name may have 253 characters, and no / or %");
    if ((namespace && !cJSON_IsString(namespace)) || name_check_dns_label(manifest.namespace, NULL) < 0)
        return refuse(reader, object, "metadata.namespace must be the name of a namespace, as text");
    if (manifest.position == BUNDLE_OBJECT_LIMIT)
        return refuse(reader, object, arena_printf("a plugin may have at most %d objects", BUNDLE_OBJECT_LIMIT));
    VEC_PUSH(&reader->bundle->manifests, manifest);
    return 0;
}

/* Objects that stand in the outer list, in no group, form one with their neighbours. */
static int read_manifests(const Reader *reader, const cJSON *groups) {
    if (groups && !cJSON_IsArray(groups))
        return refuse(reader, groups, "manifests must be a list of objects, or a list of such lists");
    unsigned number = 0, index = 0;
    JSON_EACH(group, groups) {
        int r = 0;
        if (cJSON_IsArray(group)) {
            for (cJSON *object = json_first(group); object && r == 0; object = object->next)
                r = cJSON_IsNull(object) ? 0 : read_manifest(reader, object, number + 1);
            number += 2;
        } else if (!cJSON_IsNull(group)) {
            r = read_manifest(reader, group, number);
        }
        if (r < 0)
            return error_wrap(reader->err, r, "manifests[%u]", index);
        index++;
    }
    return 0;
}

static int read_job_list(const Reader *reader, const cJSON *list, JsonNodes *jobs) {
    if (list && (!cJSON_IsArray(list) || cJSON_GetArraySize(list) > BUNDLE_JOB_LIMIT))
        return refuse(reader, list, arena_printf("it must be a list of at most %d Jobs", BUNDLE_JOB_LIMIT));
    JSON_EACH(job, list) {
        const char *name = json_string(job, "metadata.name");
        if (name_check_subdomain(name, NULL) < 0 || !text_equal(text_or(json_string(job, "kind"), "Job"), "Job"))
            return refuse(reader, job, "each entry must be a Job with a valid metadata.name");
        if (json_int(job, "spec.activeDeadlineSeconds", 0) <= 0)
            return refuse(reader, job,
                          arena_printf("Job %s could run for ever; set its spec.activeDeadlineSeconds", name));
        VEC_PUSH(jobs, job);
    }
    return 0;
}

static int read_jobs(const Reader *reader, const cJSON *jobs, bool strict) {
    bool known = !jobs || cJSON_IsObject(jobs);
    JSON_EACH(list, jobs)
        known &= !strict || text_equal(list->string, job_phase_names[PRE_APPLY]) ||
                 text_equal(list->string, job_phase_names[POST_APPLY]);
    if (!known)
        return refuse(reader, jobs, "jobs must be a map with the lists pre_apply and post_apply");
    for (JobPhase phase = 0; phase < JOB_PHASE_COUNT; phase++) {
        int r = read_job_list(reader, json_member(jobs, job_phase_names[phase]), &reader->bundle->jobs[phase]);
        if (r < 0)
            return error_wrap(reader->err, r, "jobs.%s", job_phase_names[phase]);
    }
    return 0;
}

static bool defines(const Manifest *crd, const Manifest *object) {
    return text_equal(json_string(crd->body, "spec.names.kind"), object->kind_name) &&
           text_equal(json_string(crd->body, "spec.group"), api_group(object->api_version));
}

/* Ties objects to the CRD or Namespace that they need, which moves up if it stands in a later group. */
static void link_container(Bundle *bundle, Manifest *container) {
    bool is_crd = kind_is(&kind_crd, container->api_version, container->kind_name);
    VEC_EACH(object, &bundle->manifests) {
        if (is_crd ? !defines(container, object)
                   : !text_equal(json_string(object->body, "metadata.namespace"), container->name))
            continue;
        container->stage = MIN(container->stage, object->stage - object->stage % RANK_COUNT);
        if (!is_crd)
            continue;
        Kind kind = {object->api_version, object->kind_name,
                     text_or(json_string(container->body, "spec.names.plural"), ""),
                     text_equal(json_string(container->body, "spec.scope"), "Namespaced")};
        object->crd = container->body;
        object->kind = arena_copy(&kind, sizeof kind);
    }
}

static int compare_stages(const void *a, const void *b) {
    const Manifest *first = a, *second = b;
    if (first->stage != second->stage)
        return first->stage < second->stage ? -1 : 1;
    return first->position < second->position ? -1 : first->position > second->position;
}

int bundle_read(const cJSON *content, bool strict, Bundle *out, const cJSON **culprit, Error *err) {
    *out = (Bundle){0};
    Reader reader = {out, culprit, err};
    int r = read_manifests(&reader, json_member(content, "manifests"));
    if (r == 0)
        r = read_jobs(&reader, json_member(content, "jobs"), strict);
    if (r < 0)
        return r;
    VEC_EACH(manifest, &out->manifests)
        if (rank_of(manifest->kind_name) == RANK_CONTAINER)
            link_container(out, manifest);
    VEC_SORT(&out->manifests, compare_stages);
    return 0;
}
