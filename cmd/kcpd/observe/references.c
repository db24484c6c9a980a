#include "observe/references.h"

#include "base/clock.h"
#include "base/text.h"
#include "kube/names.h"
#include <utlist.h>

#define MEMORY MINUTE

typedef struct Reference {
    char *key;
    const Kind *kind;
    uint64_t expires;
    struct Reference *next;
} Reference;

void references_open(References *references, Kube *kube) {
    pthread_mutex_init(&references->lock, NULL);
    references->discovery = discovery_new(kube);
}

/* Kubernetes' order: v2, v1, v1beta2, v1alpha4, and then anything else. */
static int64_t version_rank(const char *version) {
    if (version[0] != 'v')
        return 0;
    char *rest;
    int64_t major = strtol(version + 1, &rest, 10) & 0xffff;
    const char *beta = text_after(rest, "beta"), *alpha = text_after(rest, "alpha");
    int64_t stage = !*rest ? 3 : beta ? 2 : alpha != NULL;
    return stage << 32 | major << 16 | (strtol(text_or(beta, text_or(alpha, "0")), NULL, 10) & 0xffff);
}

const char *contract_version(const cJSON *crd) {
    Strings versions = strings_split(
        text_or(object_label(crd, "cluster.x-k8s.io/v1beta2"), object_label(crd, "cluster.x-k8s.io/v1beta1")), '_');
    const char *best = NULL;
    VEC_EACH(version, &versions)
        if (!best || version_rank(*version) > version_rank(best))
            best = *version;
    return best;
}

/* A kind need not be in its group's preferred version, so each is asked for the plural. */
static int find_plural(Discovery *discovery, Kube *kube, const char *group, const char *kind, const Kind **out,
                       Error *err) {
    cJSON *served = NULL;
    int r = name_check_subdomain(group, err);
    if (r >= 0)
        r = kube_fetch(kube, &(KubeRequest){.path = arena_printf("/apis/%s", group)}, &served, err);
    if (r < 0 && r != KUBE_NOT_FOUND && r != KUBE_NOT_SERVED)
        return r;
    JSON_EACH(version, json_member(served, "versions")) {
        r = discovery_kind(discovery, text_or(json_string(version, "groupVersion"), ""), kind, out, err);
        if (r != KUBE_NOT_SERVED)
            return r;
    }
    return error_set(err, KUBE_NOT_SERVED, "the kind %s.%s is not installed", kind, group);
}

static int resolve(Discovery *discovery, Kube *kube, const char *group, const char *kind, const Kind **out,
                   Error *err) {
    int r = find_plural(discovery, kube, group, kind, out, err);
    if (r < 0)
        return r;
    cJSON *crd;
    const char *name = arena_printf("%s.%s", (*out)->plural, group);
    r = kube_fetch(kube, &(KubeRequest){.kind = &kind_crd, .name = name, .metadata_only = true}, &crd, err);
    if (r < 0)
        return r;
    const char *version = contract_version(crd);
    if (!version)
        return error_set(err, -EINVAL,
                         "the CRD %s has neither the label cluster.x-k8s.io/v1beta2 nor cluster.x-k8s.io/v1beta1",
                         name);
    return discovery_kind(discovery, arena_printf("%s/%s", group, version), kind, out, err);
}

static Reference *entry_for(References *references, const char *key) {
    Reference *reference;
    LL_FOREACH(references->known, reference)
        if (text_equal(reference->key, key))
            return reference;
    return NULL;
}

static const Kind *recall(References *references, const char *key) {
    LOCK(&references->lock);
    const Reference *reference = entry_for(references, key);
    return reference && clock_now() < reference->expires ? reference->kind : NULL;
}

int references_find(References *references, Kube *kube, const char *group, const char *kind, const Kind **out,
                    Error *err) {
    const char *key = arena_printf("%s/%s", text_or(group, ""), text_or(kind, ""));
    *out = recall(references, key);
    if (*out)
        return 0;
    int r = resolve(references->discovery, kube, text_or(group, ""), text_or(kind, ""), out, err);
    if (r < 0) {
        *out = NULL;
        return r;
    }
    LOCK(&references->lock);
    Reference *reference = entry_for(references, key);
    if (!reference) {
        reference = heap_alloc(sizeof *reference);
        reference->key = heap_strdup(key);
        LL_PREPEND(references->known, reference);
    }
    reference->kind = *out;
    reference->expires = clock_now() + MEMORY;
    return 0;
}
