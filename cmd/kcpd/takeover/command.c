/* Every step is first tried as a dry run on the server, so a take-over that cannot finish does not begin. The CRDs
 * come first: their rules then hold before the webhooks go. */
#include "takeover/takeover.h"

#include "base/flags.h"
#include "base/log.h"
#include "base/text.h"
#include "base/yaml.h"
#include "kube/client.h"
#include "model/api.h"
#include "observe/observe.h"

#define ADMISSION "admissionregistration.k8s.io/v1"
enum { EXIT_USAGE = 2 };

typedef struct Options {
    const char *kubeconfig, *context, *namespace;
    bool dry_run;
} Options;

typedef VEC(KubeRequest) Steps;

static const Flag flags[] = {
    {"kubeconfig", flag_string, offsetof(Options, kubeconfig), NULL,
     "Credentials of an administrator of the management cluster"},
    {"context", flag_string, offsetof(Options, context), NULL, "The kubeconfig's context"},
    {"original-namespace", flag_string, offsetof(Options, namespace), ORIGINAL_NAMESPACE,
     "Where Cluster API's provider is deployed"},
    {"dry-run", flag_bool, offsetof(Options, dry_run), "false", "Check and print the steps, and change nothing"},
    {0},
};

static int plan_crd(Kube *kube, const char *manifest, Steps *steps, Error *err) {
    cJSON *ours, *existing, *changed;
    int r = yaml_parse("built-in CRD", manifest, strlen(manifest), &ours, err);
    if (r >= 0)
        r = fetch_optional(kube, &(KubeRequest){.kind = &kind_crd, .name = name_of(ours)}, &existing, err);
    if (r < 0 || !takeover_is_due(existing))
        return r;
    r = takeover_crd(existing, ours, &changed, err);
    if (r >= 0)
        VEC_PUSH(steps,
                 (KubeRequest){KUBE_UPDATE, &kind_crd, .name = name_of(ours), .body = changed, .metadata_only = true});
    return r;
}

/* One that runs on elsewhere would act beside kcpd, which stands by only for the Deployment that it knows. */
static int check_no_other_original(Kube *kube, const Options *options, Error *err) {
    cJSON *deployments = NULL;
    int r = kube_list(kube,
                      &(KubeRequest){.kind = &kind_deployment,
                                     .label_selector = "cluster.x-k8s.io/provider=control-plane-kubeadm",
                                     .metadata_only = true},
                      &deployments, err);
    JSON_EACH(deployment, deployments) {
        const char *namespace = json_string(deployment, "metadata.namespace");
        if (!text_equal(namespace, options->namespace) || !text_equal(name_of(deployment), ORIGINAL_DEPLOYMENT))
            return error_set(err, -EEXIST,
                             "Cluster API's provider is deployed as %s/%s; name its namespace with "
                             "--original-namespace, or delete that Deployment first",
                             namespace, name_of(deployment));
    }
    return r;
}

static int plan_steps(Kube *kube, const Options *options, Steps *steps, Error *err) {
    static const Kind mutating = {ADMISSION, "MutatingWebhookConfiguration", "mutatingwebhookconfigurations"};
    static const Kind validating = {ADMISSION, "ValidatingWebhookConfiguration", "validatingwebhookconfigurations"};
    const KubeRequest leftovers[] = {
        {.kind = &mutating, .name = "capi-kubeadm-control-plane-mutating-webhook-configuration"},
        {.kind = &validating, .name = "capi-kubeadm-control-plane-validating-webhook-configuration"},
        {.kind = &kind_deployment, .namespace = options->namespace, .name = ORIGINAL_DEPLOYMENT},
    };
    int r = plan_crd(kube, control_plane_crd, steps, err);
    if (r >= 0)
        r = plan_crd(kube, control_plane_template_crd, steps, err);
    ARRAY_EACH(leftover, leftovers) {
        cJSON *object = NULL;
        if (r >= 0)
            r = fetch_optional(kube, leftover, &object, err);
        /* In the foreground, the Deployment stays until its pods are gone, and kcpd stands by that long. */
        if (object && !is_deleting(object))
            VEC_PUSH(steps,
                     (KubeRequest){KUBE_DELETE, leftover->kind, leftover->namespace, leftover->name,
                                   .uid = uid_of(object), .propagation = leftover->namespace ? "Foreground" : NULL});
    }
    return r;
}

static int run_steps(Kube *kube, const Steps *steps, bool rehearsal, Error *err) {
    VEC_EACH(step, steps) {
        KubeRequest request = *step;
        request.server_dry_run = rehearsal;
        int r = kube_call(kube, &request, NULL, err);
        if (r < 0)
            return r;
        printf("%s: %s\n", rehearsal ? "checked" : "done", kube_request_describe(step));
    }
    return 0;
}

static int take_over(Loop *loop, const KubeConfig *config, const Options *options, Error *err) {
    AUTO(kube_release) Kube *kube = NULL;
    Steps steps = {0};
    int r = kube_new(loop, config, &(KubeOptions){.program = "kcpd"}, &kube, err);
    if (r >= 0)
        r = check_no_other_original(kube, options, err);
    if (r >= 0)
        r = plan_steps(kube, options, &steps, err);
    if (r >= 0)
        r = run_steps(kube, &steps, true, err);
    if (r >= 0 && !options->dry_run)
        r = run_steps(kube, &steps, false, err);
    if (r >= 0 && steps.count == 0)
        puts("There is nothing to take over.");
    return r;
}

static int fail(const Error *err, int status) {
    fprintf(stderr, "kcpd take-over: %s\n", err->text);
    return status;
}

int takeover_main(int argc, char **argv) {
    ARENA_SCOPE(arena);
    Options options = {0};
    const FlagSet set = {flags, &options};
    CommandLine line;
    KubeConfig config;
    Error err;
    log_setup("kcpd", LOG_TEXT, 0);
    if (flags_parse(&set, 1, argc, argv, &line, &err) < 0)
        return fail(&err, EXIT_USAGE);
    if (line.help || line.version || line.arguments.count > 0) {
        puts("Takes the KubeadmControlPlane CRDs over from Cluster API's provider, and removes it.\n\nUsage: kcpd "
             "take-over [flags]\n");
        flags_print_help(stdout, &set, 1);
        return line.help ? EXIT_SUCCESS : EXIT_USAGE;
    }
    if (kubeconfig_load(options.kubeconfig, options.context, &config, &err) < 0)
        return fail(&err, EXIT_USAGE);
    Loop *loop;
    if (loop_new("io", &loop, &err) < 0)
        return fail(&err, EXIT_FAILURE);
    int r = take_over(loop, &config, &options, &err);
    loop_free(loop);
    return r < 0 ? fail(&err, EXIT_FAILURE) : EXIT_SUCCESS;
}
