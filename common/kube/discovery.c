/* The discovery cache. Callers keep pointers into it, so a record is never freed or changed, only marked as not
 * current. A record that returns unchanged is used again, so memory grows only with kinds that really differ.
 * No lock is held while the server is asked. */
#include "kube/discovery.h"

#include "base/text.h"
#include "kube/names.h"

typedef struct Record {
    Resource resource;
    const char *signature; /* all of `resource`, as one text */
    bool current;
} Record;

struct Discovery {
    Kube *kube;
    pthread_mutex_t mutex;
    Arena arena;
    VEC(Record *) records;
};

Discovery *discovery_new(Kube *kube) {
    Discovery *discovery = heap_alloc(sizeof *discovery);
    discovery->kube = kube;
    pthread_mutex_init(&discovery->mutex, NULL);
    return discovery;
}

void discovery_free(Discovery *discovery) {
    if (!discovery)
        return;
    arena_release(&discovery->arena);
    pthread_mutex_destroy(&discovery->mutex);
    free(discovery);
}

static bool record_is(const Record *record, const char *api_version, const char *kind) {
    return text_equal(record->resource.kind.name, kind) && text_equal(record->resource.kind.api_version, api_version);
}

static const Resource *recall(Discovery *discovery, const char *api_version, const char *kind) {
    LOCK(&discovery->mutex);
    VEC_EACH(record, &discovery->records)
        if ((*record)->current && record_is(*record, api_version, kind))
            return &(*record)->resource;
    return NULL;
}

static Strings copy_words(const char *words) {
    return strings_split(arena_strdup(words), ' ');
}

static const Resource *remember(Discovery *discovery, const Resource *resource) {
    const Kind *kind = &resource->kind;
    const char *verbs = strings_join(&resource->verbs, " "), *subresources = strings_join(&resource->subresources, " ");
    const char *signature = arena_printf("%s\n%d\n%s\n%s", kind->plural, kind->namespaced, verbs, subresources);
    LOCK(&discovery->mutex);
    Record *found = NULL;
    VEC_EACH(record, &discovery->records) {
        if (!record_is(*record, kind->api_version, kind->name))
            continue;
        (*record)->current = text_equal((*record)->signature, signature);
        if ((*record)->current)
            found = *record;
    }
    if (!found) {
        ARENA_USE(&discovery->arena);
        Kind copy = {arena_strdup(kind->api_version), arena_strdup(kind->name), arena_strdup(kind->plural),
                     kind->namespaced};
        found = arena_alloc(sizeof *found);
        *found = (Record){{copy, copy_words(verbs), copy_words(subresources)}, arena_strdup(signature), true};
        VEC_PUSH(&discovery->records, found);
    }
    return &found->resource;
}

/* A subresource is listed as "<plural>/<name>", often under its parent's kind. */
static bool read_resource(const cJSON *list, const char *api_version, const char *kind, Resource *out) {
    JSON_EACH(item, list) {
        const char *plural = json_string(item, "name");
        if (text_empty(plural) || strchr(plural, '/') || !text_equal(json_string(item, "kind"), kind))
            continue;
        *out =
            (Resource){{api_version, kind, plural, json_bool(item, "namespaced", false)}, json_strings(item, "verbs")};
        const char *prefix = arena_printf("%s/", plural);
        JSON_EACH(other, list) {
            const char *subresource = text_after(json_string(other, "name"), prefix);
            if (subresource)
                VEC_PUSH(&out->subresources, subresource);
        }
        return true;
    }
    return false;
}

/* Yields NULL for a path that is not served. */
static int ask(Discovery *discovery, const char *path, cJSON **answer, Error *err) {
    *answer = NULL;
    int r = kube_fetch(discovery->kube, &(KubeRequest){.verb = KUBE_GET, .path = path}, answer, err);
    if (r != KUBE_NOT_FOUND && r != KUBE_NOT_SERVED)
        return r;
    *answer = NULL;
    return 0;
}

static bool is_api_version(const char *text) {
    Strings parts = strings_split(text, '/');
    return (parts.count == 1 || (parts.count == 2 && name_check_subdomain(parts.items[0], NULL) >= 0)) &&
           name_check_dns_label(parts.items[parts.count - 1], NULL) >= 0;
}

int discovery_find(Discovery *discovery, const char *api_version, const char *kind, const Resource **out, Error *err) {
    api_version = text_or(api_version, "");
    *out = recall(discovery, api_version, kind);
    if (*out)
        return 0;
    ARENA_SCOPE(scratch);
    if (!is_api_version(api_version))
        return error_set(err, -EINVAL, "\"%s\" is not an apiVersion: write it like v1 or apps/v1", api_version);
    cJSON *answer;
    int r =
        ask(discovery, arena_printf("/%s/%s", strchr(api_version, '/') ? "apis" : "api", api_version), &answer, err);
    if (r < 0)
        return r;
    Resource resource;
    if (!read_resource(json_member(answer, "resources"), api_version, kind, &resource))
        return error_set(err, KUBE_NOT_SERVED,
                         "the server has no kind \"%s\" in %s; check the apiVersion and kind, or install its CRD",
                         text_or(kind, ""), api_version);
    *out = remember(discovery, &resource);
    return 0;
}

int discovery_kind(Discovery *discovery, const char *api_version, const char *kind, const Kind **out, Error *err) {
    const Resource *resource = NULL;
    int r = discovery_find(discovery, api_version, kind, &resource, err);
    *out = r < 0 ? NULL : &resource->kind;
    return r;
}

void discovery_forget(Discovery *discovery, const char *api_version) {
    LOCK(&discovery->mutex);
    VEC_EACH(record, &discovery->records)
        if (text_equal((*record)->resource.kind.api_version, api_version))
            (*record)->current = false;
}

int discovery_preferred_version(Discovery *discovery, const char *group, const char **api_version, Error *err) {
    if (text_empty(group)) {
        *api_version = "v1";
        return 0;
    }
    int r = name_check_subdomain(group, err);
    if (r < 0)
        return error_wrap(err, r, "API group");
    cJSON *answer;
    r = ask(discovery, arena_printf("/apis/%s", group), &answer, err);
    if (r < 0)
        return r;
    *api_version = json_string(answer, "preferredVersion.groupVersion");
    if (text_empty(*api_version))
        return error_set(err, KUBE_NOT_SERVED, "the server has no API group %s; install its CRDs", group);
    return 0;
}

int discovery_server_version(Discovery *discovery, ServerVersion *out, Error *err) {
    cJSON *answer;
    int r = ask(discovery, "/version", &answer, err);
    if (r < 0)
        return r;
    /* Vendors put suffixes into `minor`, so `gitVersion` is the one to read. */
    const char *text = text_or(json_string(answer, "gitVersion"), "");
    const char *digits = text_or(text_after(text, "v"), text);
    Strings parts = strings_split(arena_copy(digits, strcspn(digits, "-+")), '.');
    int64_t numbers[3];
    for (size_t i = 0; i < COUNT(numbers); i++)
        if (i >= parts.count || !text_to_int(parts.items[i], &numbers[i]))
            return error_set(err, -EBADMSG, "the server's version \"%s\" is not like v1.34.0", text);
    *out = (ServerVersion){(int)numbers[0], (int)numbers[1], (int)numbers[2], text};
    return 0;
}
