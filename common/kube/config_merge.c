/* Finds a context, its cluster and its user among kubeconfig documents. The first document to name an entry supplies
 * all of it. Only those three entries are checked, so a broken entry for another cluster does no harm. */
#include "kube/config_merge.h"

#include "base/log.h"
#include "base/text.h"

enum { LISTED_NAMES_LIMIT = 400 };

int config_add_source(ConfigSources *sources, const char *source, const cJSON *documents, Error *err) {
    VEC_PUSH(&sources->names, source);
    JSON_EACH(root, documents) {
        if (!cJSON_IsObject(root) || !text_equal(text_or(json_string(root, "kind"), "Config"), "Config"))
            return error_set(err, -EINVAL, "%s is not a kubeconfig: expected a map of clusters, users and contexts",
                             source);
        VEC_PUSH(&sources->documents, (ConfigDocument){source, root});
    }
    return 0;
}

/* `type` is "cluster", "user" or "context"; the list's key is its plural. */
static const cJSON *entry_list(const ConfigDocument *document, const char *type) {
    return json_member(document->root, arena_printf("%ss", type));
}

static int blame(int code, const char *source, const char *type, const char *name, Error *err) {
    return error_wrap(err, code, "kubeconfig %s: %s \"%s\"", source, type, name);
}

static int find_entry(const ConfigSources *sources, const char *type, const char *name, ConfigEntry *out, Error *err) {
    *out = (ConfigEntry){.untrusted = sources->untrusted};
    VEC_EACH(document, &sources->documents) {
        const cJSON *list = entry_list(document, type);
        if (list && !cJSON_IsArray(list))
            return error_set(err, -EINVAL, "kubeconfig %s: %ss must be a list", document->source, type);
        JSON_EACH(item, list) {
            if (text_empty(name) || !text_equal(json_string(item, "name"), name))
                continue;
            if (out->source)
                return blame(error_set(err, -EINVAL, "it is defined twice; remove one"), out->source, type, name, err);
            out->source = document->source;
            out->fields = json_member(item, type);
        }
        if (out->fields && !cJSON_IsObject(out->fields))
            return blame(error_set(err, -EINVAL, "%s must be a map", type), out->source, type, name, err);
        if (out->source)
            break;
    }
    return 0;
}

static int refuse_missing(const ConfigSources *sources, const char *type, const char *problem, Error *err) {
    Strings names = {0};
    VEC_EACH(document, &sources->documents)
        JSON_EACH(item, entry_list(document, type))
            if (json_string(item, "name"))
                strings_add_once(&names, json_string(item, "name"));
    const char *remedy =
        names.count ? arena_printf("choose one of: %s", text_cut(strings_join(&names, ", "), LISTED_NAMES_LIMIT))
                    : arena_printf("it has no %ss, so add one", type);
    return error_set(err, -EINVAL, "kubeconfig %s: %s; %s", strings_join(&sources->names, ":"), problem, remedy);
}

static int require_entry(const ConfigSources *sources, const char *type, const char *name, ConfigEntry *out,
                         Error *err) {
    int r = find_entry(sources, type, name, out, err);
    if (r >= 0 && !out->source)
        return refuse_missing(sources, type, arena_printf("there is no %s \"%s\"", type, name), err);
    return r;
}

static int read_cluster_and_user(const ConfigSources *sources, const char *cluster_name, const char *user_name,
                                 KubeConfig *out, Error *err) {
    ConfigEntry cluster, user;
    int r = require_entry(sources, "cluster", cluster_name, &cluster, err);
    if (r >= 0)
        r = find_entry(sources, "user", user_name, &user, err);
    if (r < 0)
        return r;
    r = config_read_cluster(&cluster, out, err);
    if (r < 0)
        return blame(r, cluster.source, "cluster", cluster_name, err);
    /* kubectl accepts this too, and it suits a proxy that adds the credentials. */
    if (!user.source && !text_empty(user_name) && !sources->untrusted)
        log_warn("kubeconfig %s: there is no user \"%s\", so no credentials are sent",
                 strings_join(&sources->names, ":"), user_name);
    r = config_read_user(&user, &cluster, out, err);
    return r < 0 ? blame(r, user.source, "user", user_name, err) : 0;
}

int config_resolve(const ConfigSources *sources, const char *context, KubeConfig *out, Error *err) {
    VEC_EACH(document, &sources->documents)
        context = text_or(context, json_string(document->root, "current-context"));
    if (text_empty(context))
        return refuse_missing(
            sources, "context",
            sources->untrusted ? "current-context is not set" : "neither current-context nor --context is set", err);
    ConfigEntry entry;
    int r = require_entry(sources, "context", context, &entry, err);
    if (r < 0)
        return r;
    const char *cluster = json_string(entry.fields, "cluster");
    if (text_empty(cluster))
        return blame(error_set(err, -EINVAL, "it names no cluster; set cluster"), entry.source, "context", context,
                     err);
    *out = (KubeConfig){.namespace = text_or(json_string(entry.fields, "namespace"), "default")};
    return read_cluster_and_user(sources, cluster, json_string(entry.fields, "user"), out, err);
}
