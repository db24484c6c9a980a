#include "upgrade.h"
#include "base/text.h"
#include "containership/names.h"
#include "kube/names.h"

#define ID_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-"

Cause cause(const char *reason, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Cause result = {reason, arena_vprintf(format, arguments)};
    va_end(arguments);
    return result;
}

static Cause read_identity(const cJSON *object, Upgrade *upgrade) {
    const char *type = json_string(object, "spec.type"), *target = upgrade->target_text;
    if (!text_equal(json_string(object, "metadata.namespace"), HOME_NAMESPACE))
        return cause("WrongNamespace", "upgrades are accepted only from the namespace " HOME_NAMESPACE);
    if (!text_equal(type, "kubernetes"))
        return cause("UnsupportedType", "spec.type: \"%s\" is not supported; write kubernetes", text_cut(type, 64));
    if (target[0] != 'v' || strlen(target) > TARGET_LIMIT || version_parse(target, &upgrade->target, NULL) < 0)
        return cause("InvalidSpec", "spec.targetVersion: \"%s\" is no version; write one such as v1.34.3",
                     text_cut(target, TARGET_LIMIT));
    if (strlen(upgrade->id) > ID_LIMIT || upgrade->id[strspn(upgrade->id, ID_CHARACTERS)])
        return cause("InvalidSpec", "spec.id: \"%s\" cannot be in a file's name; use up to %d letters, digits and ._-",
                     text_cut(upgrade->id, ID_LIMIT), ID_LIMIT);
    return (Cause){0};
}

static int read_requirement(const cJSON *item, Selector *selector, Error *err) {
    static const struct {
        const char *text;
        SelectorOperator operation;
    } operators[] = {{"=", SELECT_EQUALS}, {"==", SELECT_EQUALS},    {"!=", SELECT_NOT_EQUALS},
                     {"in", SELECT_IN},    {"notin", SELECT_NOT_IN}, {"exists", SELECT_EXISTS},
                     {"!", SELECT_ABSENT}, {"gt", SELECT_GREATER},   {"lt", SELECT_LESS}};
    const char *text = text_or(json_string(item, "operator"), ""), *label = text_or(json_string(item, "label"), "");
    ARRAY_EACH(known, operators)
        if (strcasecmp(known->text, text) == 0)
            return selector_add(selector, (Requirement){label, known->operation, json_strings(item, "value")}, err);
    return error_set(err, -EINVAL, "\"%s\" is no operator; write =, ==, !=, in, notin, exists, !, gt or lt",
                     text_cut(text, 64));
}

/* A bad number leaves its default. */
static Cause read_numbers(const cJSON *spec, Upgrade *upgrade) {
    const struct {
        const char *path;
        int64_t *field, fallback, limit;
        bool zero_is_unset;
    } numbers[] = {
        {"nodeTimeoutSeconds", &upgrade->node_timeout, DEFAULT_NODE_TIMEOUT, TIMEOUT_LIMIT, true},
        {"drain.timeoutSeconds", &upgrade->drain_timeout, DEFAULT_DRAIN_TIMEOUT, TIMEOUT_LIMIT, true},
        {"workerConcurrency", &upgrade->worker_concurrency, 1, CONCURRENCY_LIMIT, true},
        {"maxFailedWorkers", &upgrade->max_failed_workers, INT32_MAX, INT32_MAX, false},
    };
    Cause problem = {0};
    ARRAY_EACH(number, numbers) {
        int64_t value = json_int(spec, number->path, number->fallback);
        bool valid = value >= 0 && value <= number->limit;
        *number->field = !valid || (value == 0 && number->zero_is_unset) ? number->fallback : value;
        if (!valid)
            problem = cause("InvalidSpec", "spec.%s: write a number from 0 to %lld, not %lld", number->path,
                            (long long)number->limit, (long long)value);
    }
    return problem;
}

static Cause read_settings(const cJSON *spec, Upgrade *upgrade) {
    Cause problem = read_numbers(spec, upgrade);
    Error err;
    int index = 0;
    JSON_EACH(item, json_get(spec, "labelSelector")) {
        if (read_requirement(item, &upgrade->selector, &err) < 0)
            return cause("InvalidSpec", "spec.labelSelector[%d]: %s", index, err.text);
        index++;
    }
    if (window_parse(json_get(spec, "window"), &upgrade->window, &err) < 0)
        return cause("InvalidSpec", "spec.window: %s", err.text);
    if (json_get(spec, "scriptRef") && name_check_subdomain(upgrade->config_map, &err) < 0)
        return cause("InvalidSpec", "spec.scriptRef.name: %s", err.text);
    return problem;
}

Upgrade upgrade_read(const cJSON *object) {
    const cJSON *spec = json_get(object, "spec");
    const char *uid = text_or(json_string(object, "metadata.uid"), "");
    Upgrade upgrade = {
        .name = text_or(json_string(object, "metadata.name"), ""),
        .uid = uid,
        .id = text_or(json_string(spec, "id"), uid),
        .target_text = text_or(json_string(spec, "targetVersion"), ""),
        .drain = json_get(spec, "drain"),
        .paused = json_bool(spec, "paused", false),
        .force = json_bool(spec, "force", false),
        .config_map = text_or(json_string(spec, "scriptRef.name"), NULL),
        .config_map_key = text_or(json_string(spec, "scriptRef.key"), NULL),
    };
    upgrade.fault = read_identity(object, &upgrade);
    upgrade.bad_setting = read_settings(spec, &upgrade);
    return upgrade;
}

bool upgrade_reached(const Upgrade *upgrade, const char *version) {
    const Version *target = &upgrade->target;
    Version found;
    if (version_parse(text_or(version, ""), &found, NULL) < 0 || found.major != target->major ||
        found.minor != target->minor || found.patch != target->patch)
        return false;
    if (*target->build && !text_equal(target->build, found.build))
        return false;
    if (*target->prerelease)
        return text_equal(target->prerelease, found.prerelease);
    return !text_after(found.prerelease, "alpha") && !text_after(found.prerelease, "beta") &&
           !text_after(found.prerelease, "rc");
}
