/* Defaults are applied in memory only. Values that cloudpods-operator saved into a spec count as the user's. */
#include "model/spec.h"

#include "base/text.h"
#include "kube/names.h"
#include "model/data.h"
#include "pki/certificate.h"
#include <ctype.h>

/* Leaves room in a Service's name for the longest component's. */
enum { CLUSTER_NAME_LIMIT = 37, CUSTOM_ZONE_LIMIT = 64 };

const Kind kind_onecloud_cluster = {"onecloud.yunion.io/v1alpha1", "OnecloudCluster", "onecloudclusters", true};

static bool is_unset(const cJSON *value) {
    return !value || (cJSON_IsString(value) && !*value->valuestring) ||
           (cJSON_IsNumber(value) && value->valuedouble == 0) || (cJSON_IsArray(value) && !value->child);
}

void fill_defaults(cJSON *target, const cJSON *defaults) {
    JSON_EACH(fallback, defaults) {
        cJSON *value = json_member(target, fallback->string);
        if (is_unset(value))
            json_set_member(target, fallback->string, json_copy(fallback));
        else if (cJSON_IsObject(value) && cJSON_IsObject(fallback))
            fill_defaults(value, fallback);
    }
}

cJSON *spec_with_defaults(const cJSON *cluster) {
    cJSON *spec = json_make("{}");
    json_merge(spec, json_get(cluster, "spec") ?: json_make("{}"));
    fill_defaults(spec, data_get(DATA_CATALOGUE, "defaults"));
    JSON_EACH(proxy, json_get(spec, "regionDNS.proxies"))
        if (cJSON_IsObject(proxy))
            fill_defaults(proxy, json_first(data_get(DATA_CATALOGUE, "defaults.regionDNS.proxies")));
    const char *region = json_string(cluster, "status.region.RegionId");
    if (!text_empty(region))
        json_set_string(spec, "region", region);
    return spec;
}

const char *lower_case(const char *text) {
    char *lower = arena_strdup(text_or(text, ""));
    for (char *c = lower; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return lower;
}

bool is_host(const char *text) {
    const char *lower = lower_case(text);
    return certificate_name_is_address(lower) || name_check_subdomain(lower, NULL) == 0;
}

const char *url_host(const char *host) {
    return host && strchr(host, ':') ? arena_printf("[%s]", host) : host;
}

static int check_server(const cJSON *spec, const char *name, Error *err) {
    const cJSON *server = json_member(spec, name);
    int64_t port = json_int(server, "port", 0);
    /* Compose names its containers with underscores too. */
    if (!is_host(text_replace(json_string(server, "host"), "_", "-")))
        return error_set(err, -EINVAL, "set spec.%s.host to a host name or an IP address, with no port", name);
    if (port < 1 || port > UINT16_MAX)
        return error_set(err, -EINVAL, "set spec.%s.port to a number from 1 to 65535", name);
    return 0;
}

/* These go into config files that have no quoting. */
static int check_word(const char *field, const cJSON *value, Error *err) {
    bool word = cJSON_IsString(value) && *value->valuestring;
    for (const char *c = word ? value->valuestring : ""; *c; c++)
        word &= (unsigned char)*c > ' ' && !strchr("{}#\"\\", *c);
    return word ? 0 : error_set(err, -EINVAL, "spec.%s must be one word, with none of {}#\"\\", field);
}

static int check_words(const cJSON *spec, Error *err) {
    int r = check_word("region", json_get(spec, "region"), err);
    r = r ?: check_word("regionServer.dnsDomain", json_get(spec, "regionServer.dnsDomain"), err);
    const cJSON *proxies = json_get(spec, "regionDNS.proxies");
    bool shaped = cJSON_IsArray(proxies);
    JSON_EACH(proxy, proxies)
        shaped &= cJSON_IsArray(json_get(proxy, "to"));
    if (r == 0 && !shaped)
        return error_set(err, -EINVAL, "spec.regionDNS.proxies must be a list like [{from: ., to: [192.0.2.53]}]");
    JSON_EACH(proxy, proxies) {
        r = r ?: check_word("regionDNS.proxies[].from", json_get(proxy, "from"), err);
        JSON_EACH(target, json_get(proxy, "to"))
            r = r ?: check_word("regionDNS.proxies[].to", target, err);
    }
    return r;
}

int spec_check(const char *cluster_name, const cJSON *spec, Error *err) {
    if (name_check_service(cluster_name, NULL) < 0 || strlen(cluster_name) > CLUSTER_NAME_LIMIT)
        return error_set(err, -EINVAL,
                         "the cluster's name starts the names of Services; use one of at most %d letters, digits and "
                         "dashes that starts with a letter",
                         CLUSTER_NAME_LIMIT);
    Strings zones = json_strings(spec, "customZones");
    if (zones.count > CUSTOM_ZONE_LIMIT)
        return error_set(err, -EINVAL, "spec.customZones has more than %d zones", CUSTOM_ZONE_LIMIT);
    VEC_EACH(zone, &zones)
        if (name_check_subdomain(*zone, err) < 0 || label_check_value(*zone, err) < 0)
            return error_wrap(err, -EINVAL, "spec.customZones");
    int r = check_server(spec, "mysql", err);
    if (r == 0 && !text_empty(json_string(spec, "clickhouse.host")))
        r = check_server(spec, "clickhouse", err);
    return r ?: check_words(spec, err);
}

int spec_check_product(const cJSON *spec, Error *err) {
    const char *product = json_string(spec, "productVersion");
    if (text_equal(product, "FullStack") || text_equal(product, "CMP") || text_equal(product, "Edge"))
        return 0;
    return error_set(err, -EINVAL, "spec.productVersion is \"%s\"; use FullStack, CMP or Edge", text_cut(product, 60));
}

int spec_check_endpoint(const cJSON *spec, Error *err) {
    if (is_host(json_string(spec, "loadBalancerEndpoint")))
        return 0;
    return error_set(err, -EINVAL,
                     "set spec.loadBalancerEndpoint to the platform's public host name or IP address, with no scheme "
                     "or port");
}

static cJSON *clear_block(const cJSON *block, int depth) {
    cJSON *patch = json_make("{}");
    JSON_EACH(member, cJSON_IsObject(block) ? block : NULL) {
        const char *key = member->string;
        if (text_equal(key, "tag") || text_equal(key, "imageName") || text_equal(key, "repository")) {
            if (!is_unset(member) && cJSON_IsString(member))
                json_set_member(patch, key, cJSON_CreateString(""));
        } else if (depth > 0 && isupper((unsigned char)*key)) { /* a side container */
            json_set_member(patch, key, clear_block(member, depth - 1));
        }
    }
    return patch->child ? patch : NULL;
}

cJSON *spec_clear_overrides(const cJSON *spec) {
    cJSON *patch = json_make("{}");
    JSON_EACH(block, spec)
        if (!text_equal(block->string, "etcd"))
            json_set_member(patch, block->string, clear_block(block, 1));
    return patch->child ? patch : NULL;
}
