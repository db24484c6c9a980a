/* Each pass reads the server, and takes the first step that finds work. It keeps no progress of its own, so any leader
 * resumes it, and what another daemon restores late is found again. The home namespace holds the record, and goes last.
 */
#include "termination/controller.h"
#include "base/clock.h"
#include "base/text.h"
#include "home.h"
#include "plugin/inventory.h"
#include "runtime/election/lease.h"
#include "runtime/pass.h"
#include "sync/plan.h"
#include "termination/spared.h"

#define POLL (250 * MSEC)
#define SLOWEST_POLL (10 * SECOND)

typedef struct Step {
    const char *doing;
    const Kind *kind;
    const char *namespace, *selector;
    bool whole; /* list more than the metadata */
    /* Plans what one object needs. Returns 1 if later steps must wait for it, 0 if not, or an error. */
    int (*visit)(Pass *pass, const Kind *kind, const cJSON *object, Error *err);
} Step;

typedef struct Sweep {
    Pass *pass;
    const Step *step;
    const char *first; /* the first object that is waited for */
} Sweep;

/* Only the one key's pass touches these. */
static char *announced;
static unsigned polls;

static int accept_absence(UNUSED Pass *pass, UNUSED void *params, int result, UNUSED const KubeReply *reply,
                          UNUSED Error *err) {
    return result == KUBE_NOT_FOUND ? ACTION_SKIP : result;
}

/* A patch, or with none a delete. */
static int add_write(Pass *pass, const Kind *kind, const cJSON *object, const cJSON *patch) {
    ARENA_USE(pass_arena(pass));
    ObjectRef target = object_ref(kind, object);
    KubeRequest request = {patch ? KUBE_MERGE_PATCH : KUBE_DELETE,
                           kind,
                           arena_strdup(target.namespace),
                           arena_strdup(target.name),
                           .body = json_copy(patch),
                           .uid = arena_strdup(target.uid),
                           .version = patch ? arena_strdup(json_string(object, "metadata.resourceVersion")) : NULL,
                           .metadata_only = true};
    pass_add(pass, (Action){patch ? "patch" : "delete", .request = &request, .finish = accept_absence, .batch = 1});
    return 1;
}

static bool is_dying(const cJSON *object) {
    return json_get(object, "metadata.deletionTimestamp");
}

static const char *name_of(const cJSON *object) {
    return text_or(json_string(object, "metadata.name"), "");
}

/* They give up their Leases once they have seen the record and their last write has ended. */
static int await_lease(Pass *pass, UNUSED const Kind *kind, const cJSON *lease, UNUSED Error *err) {
    LeaseId id;
    if (!lease_name_parse("registryd", name_of(lease), &id) && !lease_name_parse("upgraded", name_of(lease), &id))
        return 0;
    int64_t expires =
        time_parse(json_string(lease, "spec.renewTime")) + json_int(lease, "spec.leaseDurationSeconds", 0);
    return id.member == 0 && !text_empty(json_string(lease, "spec.holderIdentity")) && expires >= pass->now;
}

/* The plugin controller does the work. */
static int await_inventory(UNUSED Pass *pass, UNUSED const Kind *kind, const cJSON *object, UNUSED Error *err) {
    return text_equal(name_of(object), inventory_name(text_or(json_string(object, "data.plugin"), "")));
}

static int uncordon(Pass *pass, const Kind *kind, const cJSON *node, UNUSED Error *err) {
    if (!object_annotation(node, CORDON_ANNOTATION))
        return 0;
    return add_write(
        pass, kind, node,
        json_make("{'metadata': {'annotations': {%s: null}}, 'spec': {'unschedulable': null}}", CORDON_ANNOTATION));
}

static int delete_crd(Pass *pass, const Kind *kind, const cJSON *crd, UNUSED Error *err) {
    if (crd_is_spared(name_of(crd)))
        return 0;
    return is_dying(crd) ? 1 : add_write(pass, kind, crd, NULL);
}

static int delete_object(Pass *pass, const Kind *kind, const cJSON *object, UNUSED Error *err) {
    return is_dying(object) ? 0 : add_write(pass, kind, object, NULL);
}

