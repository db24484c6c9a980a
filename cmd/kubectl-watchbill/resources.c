#include "resources.h"

#include "base/text.h"
#include "containership/names.h"
#include "tapp/names.h"
#include <ctype.h>

static const Kind control_plane = {"controlplane.cluster.x-k8s.io/v1beta2", "KubeadmControlPlane",
                                   "kubeadmcontrolplanes", true};
static const Kind onecloud = {"onecloud.yunion.io/v1alpha1", "OnecloudCluster", "onecloudclusters", true};

const Resource resources[RESOURCE_COUNT] = {
    {&kind_registry, "registryd", judge_ready, .short_names = "reg", .home = HOME_NAMESPACE},
    {&kind_tapp, "tappd", judge_tapp, CAN_FOLLOW | CAN_PAUSE | HAS_REVISIONS,
     .pause_field = "spec.updateStrategy.paused"},
    {&kind_cluster_upgrade, "upgraded", judge_cluster_upgrade, CAN_FOLLOW | CAN_PAUSE, "cup", HOME_NAMESPACE,
     .pause_field = "spec.paused"},
    {&kind_plugin, "cloudsyncd", judge_ready, .short_names = "plgn", .home = HOME_NAMESPACE},
    {&control_plane, "kcpd", judge_control_plane, CAN_FOLLOW | CAN_PAUSE, "kcp",
     .pause_annotation = CLUSTER_API_PAUSED},
    {&onecloud, "onecloudd", judge_onecloud, CAN_FOLLOW, "onecloud oc"},
};

static char *lower_case(const char *text) {
    char *copy = arena_strdup(text);
    for (char *at = copy; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return copy;
}

const char *resource_word(const Resource *resource) {
    return lower_case(resource->kind->name);
}

static bool names_group(const Kind *kind, const char *qualifier) {
    Strings parts = strings_split(kind->api_version, '/');
    return text_equal(qualifier, parts.items[0]) ||
           text_equal(qualifier, arena_printf("%s.%s", parts.items[1], parts.items[0]));
}

const Resource *resource_find(const char *spelling) {
    char *qualifier = lower_case(spelling);
    const char *word = strsep(&qualifier, ".");
    ARRAY_EACH(resource, resources) {
        Strings words = strings_split(resource->short_names, ' ');
        VEC_PUSH(&words, resource_word(resource));
        VEC_PUSH(&words, resource->kind->plural);
        if (strings_contain(&words, word) && (!qualifier || names_group(resource->kind, qualifier)))
            return resource;
    }
    return NULL;
}

Strings resource_words(Ability ability) {
    Strings words = {0};
    ARRAY_EACH(resource, resources)
        if (resource->abilities & ability)
            VEC_PUSH(&words, resource_word(resource));
    return words;
}

bool resource_is_paused(const Resource *resource, const cJSON *object) {
    return resource->pause_field ? json_bool(object, resource->pause_field, false)
                                 : object_annotation(object, resource->pause_annotation) != NULL;
}

cJSON *resource_pause_patch(const Resource *resource, bool paused) {
    if (!resource->pause_field)
        return json_make("{'metadata': {'annotations': {%s: %p}}}", resource->pause_annotation,
                         paused ? cJSON_CreateString("true") : cJSON_CreateNull());
    cJSON *patch = cJSON_CreateObject();
    json_set(patch, resource->pause_field, paused ? cJSON_CreateTrue() : cJSON_CreateNull());
    return patch;
}
