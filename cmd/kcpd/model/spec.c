#include "model/spec.h"

#include "base/clock.h"
#include "base/text.h"
#include "kube/names.h"
#include "model/api.h"
#include "model/image.h"

#define DEFAULT_NAME_TEMPLATE "{{ .kubeadmControlPlane.name }}-{{ .random }}"
#define HEALTH_CHECK_SECONDS ".timeouts.controlPlaneComponentHealthCheckSeconds"
enum { RANDOM_LENGTH = 5, REPLICA_LIMIT = 99 };

bool spec_at_least(const Spec *spec, int minor) {
    return spec->release.major > 1 || spec->release.minor >= minor;
}

const char *spec_hash(const Spec *spec) {
    const cJSON *parts = json_make("{'version': %s, 'infrastructureRef': %p, 'kubeadmConfigSpec': %p}", spec->version,
                                   spec->template_reference, spec->kubeadm);
    return arena_printf("%u", fnv1a_32(json_print_sorted(parts)));
}

int spec_machine_name(const Spec *spec, const char *control_plane, const char *cluster, const char *random,
                      const char **name, Error *err) {
    const cJSON *values = json_make("{'.kubeadmControlPlane.name': %s, '.cluster.name': %s, '.random': %s}",
                                    control_plane, cluster, random);
    const char *result = "", *rest = spec->name_template;
    bool varies = false;
    for (const char *open; (open = strstr(rest, "{{"));) {
        const char *close = strstr(open, "}}");
        const char *variable = close ? text_trim(arena_copy(open + 2, (size_t)(close - open - 2))) : open;
        const char *value = json_member_string(values, variable);
        if (!close || !value)
            return error_set(err, -EINVAL,
                             "\"%s\" is not supported; use .kubeadmControlPlane.name, .cluster.name or .random",
                             variable);
        varies |= text_equal(variable, ".random");
        result = arena_printf("%s%.*s%s", result, (int)(open - rest), rest, value);
        rest = close + 2;
    }
    if (!varies)
        return error_set(err, -EINVAL, "it must contain {{ .random }}");
    result = arena_printf("%s%s", result, rest);
    if (strlen(result) > DNS_LABEL_LIMIT)
        result = arena_printf("%.*s%s", DNS_LABEL_LIMIT - RANDOM_LENGTH, result, random);
    *name = result;
    return name_check_subdomain(result, err);
}

static int check_counts(const Spec *spec, const cJSON *given, Error *err) {
    if (spec->replicas < 1 || spec->replicas > REPLICA_LIMIT)
        return error_set(err, -EINVAL, "spec.replicas must be from 1 to %d", REPLICA_LIMIT);
    if (spec->stacked && spec->replicas % 2 == 0)
        return error_set(err, -EINVAL, "spec.replicas must be odd unless etcd is external");
    if (!text_equal(text_or(json_string(given, "rollout.strategy.type"), "RollingUpdate"), "RollingUpdate"))
        return error_set(err, -EINVAL, "spec.rollout.strategy.type must be RollingUpdate");
    if (spec->max_surge < 0)
        return error_set(err, -EINVAL, "spec.rollout.strategy.rollingUpdate.maxSurge must be 0 or 1");
    return 0;
}

static int check_images(const cJSON *configuration, Error *err) {
    static const char *const tags[] = {"dns.imageTag", "etcd.local.imageTag"};
    static const char *const repositories[] = {"imageRepository", "dns.imageRepository", "etcd.local.imageRepository"};
    ARRAY_EACH(path, tags) {
        const char *tag = json_string(configuration, *path);
        if (!text_empty(tag) && !image_tag_valid(tag))
            return error_set(err, -EINVAL, "clusterConfiguration.%s may hold only letters, digits and -_.", *path);
    }
    ARRAY_EACH(path, repositories) {
        const char *repository = json_string(configuration, *path);
        if (!text_empty(repository) && !image_repository_valid(repository))
            return error_set(err, -EINVAL, "clusterConfiguration.%s is not an image repository", *path);
    }
    Version version;
    const char *dns = json_string(configuration, "dns.imageTag");
    if (!text_empty(dns) && image_tag_version(dns, &version, err) < 0)
        return error_wrap(err, -EINVAL, "clusterConfiguration.dns.imageTag");
    return 0;
}