static int remove_pull_secrets(Pass *pass, const Kind *kind, const cJSON *account, UNUSED Error *err) {
    const char *annotation = object_annotation(account, ADDED_ANNOTATION);
    if (!annotation || is_dying(account))
        return 0;
    Strings added = strings_split(annotation, ',');
    cJSON *kept = cJSON_CreateArray();
    JSON_EACH(entry, json_member(account, "imagePullSecrets"))
        if (!strings_contain(&added, text_or(json_string(entry, "name"), "")))
            cJSON_AddItemToArray(kept, json_copy(entry));
    return add_write(
        pass, kind, account,
        json_make("{'metadata': {'annotations': {%s: null}}, 'imagePullSecrets': %p}", ADDED_ANNOTATION, kept));
}

static int delete_namespace(Pass *pass, const Kind *kind, const cJSON *namespace, Error *err) {
    int spared = is_dying(namespace) ? 1 : namespace_is_spared(pass->kube, name_of(namespace), err);
    return spared != 0 ? MIN(spared, 0) : add_write(pass, kind, namespace, NULL);
}

static int delete_other_namespace(Pass *pass, const Kind *kind, const cJSON *namespace, Error *err) {
    return text_equal(name_of(namespace), HOME_NAMESPACE) ? 0 : delete_namespace(pass, kind, namespace, err);
}

static Step steps[] = {
    {"waiting for the other daemons to stand by", &kind_lease, .whole = true, .visit = await_lease},
    {"uncordoning Nodes", &kind_node, .visit = uncordon},
    {"removing plugins", &kind_config_map, HOME_NAMESPACE, INVENTORY_LABEL "=true", true, await_inventory},
    {"deleting CRDs", &kind_crd, .selector = MANAGED_SELECTOR, .visit = delete_crd},
    {"deleting ServiceAccounts", &kind_service_account, .selector = MANAGED_SELECTOR, .visit = delete_object},
    {"removing pull Secrets from ServiceAccounts", &kind_service_account, .whole = true, .visit = remove_pull_secrets},
    {"deleting pull Secrets", &kind_secret, .selector = PULL_SECRET_SELECTOR, .visit = delete_object},
    {"deleting credentials", &kind_secret, HOME_NAMESPACE, CREDENTIALS_LABEL "=true", .visit = delete_object},
    {"deleting Namespaces", &kind_namespace, .selector = MANAGED_SELECTOR, .visit = delete_other_namespace},
    {"deleting the home namespace", &kind_namespace, .selector = MANAGED_SELECTOR, .visit = delete_namespace},
};

static int visit_item(void *context, JsonText item, Error *err) {
    Sweep *sweep = context;
    ARENA_SCOPE(scratch);
    const cJSON *object = json_from(item);
    int r = sweep->step->visit(sweep->pass, sweep->step->kind, object, err);
    ARENA_USE(pass_arena(sweep->pass));
    if (r > 0 && !sweep->first)
        sweep->first = arena_strdup(name_of(object));
    return MIN(r, 0);
}

static void announce(const char *state) {
    if (text_equal(announced, state))
        return;
    heap_replace(&announced, state);
    polls = 0;
    log_info("termination: %s", state);
}

static int reconcile(Pass *pass, Error *err) {
    if (home_state(pass->view) != HOME_TERMINATING)
        return 0;
    if (!home_is_terminating()) { /* until the gate has seen it too, a deleted CRD would be installed again */
        pass_requeue(pass, POLL);
        return 0;
    }
    ARRAY_EACH(step, steps) {
        Sweep sweep = {pass, step};
        KubeRequest request = {KUBE_GET, step->kind, step->namespace, .label_selector = step->selector,
                               .metadata_only = !step->whole};
        int r = kube_list_each(pass->kube, &request, visit_item, &sweep, err);
        if (r < 0)
            return error_wrap(err, r, "%s", step->doing);
        if (sweep.first) {
            announce(arena_printf("%s (%s)", step->doing, sweep.first));
            pass_requeue(pass, backoff_delay(POLL / 4, SLOWEST_POLL, polls++ / 4));
            return 0;
        }
    }
    announce("finished; namespace " HOME_NAMESPACE " stays, since it lacks the label " MANAGED_LABEL
             " or holds objects that are spared");
    return 0;
}

int termination_setup(Runtime *runtime, Error *err) {
    static const Trigger triggers[] = {{&watch_home, wake_self}, {0}};
    steps[0].namespace = runtime_options(runtime)->election.namespace;
    ControllerSpec spec = {
        .name = "termination", .triggers = triggers, .reconcile = reconcile, .max_backoff = SLOWEST_POLL};
    return runtime_register(runtime, &spec, err);
}
