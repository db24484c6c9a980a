#include "kube/request.h"

#include "base/clock.h"
#include "base/text.h"

#define DEFAULT_TIMEOUT (30 * SECOND)
enum { REPLY_LIMIT = 256 << 20 };

static const struct {
    const char *word, *method, *content_type;
} verbs[] = {
    [KUBE_GET] = {"get", "GET", NULL},
    [KUBE_CREATE] = {"create", "POST", "Content-Type: application/json"},
    [KUBE_UPDATE] = {"update", "PUT", "Content-Type: application/json"},
    [KUBE_MERGE_PATCH] = {"patch", "PATCH", "Content-Type: application/merge-patch+json"},
    [KUBE_JSON_PATCH] = {"patch", "PATCH", "Content-Type: application/json-patch+json"},
    [KUBE_STRATEGIC_PATCH] = {"patch", "PATCH", "Content-Type: application/strategic-merge-patch+json"},
    [KUBE_APPLY] = {"apply", "PATCH", "Content-Type: application/apply-patch+yaml"},
    [KUBE_DELETE] = {"delete", "DELETE", "Content-Type: application/json"},
};

bool kube_request_writes(const KubeRequest *request) {
    return request->verb != KUBE_GET && !request->server_dry_run;
}

const char *kube_request_name(const KubeRequest *request) {
    return request->name ? request->name : json_string(request->body, "metadata.name");
}

static bool is_list(const KubeRequest *request) {
    return request->verb == KUBE_GET && !request->name && !request->path;
}

static bool is_watch(const KubeRequest *request) {
    return text_after(request->query, "watch=") != NULL;
}

char *kube_request_describe(const KubeRequest *request) {
    const char *word = verbs[request->verb].word;
    if (request->path || !request->kind)
        return arena_printf("%s %s", word, text_or(request->path, "nothing"));
    const char *namespace = request->kind->namespaced ? text_or(request->namespace, "") : "";
    if (is_list(request))
        return arena_printf("%s %s%s%s", is_watch(request) ? "watch" : "list", request->kind->plural,
                            *namespace ? " in " : "", namespace);
    return arena_printf("%s %s %s%s%s%s%s", word, request->kind->name, namespace, *namespace ? "/" : "",
                        text_or(kube_request_name(request), ""), request->subresource ? " " : "",
                        text_or(request->subresource, ""));
}

static bool is_segment(const char *text) {
    return !text_empty(text) && !text_equal(text, ".") && !text_equal(text, "..") && !strpbrk(text, "/%");
}

int kube_request_check(const KubeRequest *request, Error *err) {
    if (request->path)
        return 0;
    if (!request->kind)
        return error_set(err, KUBE_INVALID, "the request names neither a kind nor a path");
    bool collection = is_list(request) || (request->verb == KUBE_CREATE && !request->subresource);
    if (!collection && !is_segment(request->name))
        return error_set(err, KUBE_INVALID, "\"%s\" cannot be the name of an object", text_or(request->name, ""));
    bool everywhere = is_list(request) && text_empty(request->namespace);
    if (request->kind->namespaced && !everywhere && !is_segment(request->namespace))
        return error_set(err, KUBE_INVALID, "\"%s\" cannot be a namespace", text_or(request->namespace, ""));
    return 0;
}

static void add_parameter(Buf *url, const char *name, const char *value) {
    if (!text_empty(value))
        buf_printf(url, "%c%s=%s", strchr(url->data, '?') ? '&' : '?', name, url_escape(value));
}

static void add_resource_path(Buf *url, const KubeRequest *request) {
    const Kind *kind = request->kind;
    const char *version = strchr(kind->api_version, '/');
    if (version)
        buf_printf(url, "/apis/%s/%s", url_escape(arena_copy(kind->api_version, (size_t)(version - kind->api_version))),
                   url_escape(version + 1));
    else
        buf_printf(url, "/api/%s", url_escape(kind->api_version));
    if (kind->namespaced && !text_empty(request->namespace))
        buf_printf(url, "/namespaces/%s", url_escape(request->namespace));
    buf_printf(url, "/%s", url_escape(kind->plural));
    if (request->name && (request->verb != KUBE_CREATE || request->subresource))
        buf_printf(url, "/%s", url_escape(request->name));
    if (request->subresource)
        buf_printf(url, "/%s", url_escape(request->subresource));
}

static char *render_url(const KubeRequest *request, const char *default_field_manager) {
    AUTO(buf_release) Buf url = {0};
    if (request->path)
        buf_puts(&url, request->path);
    else
        add_resource_path(&url, request);
    if (!text_empty(request->query))
        buf_printf(&url, "%c%s", strchr(url.data, '?') ? '&' : '?', request->query);
    add_parameter(&url, "labelSelector", request->label_selector);
    add_parameter(&url, "fieldSelector", request->field_selector);
    if (request->verb != KUBE_GET && request->verb != KUBE_DELETE) {
        add_parameter(&url, "fieldManager", text_or(request->field_manager, default_field_manager));
        add_parameter(&url, "force", request->force && request->verb == KUBE_APPLY ? "true" : NULL);
        add_parameter(&url, "dryRun", request->server_dry_run ? "All" : NULL);
    }
    return arena_strdup(buf_text(&url));
}

static cJSON *delete_options(const KubeRequest *request) {
    cJSON *options = json_make("{'propagationPolicy': %s}", text_or(request->propagation, "Background"));
    if (request->uid || request->version)
        json_set(options, "preconditions",
                 json_make("{'uid': %s, 'resourceVersion': %s}", request->uid, request->version));
    if (request->immediately)
        json_set(options, "gracePeriodSeconds", json_new_int(0));
    if (request->server_dry_run)
        json_set(options, "dryRun", json_make("['All']"));
    return options;
}

static void add_precondition(cJSON *body, KubeVerb verb, const char *field, const char *value) {
    if (!value)
        return;
    if (verb == KUBE_JSON_PATCH) /* a failed `test` could not be told from a bad patch */
        cJSON_AddItemToArray(
            body, json_make("{'op': 'replace', 'path': %s, 'value': %s}", arena_printf("/metadata/%s", field), value));
    else
        json_set_member(json_ensure_object(body, "metadata"), field, cJSON_CreateString(value));
}

static const cJSON *render_body(const KubeRequest *request) {
    if (request->verb == KUBE_DELETE)
        return delete_options(request);
    if (!request->body || request->verb == KUBE_CREATE || (!request->uid && !request->version))
        return request->body;
    cJSON *body = json_copy(request->body);
    add_precondition(body, request->verb, "uid", request->uid);
    add_precondition(body, request->verb, "resourceVersion", request->version);
    return body;
}

static const char *accept_header(const KubeRequest *request) {
    if (!request->metadata_only)
        return "Accept: application/json";
    if (is_list(request) && !is_watch(request))
        return "Accept: application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";
    return "Accept: application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json";
}

HttpRequest kube_request_render(const KubeRequest *request, const char *default_field_manager) {
    HttpRequest http = {.method = verbs[request->verb].method,
                        .url = render_url(request, default_field_manager),
                        .timeout = request->timeout ? request->timeout : DEFAULT_TIMEOUT,
                        .reply_limit = REPLY_LIMIT,
                        .read_only = !kube_request_writes(request)};
    VEC_PUSH(&http.headers, accept_header(request));
    const cJSON *body = request->verb == KUBE_GET ? NULL : render_body(request);
    if (body) {
        http.body = json_print(body);
        VEC_PUSH(&http.headers, verbs[request->verb].content_type);
    }
    return http;
}
