/* From a recording's input, our objects and config files must equal the recorded ones, as the API server stores them.
 * The recording's passwords and ids are given to the cluster beforehand, so those are compared too. */
#include "recording.h"

#include "kube/kind.h"
#include <fnmatch.h>

CLUSTER_SUITE(parity);

/* A difference reads "Kind.name.path: recorded -> ours", with `-` for what is absent. */
static const struct {
    const char *pattern, *reason;
} intended[] = {
    {"D*.tolerations.2: - -> *node-role.kubernetes.io/control-plane*", "today's control-plane Nodes have this taint"},
    {"Pod.seed.spec.tolerations.[234]*", "the same; it moves the two that the API server adds"},
    {"ConfigMap.*.file.application_id: *", "the original gives some components a neighbour's by accident"},
    {"ConfigMap.default-itsm.file.*encryption.key=*", "the original's cluster config has another key after each pass"},
    {"Pod.seed.*: \"--initial-cluster-token=*", "the seed's name is as unique, and is the same after a crash"},
    {"Pod.seed.spec.initContainers.0.command.2: *nslookup*", "our own script waits for the same name"},
    {"DaemonSet.default-host-image.*.command.2: *chroot*", "our own script makes the same mounts"},
    {"Service.default-etcd*.annotations.onecloud.etcd.io/port?: * -> -", "the last-applied annotation has the ports"},
    {"Service.default-etcd*/tolerate-unready-endpoints: * -> -", "publishNotReadyAddresses has replaced it"},
    {"Service.*.internalTrafficPolicy: - -> \"Cluster\"", "a default that the recording's API server did not have"},
};

static bool is_empty(const cJSON *value) {
    return !value || cJSON_IsNull(value) || (cJSON_IsObject(value) && !value->child);
}

static void compare(const cJSON *theirs, const cJSON *ours, const char *path, Strings *differences) {
    if (json_equal(theirs, ours) || (is_empty(theirs) && is_empty(ours)))
        return;
    if (cJSON_IsObject(theirs) && cJSON_IsObject(ours)) {
        Strings keys = {0};
        JSON_EACH(member, theirs)
            strings_add_once(&keys, member->string);
        JSON_EACH(member, ours)
            strings_add_once(&keys, member->string);
        VEC_EACH(key, &keys)
            compare(json_member(theirs, *key), json_member(ours, *key), arena_printf("%s.%s", path, *key), differences);
    } else if (cJSON_IsArray(theirs) && cJSON_IsArray(ours)) {
        for (int i = 0; i < MAX(cJSON_GetArraySize(theirs), cJSON_GetArraySize(ours)); i++)
            compare(cJSON_GetArrayItem(theirs, i), cJSON_GetArrayItem(ours, i), arena_printf("%s.%d", path, i),
                    differences);
    } else {
        VEC_PUSH(differences,
                 arena_printf("%s: %s -> %s", path, theirs ? json_print(theirs) : "-", ours ? json_print(ours) : "-"));
    }
}

/* A YAML file's members, or else the words of each line that is no comment. */
static cJSON *meaning_of(const char *text) {
    cJSON *meaning;
    if (yaml_parse("file", text, strlen(text), &meaning, NULL) == 0 && cJSON_IsObject(meaning))
        return meaning;
    meaning = cJSON_CreateArray();
    Strings lines = strings_split(text_replace(text, "\t", " "), '\n');
    VEC_EACH(raw, &lines) {
        const char *line = text_trim(*raw);
        while (strstr(line, "  "))
            line = text_replace(line, "  ", " ");
        if (*line && *line != '#')
            cJSON_AddItemToArray(meaning, cJSON_CreateString(line));
    }
    return meaning;
}

/* Leaves out what the API server chooses, and the annotation that repeats the spec. */
static cJSON *comparable(const cJSON *object) {
    static const char *const annotated[] = {"annotations", "spec.template.metadata.annotations"};
    cJSON *kept = json_make("{'labels': %p, 'annotations': %p, 'owners': %p, 'spec': %p}",
                            json_get(object, "metadata.labels"), json_get(object, "metadata.annotations"),
                            json_get(object, "metadata.ownerReferences"), json_get(object, "spec"));
    ARRAY_EACH(path, annotated) {
        cJSON *annotations = json_get(kept, *path);
        if (annotations)
            json_merge(annotations, json_make("{'onecloud.yunion.io/last-applied-configuration': null,"
                                              " 'deprecated.daemonset.template.generation': null}"));
    }
    JSON_EACH(owner, json_get(kept, "owners"))
        json_set(owner, "uid", NULL);
    if (json_get(kept, "spec.clusterIP") && !text_equal(json_string(kept, "spec.clusterIP"), "None"))
        json_merge(kept, json_make("{'spec': {'clusterIP': null, 'clusterIPs': null}}"));
    JSON_EACH(file, json_get(object, "data"))
        json_set_member(kept, "file", meaning_of(file->valuestring));
    return kept;
}

/* Of etcd's pods, the first, under a fixed name. */
static cJSON *comparables(const char *kind, const cJSON *objects) {
    cJSON *all = json_make("{}");
    JSON_EACH(object, objects) {
        const char *name = json_string(object, "metadata.name"), *text = json_print(comparable(object));
        if (!text_equal(kind, "Pod"))
            json_set_member(all, name, comparable(object));
        else if (strstr(text, "cluster-state=new"))
            json_set_member(all, "seed", yaml("%s", text_replace(text, name, "SEED")));
    }
    return all;
}

static void assert_only_intended(const Strings *differences) {
    Strings unintended = {0};
    VEC_EACH(difference, differences) {
        bool listed = false;
        ARRAY_EACH(row, intended)
            listed |= fnmatch(row->pattern, *difference, 0) == 0;
        if (!listed)
            VEC_PUSH(&unintended, text_cut(*difference, 400));
    }
    cr_assert_eq(unintended.count, 0, "these are not intended:\n%s", strings_join(&unintended, "\n"));
}

static void install_and_compare(const char *recording) {
    Scene scene = recording_scene(recording);
    const cJSON *after = recorded(recording, "cluster.json");
    cJSON *input = recorded(recording, "input.yaml");
    json_merge(input,
               json_make("{'metadata': {'labels': %p}, 'spec': {'keystone': {'bootstrapPassword': %p}}}",
                         json_get(after, "metadata.labels"), json_get(after, "spec.keystone.bootstrapPassword")));
    const cJSON *cluster = api_create("%s", json_print(input));
    api_patch_status(CLUSTER, "{region: %s}", json_print(json_get(after, "status.region")));
    cJSON *accounts =
        json_copy(json_find(recorded(recording, "configmaps.json"), "metadata.name", "default-cluster-config"));
    json_set_string(json_first(json_get(accounts, "metadata.ownerReferences")), "uid",
                    json_string(cluster, "metadata.uid"));
    api_create("%s", json_print(accounts));

    recording_run(&scene, NULL);
    scene_settle(&scene);
    EVENTUALLY(api_count("Pod", NS, NULL) == 1, "etcd has no pod");
    Strings differences = {0};
    ARRAY_EACH(row, recorded_kinds)
        compare(comparables(row->kind, recorded(recording, row->file)),
                comparables(row->kind, api_list(row->kind, NS, NULL)), row->kind, &differences);
    assert_only_intended(&differences);
}

Test(parity, an_edge_platform_equals_its_recording) {
    install_and_compare("edge");
}

Test(parity, an_enterprise_platform_equals_its_recording) {
    install_and_compare("ee-fullstack");
}
