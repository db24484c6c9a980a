#include "api.h"
#include "base/clock.h"
#include "base/text.h"
#include "containership/home.h"
#include "net/server.h"
#include "token.h"
#include <sys/stat.h>

#define PORT_VARIABLE "CONTAINERSHIP_CLOUD_SERVER_PORT"

typedef struct Api {
    Runtime *runtime;
    const Settings *settings;
    Server *server;
} Api;

static Api api;

static void reply_json(ServerReply *reply, int status, const cJSON *body) {
    reply->status = status;
    reply->content_type = "application/json";
    json_append(&reply->body, body);
}

static void reply_error(ServerReply *reply, int status, const char *text) {
    reply_json(reply, status, json_make("{'error': %s}", text));
}

static bool authenticate(const char *authorization, ServerReply *reply) {
    CloudRequest request = {CLOUD_AUTH, .path = "/authenticate", .authorization = authorization,
                            .reply_limit = 1 << 20};
    Error err;
    int r = text_empty(authorization)
                ? -EACCES
                : cloud_call(runtime_http(api.runtime), &api.settings->cloud, &request, NULL, &err);
    if (r < 0 && r != -EACCES)
        log_warn("cannot check a caller: %s", err.text);
    if (r < 0)
        reply_error(reply, 401, "the auth service did not accept the Authorization header");
    return r >= 0;
}

static void serve_metadata(const char *authorization, ServerReply *reply) {
    if (!authenticate(authorization, reply))
        return;
    struct stat program;
    const Cloud *cloud = &api.settings->cloud;
    const cJSON *build = json_make("{'git_describe': %s, 'git_commit': '', 'timestamp': %s}", WATCHBILL_VERSION,
                                   time_format(stat("/proc/self/exe", &program) == 0 ? program.st_mtime : 0));
    reply_json(
        reply, 200,
        json_make("{'containership': {'cluster_id': %s, 'organization_id': %s, 'build_info': %p}, 'timestamp': %s}",
                  text_or(cloud->cluster, ""), text_or(cloud->organization, ""), build, time_format(clock_wall())));
}

/* This one write needs no Lease: it only records the request, and repeating it changes nothing. */
static int record_termination(Error *err) {
    Kube *kube = runtime_kube(api.runtime);
    cJSON *home;
    int r = kube_get(kube, &kind_namespace, NULL, HOME_NAMESPACE, &home, err);
    if (r < 0 || object_annotation(home, TERMINATING_ANNOTATION))
        return r;
    if (runtime_options(api.runtime)->dry_run || !runtime_able(api.runtime))
        return error_set(err, -EAGAIN, "this cloudsyncd is idle, in a dry run, or beside the original; see its log");
    KubeRequest request = {KUBE_MERGE_PATCH, &kind_namespace, .name = HOME_NAMESPACE,
                           .uid = json_string(home, "metadata.uid"),
                           .body = json_make("{'metadata': {'annotations': {%s: %s}}}", TERMINATING_ANNOTATION,
                                             time_format(clock_wall()))};
    return kube_call(kube, &request, NULL, err);
}

static void serve_terminate(const char *authorization, ServerReply *reply) {
    Error err;
    int r = token_may_terminate(authorization, api.settings->cluster_claim, api.settings->cloud.cluster, clock_wall(),
                                &err);
    if (r < 0)
        return reply_error(reply, r == -EBADMSG ? 500 : 401, err.text);
    if (!authenticate(authorization, reply))
        return;
    if (record_termination(&err) < 0) {
        log_warn("cannot record a termination: %s", err.text);
        return reply_error(reply, 503, err.text);
    }
    log_warn("accepted a request to terminate");
    reply->status = 202;
}

static void handle(UNUSED void *context, const ServerRequest *request, ServerReply *reply) {
    bool terminate = text_equal(request->path, "/terminate") && !text_empty(api.settings->cluster_claim);
    const char *method = terminate ? "DELETE" : "GET";
    if (!terminate && !text_equal(request->path, "/metadata"))
        return reply_error(reply, 404, "there is no such route, or it is switched off");
    if (!text_equal(request->method, method)) {
        VEC_PUSH(&reply->headers, arena_printf("Allow: %s", method));
        return reply_error(reply, 405, arena_printf("this route takes only %s", method));
    }
    (terminate ? serve_terminate : serve_metadata)(server_header(request, "Authorization"), reply);
}

int api_setup(Settings *settings, Error *err) {
    const char *port = text_trim(getenv(PORT_VARIABLE)), *origin = "--api-address";
    bool has_auth = cloud_has(&settings->cloud, CLOUD_AUTH);
    if (!settings->api_address && has_auth && !text_empty(port)) {
        settings->api_address = arena_printf(":%s", port);
        origin = PORT_VARIABLE;
    }
    bool on = !text_empty(settings->api_address);
    if (!text_empty(settings->cluster_claim) && (!on || !settings->cloud.cluster))
        return error_set(err, -EINVAL,
                         "--terminate-cluster-claim needs --api-address and CONTAINERSHIP_CLOUD_CLUSTER_ID; set both");
    if (on && !has_auth)
        return error_set(err, -EINVAL, "--api-address: callers are checked by the auth service; set %s",
                         cloud_variable(CLOUD_AUTH));
    int r = on ? server_check_address(settings->api_address, err) : 0;
    return r < 0 ? error_wrap(err, r, "%s", origin) : 0;
}

int api_start(Runtime *runtime, const Settings *settings, Error *err) {
    if (text_empty(settings->api_address))
        return 0;
    api = (Api){runtime, settings};
    int r = server_listen(&(ServerOptions){settings->api_address, handle, .body_limit = 64 << 10}, &api.server, err);
    if (r >= 0)
        log_info("serving /metadata%s on %s", text_empty(settings->cluster_claim) ? "" : " and /terminate",
                 server_address(api.server));
    return r;
}

void api_stop(UNUSED Runtime *runtime) {
    server_stop(api.server);
}
