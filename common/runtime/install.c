/* Brings the daemon's CRDs up to date before its caches fill. It is a controller like any other, so its writes are
 * fenced, retried and shown by --dry-run. Whichever replica leads a shard runs it, since no shard can work without
 * them; a lock on the resourceVersion settles a race. */
#include "runtime/private.h"

#include "base/text.h"
#include "base/yaml.h"

#define ESTABLISH_POLL (25 * MSEC)

typedef struct Report {
    Runtime *runtime;
    bool current;
    Error problem;
} Report;

static void take_report(void *context) {
    const Report *report = context;
    Runtime *runtime = report->runtime;
    runtime->crd_problem = report->problem;
    if (report->current) {
        runtime->crds_current = true;
        runtime->crd_requested = 0;
        VEC_EACH(informer, &runtime->informers)
            if ((*informer)->watch)
                watch_retry((*informer)->watch, false);
    }
    review_soon(runtime);
}

static int report_failure(Pass *pass, int result, Error *err) {
    if (result == KUBE_FORBIDDEN)
        error_prefix(err,
                     "allow this account to manage its CRDs, or install them yourself and pass --install-crds=false");
    if (result < 0)
        loop_call(pass->runtime->loop, take_report, &(Report){pass->runtime, false, *err});
    return result;
}

static int finish_write(Pass *pass, void *name, int result, UNUSED const KubeReply *reply, Error *err) {
    if (result == 0)
        log_info("installed the CRD %s", (const char *)name);
    return report_failure(pass, result, err);
}

/* Returns 1 if the CRD is current and established. */
static int plan_crd(Pass *pass, const CrdSpec *spec, Error *err) {
    cJSON *wanted, *existing, *body;
    int r = yaml_parse("built-in CRD", spec->manifest, strlen(spec->manifest), &wanted, err);
    if (r < 0)
        return r;
    const char *name = json_string(wanted, "metadata.name");
    r = kube_get(pass->kube, &kind_crd, NULL, name, &existing, err);
    if (r < 0 && r != KUBE_NOT_FOUND)
        return r;
    CrdStep step = crd_plan(wanted, existing, spec->keep_foreign, &body);
    if (step == CRD_KEEP)
        return crd_established(existing);
    KubeVerb verb = step == CRD_CREATE ? KUBE_CREATE : KUBE_UPDATE;
    Action *action = pass_write(pass, "install-crd",
                                (KubeRequest){verb, &kind_crd, .name = name, .body = body, .metadata_only = true});
    action->params = (void *)name;
    action->finish = finish_write;
    action->batch = 1;
    return 0;
}

static int reconcile_crds(Pass *pass, Error *err) {
    bool current = true;
    const DaemonSpec *daemon = pass->runtime->spec;
    bool withheld = daemon->withholds_crds && daemon->withholds_crds();
    for (const CrdSpec *spec = daemon->crds; !withheld && spec->manifest; spec++) {
        int r = plan_crd(pass, spec, err);
        if (r < 0)
            return report_failure(pass, r, err);
        current &= r > 0;
    }
    if (current || pass->dry_run) {
        loop_call(pass->runtime->loop, take_report, &(Report){pass->runtime, true});
        return 0;
    }
    /* A CRD whose names clash with another's is never established, so ask less and less often. */
    pass_requeue(pass, backoff_delay(ESTABLISH_POLL, 5 * SECOND, pass->runtime->crd_polls++ / 4));
    return 0;
}

int installer_register(Runtime *runtime, Error *err) {
    if (!runtime->spec->crds || !runtime->options.install_crds || runtime->stands_alone)
        return 0;
    ControllerSpec spec = {.name = "install-crds", .reconcile = reconcile_crds, .max_backoff = 5 * SECOND};
    int r = runtime_register(runtime, &spec, err);
    runtime->crd_installer = runtime_controller(runtime, spec.name);
    return r;
}

bool installer_done(Runtime *runtime) {
    if (!runtime->crd_installer || runtime->crds_current)
        return true;
    if (!runtime->crd_requested) {
        unsigned shard = (unsigned)__builtin_ctzll(runtime->held);
        runtime->crd_requested = shard_bit(shard);
        runtime->crd_polls = 0;
        controller_enqueue(runtime->crd_installer, arena_printf("/shard-%u", shard), shard);
    }
    return false;
}
