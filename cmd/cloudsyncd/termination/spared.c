#include "termination/spared.h"
#include "base/text.h"

static const struct {
    const char *family; /* this group, and those below it */
    const char *group, *plural;
} spared[] = {
    {"apps.tkestack.io", "apps.tkestack.io", "tapps"},
    {"cluster.x-k8s.io", "controlplane.cluster.x-k8s.io", "kubeadmcontrolplanes"},
    {"cluster.x-k8s.io", "cluster.x-k8s.io", "clusters"},
    {"cluster.x-k8s.io", "cluster.x-k8s.io", "machines"},
    {"onecloud.yunion.io", "onecloud.yunion.io", "onecloudclusters"},
};

bool group_is_spared(const char *group) {
    ARRAY_EACH(row, spared)
        if (text_equal(group, row->family) || text_ends_with(group, arena_printf(".%s", row->family)))
            return true;
    return false;
}

bool crd_is_spared(const char *name) {
    const char *dot = strchr(name, '.');
    return dot && group_is_spared(dot + 1);
}

bool namespace_is_system(const char *name) {
    static const char *const names[] = {"default", "kube-system", "kube-public", "kube-node-lease", "watchbill-system"};
    return strings_contain(&(Strings){(const char **)names, COUNT(names)}, name);
}

/* The CRD names a version that is served, also when discovery has not caught up with it. */
static int holds_any(Kube *kube, const char *namespace, const char *group, const char *plural, Error *err) {
    cJSON *crd, *list;
    int r = kube_get(kube, &kind_crd, NULL, arena_printf("%s.%s", plural, group), &crd, err);
    if (r < 0)
        return r == KUBE_NOT_FOUND ? 0 : r;
    const char *version = json_string(json_first(json_get(crd, "spec.versions")), "name");
    JSON_EACH(each, json_get(crd, "spec.versions"))
        if (json_bool(each, "served", false) && json_bool(each, "storage", false))
            version = json_string(each, "name");
    Kind kind = {arena_printf("%s/%s", group, text_or(version, "")), plural, plural, true};
    KubeRequest request = {KUBE_GET, &kind, namespace, .query = "limit=1", .metadata_only = true};
    r = kube_fetch(kube, &request, &list, err);
    return r < 0 ? r : json_first(json_member(list, "items")) != NULL;
}

int namespace_is_spared(Kube *kube, const char *name, Error *err) {
    int r = namespace_is_system(name);
    for (size_t i = 0; r == 0 && i < COUNT(spared); i++)
        r = holds_any(kube, name, spared[i].group, spared[i].plural, err);
    return r;
}
