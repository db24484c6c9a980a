/* kube-proxy and CoreDNS.
 * While CoreDNS changes, its old pods read a backup of the Corefile, so that neither version sees the other's. */
#include "workload/changes.h"

#include "base/text.h"
#include "model/image.h"
#include "workload/corefile.h"

#define COREFILE "Corefile"
#define BACKUP "Corefile-backup"
#define VOLUME "config-volume"

static const char *image_of(const cJSON *workload, const char *container) {
    return json_string(json_find(json_get(workload, "spec.template.spec.containers"), "name", container), "image");
}

static cJSON *pod_patch(const char *container, const char *image) {
    return json_make("{'spec': {'template': {'spec': {'containers': [{'name': %s, 'image': %s}]}}}}", container, image);
}

int edit_kube_proxy(const Spec *spec, cJSON *daemon_set, Edits *edits, Error *err) {
    const char *current = image_of(daemon_set, "kube-proxy");
    if (!current)
        return 0;
    Image image;
    if (image_parse(current, &image, err) < 0)
        return error_wrap(err, -EINVAL, "kube-proxy is not updated");
    image.tag = image_tag_for(spec->version);
    image.repository = text_or(json_string(spec->cluster_configuration, "imageRepository"), image.repository);
    if (!text_equal(image_format(&image), current))
        edits_patch(edits, KUBE_STRATEGIC_PATCH, &kind_daemon_set, daemon_set,
                    pod_patch("kube-proxy", image_format(&image)));
    return 0;
}

typedef struct Upgrade {
    const char *image;
    Version from, to;
} Upgrade;

static int choose_image(const Spec *spec, const char *current, Upgrade *upgrade, Error *err) {
    const cJSON *configuration = spec->cluster_configuration;
    const char *tag = json_string(configuration, "dns.imageTag");
    const char *repository =
        text_or(json_string(configuration, "dns.imageRepository"), json_string(configuration, "imageRepository"));
    *upgrade = (Upgrade){current};
    if (text_empty(tag) && text_empty(repository))
        return 0;
    Image image;
    int r = image_parse(current, &image, err);
    if (r < 0)
        return r;
    if (!image.tag)
        return error_set(err, -EINVAL, "the image \"%s\" has no tag", current);
    r = image_tag_version(image.tag, &upgrade->from, err);
    image.tag = text_or(tag, image.tag);
    if (r >= 0)
        r = image_tag_version(image.tag, &upgrade->to, err);
    if (r < 0)
        return r;
    repository = text_or(repository, image.repository);
    image.repository = arena_copy(repository, strlen(repository) - text_ends_with(repository, "/"));
    bool official = text_equal(image.repository, "k8s.gcr.io") || text_equal(image.repository, "registry.k8s.io");
    if (official && text_equal(image.name, "coredns") && version_compare(&upgrade->to, &(Version){1, 8, 0}) >= 0)
        image.name = "coredns/coredns";
    upgrade->image = image_format(&image);
    return 0;
}

static const cJSON *volume_items(const cJSON *deployment) {
    return json_get(json_find(json_get(deployment, "spec.template.spec.volumes"), "name", VOLUME), "configMap.items");
}

/* Adds to `patch` that the volume shows `key` as the Corefile. */
static cJSON *point_volume(cJSON *patch, const cJSON *deployment, const char *key) {
    cJSON *items = json_copy(volume_items(deployment));
    JSON_EACH(item, items)
        if (text_equal(json_string(item, "key"), COREFILE) || text_equal(json_string(item, "key"), BACKUP))
            json_set_string(item, "key", key);
    if (items)
        json_set(patch, "spec.template.spec.volumes",
                 json_make("[{'name': %s, 'configMap': {'items': %p}}]", VOLUME, items));
    return patch;
}

static void write_key(const CoreDns *dns, const char *key, const char *text, Edits *edits) {
    if (!text_equal(json_member_string(json_member(dns->config_map, "data"), key), text))
        edits_patch(edits, KUBE_MERGE_PATCH, &kind_config_map, dns->config_map,
                    json_make("{'data': {%s: %s}}", key, text));
}

static int plan_upgrade(const Spec *spec, const CoreDns *dns, const Upgrade *upgrade, bool on_backup, Edits *edits,
                        Error *err) {
    const char *corefile = json_string(dns->config_map, "data." COREFILE),
               *backup = json_string(dns->config_map, "data." BACKUP);
    if (!corefile)
        return error_set(err, -ENOENT, "the ConfigMap coredns has no key " COREFILE);
    const char *migrated = NULL;
    bool resumed =
        backup && (on_backup || (corefile_migrate(backup, &upgrade->from, &upgrade->to, false, &migrated, NULL) >= 0 &&
                                 text_equal(migrated, corefile)));
    const char *original = resumed ? backup : corefile;
    int r = corefile_migrate(original, &upgrade->from, &upgrade->to, false, &migrated, err);
    if (r >= 0)
        r = edit_kubeadm_dns(spec, dns->kubeadm_config, edits, err);
    if (r < 0)
        return r;
    write_key(dns, BACKUP, original, edits);
    if (!on_backup && !text_equal(migrated, corefile) && volume_items(dns->deployment))
        edits_patch(edits, KUBE_STRATEGIC_PATCH, &kind_deployment, dns->deployment,
                    point_volume(cJSON_CreateObject(), dns->deployment, BACKUP));
    write_key(dns, COREFILE, migrated, edits);
    edits_patch(edits, KUBE_STRATEGIC_PATCH, &kind_deployment, dns->deployment,
                point_volume(pod_patch("coredns", upgrade->image), dns->deployment, COREFILE));
    return 0;
}

int edit_coredns(const Spec *spec, const CoreDns *dns, Edits *edits, const char **warning, Error *err) {
    const char *current = image_of(dns->deployment, "coredns");
    if (!spec->cluster_configuration || !current || !dns->config_map ||
        !text_equal(text_or(json_string(spec->cluster_configuration, "dns.type"), "CoreDNS"), "CoreDNS"))
        return 0;
    Upgrade upgrade;
    bool on_backup = json_find(volume_items(dns->deployment), "key", BACKUP) != NULL;
    int r = choose_image(spec, current, &upgrade, err);
    if (r >= 0 && text_equal(upgrade.image, current) && !on_backup)
        return 0;
    if (r >= 0)
        r = plan_upgrade(spec, dns, &upgrade, on_backup, edits, err);
    if (r < 0)
        return error_wrap(err, r, "CoreDNS is not updated");
    if (version_compare(&upgrade.from, &upgrade.to) != 0 &&
        !(corefile_knows(&upgrade.from) && corefile_knows(&upgrade.to)))
        *warning = arena_printf("The Corefile rules are not known to cover CoreDNS %s to %s; check its release notes",
                                version_format(&upgrade.from), version_format(&upgrade.to));
    return 0;
}
