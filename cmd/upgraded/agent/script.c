#include "agent/script.h"
#include "base/text.h"
#include "containership/names.h"
#include "fleet.h"

int script_from_config_map(const cJSON *config_map, const char *key, Script *out, Error *err) {
    const cJSON *texts = json_get(config_map, "data"), *binaries = json_get(config_map, "binaryData");
    const cJSON *first = json_first(texts) ? json_first(texts) : json_first(binaries);
    if (!key && (!first || cJSON_GetArraySize(texts) + cJSON_GetArraySize(binaries) != 1))
        return error_set(err, -EINVAL, "it does not have exactly one key; name one in spec.scriptRef.key");
    key = key ? key : first->string;

    const char *text = json_member_string(texts, key), *binary = json_member_string(binaries, key);
    *out = (Script){0};
    if (text) {
        out->bytes = text_replace(text_after(text, UTF8_BOM) ? text + strlen(UTF8_BOM) : text, "\r\n", "\n");
        out->size = strlen(out->bytes);
    } else if (binary) {
        out->bytes = base64_decode(binary, &out->size);
    }
    if (!out->bytes || out->size == 0)
        return error_set(err, -ENOENT, "its key %s is missing or empty", text_cut(key, 253));
    return 0;
}

static int fetch_from_cloud(Pass *pass, const Cloud *cloud, const Upgrade *upgrade, const char *node, Script *out,
                            Error *err) {
    KubeReply found;
    int r = kube_call(pass->kube, &(KubeRequest){.kind = &kind_node, .name = node, .metadata_only = true}, &found, err);
    if (r < 0)
        return r;
    CloudRequest request = {
        .service = CLOUD_PROVISION,
        .path = CLOUD_CLUSTER "/nodes/{}/upgrade/kubernetes?version={}",
        .values = {node_cloud_id(node, scan_path(found.body, "metadata.labels")), upgrade->target_text + 1},
        .reply_limit = SCRIPT_LIMIT,
    };
    HttpReply reply;
    r = cloud_call(pass->http, cloud, &request, &reply, err);
    if (r < 0)
        return r;
    *out = (Script){reply.body, reply.size};
    return reply.size > 0 ? 0 : error_set(err, -ENOENT, "the cloud sent an empty script");
}

int script_fetch(Pass *pass, const Cloud *cloud, const Upgrade *upgrade, const char *node, Script *out, Error *err) {
    if (!upgrade->config_map && !cloud_has(cloud, CLOUD_PROVISION))
        return error_set(err, -ENOTCONN, "name a ConfigMap in spec.scriptRef, or give the agent %s",
                         cloud_variable(CLOUD_PROVISION));
    if (!upgrade->config_map)
        return fetch_from_cloud(pass, cloud, upgrade, node, out, err);
    cJSON *config_map;
    int r = kube_get(pass->kube, &kind_config_map, HOME_NAMESPACE, upgrade->config_map, &config_map, err);
    if (r < 0)
        return r;
    r = script_from_config_map(config_map, upgrade->config_map_key, out, err);
    return r < 0 ? error_wrap(err, r, "ConfigMap " HOME_NAMESPACE "/%s", upgrade->config_map) : 0;
}
