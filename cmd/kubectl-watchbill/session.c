#include "session.h"

#include "base/clock.h"
#include "base/text.h"
#include "base/yaml.h"
#include "output.h"
#include <signal.h>

/* However short --timeout is, an object is looked at once. */
#define LEAST_TIME (10 * SECOND)

/* In a pod, a daemon prefers the pod's credentials to this file. kubectl does not, and we must reach its cluster. */
static const char *home_kubeconfig(void) {
    const char *home = getenv("HOME"), *path = arena_printf("%s/.kube/config", text_or(home, ""));
    return text_empty(getenv("KUBECONFIG")) && !text_empty(home) && access(path, F_OK) == 0 ? path : NULL;
}

/* A broken socket must not end the process, while a closed stdout should. */
static int start_loop(Loop **loop, Error *err) {
    sigset_t broken_pipe, before;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);
    int r = loop_new("io", loop, err);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return r;
}

int session_open(Session *session, const Options *options, Error *err) {
    *session = (Session){options, .deadline = options->timeout ? clock_now() + options->timeout : NEVER};
    KubeConfig config;
    int r = kubeconfig_load(text_or(options->kubeconfig, home_kubeconfig()), options->context, &config, err);
    if (r < 0)
        return r;
    session->context_namespace = config.namespace;
    r = start_loop(&session->loop, err);
    return r < 0 ? r : kube_new(session->loop, &config, &(KubeOptions){"kubectl-watchbill"}, &session->kube, err);
}

void session_close(Session *session) {
    if (session->kube)
        kube_free(session->kube);
    if (session->loop)
        loop_free(session->loop);
}

const char *session_namespace(const Session *session, const Resource *resource) {
    const Options *options = session->options;
    return options->all_namespaces ? NULL : options->namespace ?: resource->home ?: session->context_namespace;
}

KubeRequest session_request(const Session *session, KubeRequest request) {
    uint64_t now = clock_now(), left = session->deadline > now ? session->deadline - now : 0;
    request.timeout = MIN(MAX(left, LEAST_TIME), session->options->request_timeout ?: HOUR);
    return request;
}

int session_get(const Session *session, ObjectRef ref, cJSON **object, Error *err) {
    KubeRequest request = session_request(session, (KubeRequest){KUBE_GET, ref.kind, ref.namespace, ref.name});
    return kube_fetch(session->kube, &request, object, err);
}

int session_list(const Session *session, KubeRequest request, cJSON **items, Error *err) {
    request = session_request(session, request);
    return kube_list(session->kube, &request, items, err);
}

int session_patch(const Session *session, const Target *target, KubeVerb verb, const cJSON *patch, const char *version,
                  Error *err) {
    DryRun dry_run = session->options->dry_run;
    ObjectRef ref = target->ref;
    KubeRequest request = {
        verb,          ref.kind,       ref.namespace,      ref.name,
        .body = patch, .uid = ref.uid, .version = version, .server_dry_run = dry_run == DRY_RUN_SERVER};
    request = session_request(session, request);
    return dry_run == DRY_RUN_CLIENT ? 0 : kube_call(session->kube, &request, NULL, err);
}

static Target make_target(const Session *session, const Resource *resource, const cJSON *object) {
    ObjectRef ref = object_ref(resource->kind, object);
    const char *where = session->options->all_namespaces ? arena_printf(" in %s", ref.namespace) : "";
    return (Target){resource, object, ref, arena_printf("%s/%s%s", resource_word(resource), ref.name, where)};
}

static int add_targets(const Session *session, const Mention *mention, Targets *targets, Error *err) {
    const Kind *kind = mention->resource->kind;
    const char *namespace = session_namespace(session, mention->resource), *selector = session->options->selector;
    cJSON *found = NULL;
    if (mention->name) {
        int r = session_get(session, (ObjectRef){kind, namespace, mention->name}, &found, err);
        if (r >= 0)
            VEC_PUSH(targets, make_target(session, mention->resource, found));
        return r;
    }
    int r = session_list(session, (KubeRequest){KUBE_GET, kind, namespace, .label_selector = selector}, &found, err);
    if (r < 0)
        return r;
    if (!json_first(found))
        return error_set(err, KUBE_NOT_FOUND, "there is no %s in %s%s%s", kind->name,
                         namespace ? arena_printf("namespace %s", namespace) : "any namespace",
                         selector ? " that matches " : "", text_or(selector, ""));
    JSON_EACH(object, found)
        VEC_PUSH(targets, make_target(session, mention->resource, object));
    return 0;
}

int session_targets(const Session *session, Targets *out, Error *err) {
    VEC_EACH(mention, &session->options->mentions) {
        int r = add_targets(session, mention, out, err);
        if (r < 0)
            return r;
    }
    return 0;
}

Outcome report_change(const Session *session, const Target *target, const char *what) {
    static const char *const notes[] = {
        [DRY_RUN_NONE] = "", [DRY_RUN_CLIENT] = " (dry run)", [DRY_RUN_SERVER] = " (server dry run)"};
    say("%s %s%s", target->label, what, notes[session->options->dry_run]);
    return OUTCOME_DONE;
}

Outcome report_error(const Error *err) {
    complain("error: %s", err->text);
    return OUTCOME_ERROR;
}

void print_document(const Session *session, const cJSON *document) {
    bool json = session->options->format == FORMAT_JSON;
    const char *text = json ? json_print_pretty(document) : yaml_print(document);
    printf("%s%s%s", json ? "" : "---\n", text, text_ends_with(text, "\n") ? "" : "\n");
}
