/* Fills in data/etcd.yaml. */
#include "etcd/pod.h"

#include "base/text.h"
#include "model/data.h"
#include "model/names.h"
#include "model/spec.h"
#include "objects/render.h"

const char *etcd_image(const EtcdGroup *group) {
    const char *repository =
        text_or(json_string(group->spec, "etcd.repository"), json_string(group->spec, "imageRepository"));
    return arena_printf("%s%s:%s", repository, text_ends_with(repository, "/etcd") ? "" : "/etcd",
                        json_string(group->spec, "etcd.version"));
}

const char *etcd_host(const EtcdGroup *group, const char *member) {
    return arena_printf("%s.%s.%s.svc", member, group->name, group->namespace);
}

const char *etcd_peer_url(const EtcdGroup *group, const char *member) {
    return arena_printf("%s://%s:2380", group->tls ? "https" : "http", etcd_host(group, member));
}

static cJSON *member_object(const EtcdGroup *group, const Kind *kind, const char *name) {
    cJSON *object = object_new(kind, group->namespace, name);
    json_merge(object,
               json_make("{'metadata': {'labels': {'app': 'etcd', 'etcd_cluster': %s, 'etcd_node': %s},"
                         " 'ownerReferences': [%p]}}",
                         group->name, name, owner_reference(object_ref(&kind_onecloud_cluster, group->cluster), true)));
    return object;
}

static const char *initial_cluster(const EtcdGroup *group, const char *name, const EtcdMembers *members) {
    Strings peers = {0};
    VEC_EACH(member, members)
        VEC_PUSH(&peers, arena_printf("%s=%s", member->name, member->peer_url));
    strings_add_once(&peers, arena_printf("%s=%s", name, etcd_peer_url(group, name)));
    return strings_join(&peers, ",");
}

cJSON *etcd_pod(const EtcdGroup *group, const char *name, const EtcdMembers *members, bool seed, bool has_claim) {
    const cJSON *policy = json_get(group->spec, "etcd.pod");
    const cJSON *values = json_make(
        "{'name': %s, 'group': %s, 'host': %s, 'image': %s, 'repository': %s, 'tls': %c, 'scheme': %s, 'seed': %c,"
        " 'persistent': %c, 'controllerNodes': %c, 'initialCluster': %s, 'dnsTimeout': %d, 'pod': %p}",
        name, group->name, etcd_host(group, name), etcd_image(group), json_string(group->spec, "imageRepository"),
        group->tls, group->tls ? "https" : "http", seed, has_claim, group->controller_nodes,
        initial_cluster(group, name, members), (int)json_int(policy, "DNSTimeoutInSecond", 0), policy);
    cJSON *pod = member_object(group, &kind_pod, name);
    json_set(pod, "spec", template_value(data_get(DATA_ETCD, "spec"), &(Scope){values}));
    json_set(pod, "spec.tolerations", render_tolerations(json_get(policy, "tolerations")));
    json_merge(pod, json_make("{'metadata': {'annotations': {'etcd.version': %s, %s: %s}}, 'spec': {'affinity': %p,"
                              " 'nodeSelector': %p}}",
                              json_string(group->spec, "etcd.version"), TRUST_ANNOTATION, group->trust,
                              json_get(policy, "affinity"), json_get(policy, "nodeSelector")));
    fill_defaults(json_get(pod, "metadata.labels"), json_get(policy, "labels"));
    fill_defaults(json_get(pod, "metadata.annotations"), json_get(policy, "annotations"));
    return pod;
}

cJSON *etcd_claim(const EtcdGroup *group, const char *name) {
    const cJSON *spec = json_get(group->spec, "etcd.pod.persistentVolumeClaimSpec");
    if (!spec)
        return NULL;
    cJSON *claim = member_object(group, &kind_claim, name);
    json_set(claim, "spec", json_copy(spec));
    return claim;
}
