/* The cloud's settings, URLs and calls. */
#include "containership/cloud.h"
#include "base/clock.h"
#include "base/text.h"
#include <ctype.h>
#include <curl/curl.h>

#define ORGANIZATION_VARIABLE "CONTAINERSHIP_CLOUD_ORGANIZATION_ID"
#define CLUSTER_VARIABLE "CONTAINERSHIP_CLOUD_CLUSTER_ID"
#define KEY_VARIABLE "CONTAINERSHIP_CLOUD_CLUSTER_API_KEY"
#define INTERVAL_VARIABLE "CONTAINERSHIP_CLOUD_SYNC_INTERVAL_SEC"

const char *cloud_variable(CloudService service) {
    static const char *const variables[CLOUD_SERVICE_COUNT] = {
        [CLOUD_API] = "CONTAINERSHIP_CLOUD_API_BASE_URL",
        [CLOUD_AUTH] = "CONTAINERSHIP_CLOUD_AUTH_BASE_URL",
        [CLOUD_PROVISION] = "CONTAINERSHIP_CLOUD_PROVISION_BASE_URL",
    };
    return variables[service];
}

bool cloud_has(const Cloud *cloud, CloudService service) {
    return cloud->base_urls[service];
}

int cloud_parse_interval(const char *text, uint64_t *usec, Error *err) {
    bool bare = !text_empty(text) && text[strspn(text, "0123456789.")] == '\0';
    uint64_t interval;
    if (duration_parse(bare ? arena_printf("%ss", text) : text_or(text, ""), &interval, NULL) < 0 || interval < MSEC ||
        interval > 366 * 24 * HOUR)
        return error_set(err, -EINVAL, "\"%s\" is no interval from 1ms to a year; write 30, 30s or 2m",
                         text_cut(text, 64));
    *usec = interval;
    return 0;
}

static int read_setting(const char *variable, const char **out, Error *err) {
    const char *value = text_trim(getenv(variable));
    if (strlen(value) > CLOUD_SETTING_LIMIT)
        return error_set(err, -EINVAL, "%s is longer than %d bytes", variable, CLOUD_SETTING_LIMIT);
    for (const char *c = value; *c; c++)
        if (iscntrl((unsigned char)*c))
            return error_set(err, -EINVAL, "%s holds a control character; write it on one line", variable);
    *out = text_or(value, NULL);
    return 0;
}

static bool is_plain_url(const char *url) {
    if (strpbrk(url, "@?#") || (text_empty(text_after(url, "https://")) && text_empty(text_after(url, "http://"))))
        return false;
    CURLU *parsed = curl_url();
    bool valid = parsed && curl_url_set(parsed, CURLUPART_URL, url, 0) == CURLUE_OK;
    curl_url_cleanup(parsed);
    return valid;
}

/* The error leaves the value out, as it may hold a password. */
static int read_base_url(CloudService service, const char **out, Error *err) {
    int r = read_setting(cloud_variable(service), out, err);
    if (r < 0 || !*out)
        return r;
    if (!is_plain_url(*out))
        return error_set(err, -EINVAL, "%s is no base URL; write https://host[:port][/path], with no login or query",
                         cloud_variable(service));
    size_t size = strlen(*out);
    while ((*out)[size - 1] == '/')
        size--;
    *out = arena_copy(*out, size);
    return 0;
}

int cloud_from_environment(Cloud *out, Error *err) {
    *out = (Cloud){0};
    for (CloudService service = 0; service < CLOUD_SERVICE_COUNT; service++) {
        int r = read_base_url(service, &out->base_urls[service], err);
        if (r < 0)
            return r;
    }

    CloudService keyed = cloud_has(out, CLOUD_API) ? CLOUD_API : CLOUD_PROVISION;
    const struct {
        const char *variable, **value;
    } settings[] = {
        {ORGANIZATION_VARIABLE, &out->organization}, {CLUSTER_VARIABLE, &out->cluster}, {KEY_VARIABLE, &out->key}};
    ARRAY_EACH(setting, settings) {
        int r = read_setting(setting->variable, setting->value, err);
        if (r < 0)
            return r;
        if (!*setting->value && cloud_has(out, keyed))
            return error_set(err, -EINVAL, "%s is set, so set %s too", cloud_variable(keyed), setting->variable);
    }

    int r = cloud_parse_interval(text_or(text_trim(getenv(INTERVAL_VARIABLE)), "30"), &out->sync_interval, err);
    return r < 0 ? error_wrap(err, r, INTERVAL_VARIABLE) : 0;
}

