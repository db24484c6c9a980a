/* Gates: single objects that can keep a daemon from working, such as the Deployment of the controller it replaces. */
#include "runtime/private.h"

#include "base/text.h"
#include "kube/names.h"

struct GateState {
    Gate gate;
    Runtime *runtime;
    const char *field_selector;
    Watch *watch;
    bool known;  /* it has been read at least once */
    bool fresh;  /* and since the last refresh */
    bool listed; /* the running list has shown the object */
    char *objection;
    char *problem; /* why it cannot be read */
};

void runtime_add_gate(Runtime *runtime, Gate gate) {
    GateState *state = arena_alloc(sizeof *state);
    *state = (GateState){gate, runtime, arena_printf("metadata.name=%s", gate.name)};
    VEC_PUSH(&runtime->gates, state);
}

static const char *object_to_missing_crd(const Gate *gate, const cJSON *object) {
    return object ? NULL : arena_printf("the CRD %s is not installed", gate->name);
}

void runtime_require_crd(Runtime *runtime, const char *name) {
    runtime_add_gate(runtime, (Gate){&kind_crd, NULL, name, true, object_to_missing_crd});
}

static const char *object_to_original(const Gate *gate, const cJSON *deployment) {
    if (!deployment ||
        (json_int(deployment, "spec.replicas", 1) == 0 && json_int(deployment, "status.replicas", 0) == 0))
        return NULL;
    return arena_printf("the Deployment %s/%s of the original controller has replicas; scale it to 0 to hand over, or "
                        "use --dry-run to see what would change",
                        gate->namespace, gate->name);
}

static bool names_no_original(const char *text) {
    return text_empty(text) || text_equal(text, "none");
}

int flag_original(const char *text, void *field, Error *err) {
    Strings parts = strings_split(text, '/');
    if (!names_no_original(text) && (parts.count != 2 || name_check_dns_label(parts.items[0], NULL) < 0 ||
                                     name_check_subdomain(parts.items[1], NULL) < 0))
        return error_set(err, -EINVAL, "\"%s\" names no Deployment; write NAMESPACE/NAME or none", text);
    return flag_string(text, field, err);
}

void gates_add_original(Runtime *runtime) {
    if (names_no_original(runtime->original))
        return;
    Strings parts = strings_split(runtime->original, '/');
    if (!runtime->options.dry_run && !runtime->stands_alone)
        runtime_add_gate(runtime, (Gate){&kind_deployment, parts.items[0], parts.items[1], false, object_to_original});
}

static void judge(GateState *state, const cJSON *object) {
    heap_replace(&state->objection, state->gate.objection(&state->gate, object));
    review_soon(state->runtime);
}

static void on_list_began(void *context) {
    GateState *state = context;
    state->listed = false;
}

static void on_object(void *context, JsonText object, bool deleted) {
    GateState *state = context;
    const cJSON *tree = deleted ? NULL : json_from(object);
    state->listed = true;
    judge(state, deleted || tree ? tree : cJSON_CreateObject());
}

static void on_list_ended(void *context) {
    GateState *state = context;
    state->known = state->fresh = true;
    heap_replace(&state->problem, NULL);
    if (!state->listed)
        judge(state, NULL);
    review_soon(state->runtime);
}

static void on_failed(void *context, UNUSED int result, const Error *err) {
    GateState *state = context;
    heap_replace(&state->problem, err->text);
    review_soon(state->runtime);
}

void gates_start(Runtime *runtime) {
    VEC_EACH(each, &runtime->gates) {
        GateState *state = *each;
        WatchTarget target = {.kind = state->gate.kind,
                              .namespace = state->gate.namespace,
                              .field_selector = state->field_selector,
                              .metadata_only = state->gate.metadata_only,
                              .timeout = runtime->options.watch_timeout};
        WatchHandler handler = {.list_began = on_list_began,
                                .object = on_object,
                                .list_ended = on_list_ended,
                                .failed = on_failed,
                                .context = state};
        state->watch = watch_start(runtime->kube, &target, &handler);
    }
}

void gates_stop(Runtime *runtime) {
    VEC_EACH(state, &runtime->gates) {
        watch_free((*state)->watch);
        free((*state)->objection);
        free((*state)->problem);
    }
    runtime->gates.count = 0;
}

void gates_retry(Runtime *runtime) {
    VEC_EACH(state, &runtime->gates)
        watch_retry((*state)->watch, true);
}

void gates_refresh(Runtime *runtime) {
    VEC_EACH(state, &runtime->gates) {
        (*state)->fresh = false;
        watch_relist((*state)->watch);
    }
}

bool gates_fresh(const Runtime *runtime) {
    VEC_EACH(state, &runtime->gates)
        if (!(*state)->fresh)
            return false;
    return true;
}

const char *gates_objection(const Runtime *runtime, bool *unread) {
    *unread = false;
    VEC_EACH(state, &runtime->gates)
        if ((*state)->objection)
            return (*state)->objection;
    VEC_EACH(state, &runtime->gates)
        if (!(*state)->known) {
            *unread = true;
            return text_or((*state)->problem, "");
        }
    return NULL;
}