static int check_kubeadm(Spec *spec, Error *err) {
    const cJSON *configuration = spec->cluster_configuration;
    if (!spec->stacked && json_get(configuration, "etcd.local"))
        return error_set(err, -EINVAL, "clusterConfiguration.etcd has both local and external; keep one");
    if (key_algorithm_parse(json_string(configuration, "encryptionAlgorithm"), &spec->algorithm, err) < 0)
        return error_wrap(err, -EINVAL, "clusterConfiguration.encryptionAlgorithm");
    int64_t days = json_int(configuration, "certificateValidityPeriodDays", 0);
    if (spec->ca_days < 1 || spec->ca_days > 36500)
        return error_set(err, -EINVAL, "clusterConfiguration.caCertificateValidityPeriodDays must be from 1 to 36500");
    if (days > spec->ca_days)
        return error_set(err, -EINVAL,
                         "clusterConfiguration.certificateValidityPeriodDays must not exceed the CA's period");
    /* Otherwise every new Machine would be due for replacement at once. kubeadm's certificates last a year. */
    if (spec->expiry_days >= (days ? days : 365))
        return error_set(err, -EINVAL,
                         "spec.rollout.before.certificatesExpiryDays must be below the certificates' validity period");
    if (json_int(spec->kubeadm, "initConfiguration" HEALTH_CHECK_SECONDS, 0) !=
        json_int(spec->kubeadm, "joinConfiguration" HEALTH_CHECK_SECONDS, 0))
        return error_set(
            err, -EINVAL,
            "controlPlaneComponentHealthCheckSeconds must be equal in initConfiguration and joinConfiguration");
    const cJSON *files = json_member(spec->kubeadm, "files");
    JSON_EACH(file, files) {
        const char *path = json_string(file, "path");
        if (path && json_find(files, "path", path) != file)
            return error_set(err, -EINVAL, "kubeadmConfigSpec.files has the path %s twice", path);
    }
    return check_images(configuration, err);
}

static int check_machine_template(const Spec *spec, Error *err) {
    JSON_EACH(label, json_member(spec->machine_metadata, "labels"))
        if (label_check_key(label->string, err) < 0 || label_check_value(json_string(label, ""), err) < 0)
            return error_wrap(err, -EINVAL, "spec.machineTemplate.metadata.labels");
    JSON_EACH(annotation, json_member(spec->machine_metadata, "annotations"))
        if (annotation_check_key(annotation->string, err) < 0)
            return error_wrap(err, -EINVAL, "spec.machineTemplate.metadata.annotations");
    JSON_EACH(taint, json_member(spec->machine_spec, "taints"))
        if (label_check_key(json_string(taint, "key"), err) < 0 ||
            label_check_value(json_string(taint, "value"), err) < 0)
            return error_wrap(err, -EINVAL, "spec.machineTemplate.spec.taints");
    static const char *const parts[] = {"apiGroup", "kind", "name"};
    ARRAY_EACH(part, parts)
        if (text_empty(json_string(spec->template_reference, *part)))
            return error_set(err, -EINVAL, "spec.machineTemplate.spec.infrastructureRef.%s is missing", *part);
    return 0;
}

static int check(Spec *spec, const cJSON *control_plane, Error *err) {
    if (version_parse(spec->version, &spec->release, err) < 0)
        return error_wrap(err, -EINVAL, "spec.version");
    const char *cluster = text_or(json_string(owner_of_kind(control_plane, &kind_cluster), "name"), "cluster"), *name;
    if (spec_machine_name(spec, name_of(control_plane), cluster, "xxxxx", &name, err) < 0)
        return error_wrap(err, -EINVAL, "spec.machineNaming.template");
    int r = check_kubeadm(spec, err);
    if (r >= 0)
        r = check_counts(spec, json_member(control_plane, "spec"), err);
    return r < 0 ? r : check_machine_template(spec, err);
}

/* -1 for anything but 0 and 1. */
static int read_max_surge(const cJSON *value) {
    int64_t surge = value ? json_int(value, "", -1) : 1;
    if (json_string(value, "") && !text_to_int(json_string(value, ""), &surge))
        return -1;
    return surge == 0 || surge == 1 ? (int)surge : -1;
}

Spec spec_read(const cJSON *control_plane) {
    const cJSON *given = json_member(control_plane, "spec");
    const cJSON *configuration = json_get(given, "kubeadmConfigSpec.clusterConfiguration");
    const char *version = text_or(json_string(given, "version"), "");
    Spec spec = {
        .replicas = (int)MAX(MIN(json_int(given, "replicas", 1), REPLICA_LIMIT + 1), 0),
        .max_surge = read_max_surge(json_get(given, "rollout.strategy.rollingUpdate.maxSurge")),
        .version = version[0] == 'v' ? version : arena_printf("v%s", version),
        .stacked = !json_get(configuration, "etcd.external"),
        .kubeadm = json_member(given, "kubeadmConfigSpec"),
        .cluster_configuration = configuration,
        .machine_metadata = json_get(given, "machineTemplate.metadata"),
        .machine_spec = json_get(given, "machineTemplate.spec"),
        .template_reference = json_get(given, "machineTemplate.spec.infrastructureRef"),
        .name_template = text_or(json_string(given, "machineNaming.template"), DEFAULT_NAME_TEMPLATE),
        .ca_days = json_int(configuration, "caCertificateValidityPeriodDays", 3650),
        .rollout_after = time_parse(json_string(given, "rollout.after")),
        .expiry_days = json_int(given, "rollout.before.certificatesExpiryDays", 0),
        .max_retry = json_int(given, "remediation.maxRetry", INT64_MAX),
        .retry_period = json_int(given, "remediation.retryPeriodSeconds", 0),
        .min_healthy_period = json_int(given, "remediation.minHealthyPeriodSeconds", 3600),
    };
    /* The scale subresource can bring this about. Deleting first would then leave one Machine, or none. */
    if (spec.max_surge == 0 && spec.replicas < 3)
        spec.max_surge = 1;
    Error err;
    if (check(&spec, control_plane, &err) < 0)
        spec.invalid = arena_strdup(err.text);
    return spec;
}