static int append_value(Buf *url, const char *value, Error *err) {
    bool in_query = strchr(buf_text(url), '?');
    if (strlen(value) > CLOUD_VALUE_LIMIT)
        return error_set(err, -EINVAL, "what follows %s is longer than %d bytes", buf_text(url), CLOUD_VALUE_LIMIT);
    if (!in_query && (text_empty(value) || text_equal(value, ".") || text_equal(value, "..")))
        return error_set(err, -EINVAL, "\"%s\" is no id that can follow %s", value, buf_text(url));
    buf_puts(url, url_escape(value));
    return 0;
}

int cloud_url(const Cloud *cloud, const CloudRequest *request, const char **url, Error *err) {
    if (!cloud_has(cloud, request->service))
        return error_set(err, -ENOTCONN, "%s is not set", cloud_variable(request->service));
    AUTO(buf_release) Buf text = {0};
    buf_printf(&text, "%s/v3", cloud->base_urls[request->service]);
    size_t used = 0;
    for (const char *at = request->path; *at;) {
        const char *rest, *value;
        if ((rest = text_after(at, "{organization}")))
            value = cloud->organization;
        else if ((rest = text_after(at, "{cluster}")))
            value = cloud->cluster;
        else if ((rest = text_after(at, "{}")) && used < COUNT(request->values))
            value = request->values[used++];
        else {
            buf_append(&text, at++, 1);
            continue;
        }
        int r = append_value(&text, text_or(value, ""), err);
        if (r < 0)
            return r;
        at = rest;
    }
    *url = arena_strdup(buf_text(&text));
    return 0;
}

static int check_status(const CloudRequest *request, int status, Error *err) {
    if (status >= 200 && status < 300)
        return 0;
    if (status == 401 || status == 403)
        return error_set(err, -EACCES, "the cloud answered %d%s", status,
                         request->authorization ? "" : "; check " KEY_VARIABLE);
    if (status >= 300 && status < 400)
        return error_set(err, -EIO, "the cloud answered %d, and redirects are not followed; check %s", status,
                         cloud_variable(request->service));
    return error_set(err, status == 404 ? -ENOENT : -EIO, "the cloud answered %d", status);
}

/* libcurl's own texts hold timings, which would make one cause read differently at each try. */
static int explain_failure(int code, size_t reply_limit, Error *err) {
    if (code == -EFBIG)
        return error_set(err, code, "the reply is larger than the limit of %zu bytes", reply_limit);
    if (code == -ECONNREFUSED || code == -ECONNRESET || code == -ETIMEDOUT)
        return error_set(err, code, "no answer: %m");
    return code;
}

static int name_request(const Cloud *cloud, const CloudRequest *request, int code, Error *err) {
    const char *url = "";
    cloud_url(cloud, request, &url, NULL);
    return error_wrap(err, code, "%s %s", text_or(request->method, "GET"), url);
}

int cloud_call(Http *http, const Cloud *cloud, const CloudRequest *request, HttpReply *reply, Error *err) {
    HttpReply unwanted;
    if (!reply)
        reply = &unwanted;
    *reply = (HttpReply){0};
    HttpRequest sent = {
        .method = request->method,
        .body = request->body ? json_print(request->body) : NULL,
        .reply_limit = request->reply_limit ? request->reply_limit : CLOUD_REPLY_LIMIT,
    };
    int r = cloud_url(cloud, request, &sent.url, err);
    if (r < 0)
        return r;
    VEC_PUSH(&sent.headers, request->authorization ? arena_printf("Authorization: %s", request->authorization)
                                                   : arena_printf("Authorization: JWT %s", text_or(cloud->key, "")));
    VEC_PUSH(&sent.headers, "Content-Type: application/json");

    r = http_call(http, &sent, reply, err);
    r = r < 0 ? explain_failure(r, sent.reply_limit, err) : check_status(request, reply->status, err);
    return r < 0 ? name_request(cloud, request, r, err) : 0;
}

int cloud_fetch(Http *http, const Cloud *cloud, const CloudRequest *request, cJSON **out, Error *err) {
    HttpReply reply;
    int r = cloud_call(http, cloud, request, &reply, err);
    if (r < 0)
        return r;
    r = json_parse(reply.body, reply.size, out, err);
    return r < 0 ? name_request(cloud, request, error_wrap(err, r, "the reply is not JSON"), err) : 0;
}

int cloud_list(Http *http, const Cloud *cloud, const CloudRequest *request, cJSON **out, Error *err) {
    int r = cloud_fetch(http, cloud, request, out, err);
    if (r < 0 || cJSON_IsArray(*out))
        return r;
    return name_request(cloud, request, error_set(err, -EBADMSG, "the reply is not a JSON array"), err);
}
