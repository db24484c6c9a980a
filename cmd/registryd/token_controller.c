/* The token controller: mints a Registry's ECR token and stores it in a Secret of the home namespace.
 * Its keys are in that namespace, so one replica mints. The others, and a successor, read the Secret. A failure leaves
 * the stored token, and so every copy, as it is. */
#include "base/clock.h"
#include "base/metrics.h"
#include "base/text.h"
#include "containership/names.h"
#include "kube/conditions.h"
#include "observe.h"
#include "token_plan.h"

/* Expiry is on the wall clock, which may be set while we wait. */
enum { LONGEST_WAIT_SECONDS = 60 };

static Metric token_expiry = {"watchbill_registry_token_expiry_timestamp_seconds",
                              METRIC_GAUGE,
                              "When a Registry's token expires, in Unix seconds.",
                              {"registry"}};

typedef struct Mint {
    const Entry *entry;
    AwsKey key;
    const Entry *stored; /* the Secret to replace, or NULL */
} Mint;

/* Writes RENEWAL_CONDITION if it differs. NULL removes it. */
static void report(Pass *pass, const Entry *entry, const Condition *condition) {
    const cJSON *current = record_json(((const RegistryRecord *)entry->record)->status);
    cJSON *status = current ? json_copy(current) : cJSON_CreateObject();
    if (condition ? condition_set(status, *condition, entry->generation, pass->now)
                  : condition_remove(status, RENEWAL_CONDITION))
        pass_write_status(pass, entry, current, status);
}

static int store(Pass *pass, const Mint *mint, const EcrToken *token, Error *err) {
    const char *name = token_secret_name(mint->entry->uid);
    const cJSON *secret =
        json_make("{'apiVersion': 'v1', 'kind': 'Secret', 'type': %s, 'data': %p, 'metadata':"
                  " {'name': %s, 'labels': {%s: 'true'}, 'annotations': {%s: %s}, 'ownerReferences': [%p]}}",
                  TOKEN_SECRET_TYPE, token_secret_data(token, &mint->key, pass->now), name, MANAGED_LABEL,
                  REGISTRY_ANNOTATION, mint->entry->name, owner_reference(entry_ref(mint->entry), false));
    KubeRequest request = {KUBE_CREATE, &kind_secret, HOME_NAMESPACE, name, .body = secret, .metadata_only = true};
    if (mint->stored) {
        request.verb = KUBE_MERGE_PATCH;
        request.uid = mint->stored->uid;
        request.version = mint->stored->version;
    }
    return kube_call(pass->kube, &request, NULL, err);
}

static int mint_and_store(Pass *pass, const Mint *mint, Error *err) {
    const Registryd *registryd = pass->context;
    EcrToken token;
    int r = ecr_mint(pass->http, &mint->key, registryd->ecr_endpoint, &token, err);
    if (r < 0)
        return r;
    const cJSON *spec = record_json(((const RegistryRecord *)mint->entry->record)->spec);
    token.endpoint = text_trim(text_or(token.endpoint, json_string(spec, "serveraddress")));
    if (text_empty(token.endpoint))
        return error_set(err, -EBADMSG, "ECR's reply names no registry; set spec.serveraddress");
    return store(pass, mint, &token, err);
}

static int run_mint(Pass *pass, void *params, Error *err) {
    const Mint *mint = params;
    int r = mint_and_store(pass, mint, err);
    if (r < 0 && r != KUBE_FENCED && r != KUBE_CONFLICT && r != KUBE_EXISTS)
        report(pass, mint->entry, &(Condition){RENEWAL_CONDITION, TRUTH_FALSE, "RenewalFailed", err->text});
    return r;
}

static void add_mint(Pass *pass, const Entry *entry, const Registry *registry) {
    Mint mint = {entry, registry->aws_key,
                 view_get(pass->view, &watch_sources, HOME_NAMESPACE, token_secret_name(entry->uid))};
    pass_add(pass, (Action){
                       .name = "mint-token",
                       .description = arena_printf("get a new token from ECR for Registry %s", entry->name),
                       .params = arena_copy(&mint, sizeof mint),
                       .run = run_mint,
                       .event = {entry_ref(entry), .success = "TokenRenewed"},
                   });
}

/* Deletes the tokens stored for a Registry of this name, but for the one called `keep`. */
static void add_deletes(Pass *pass, const char *keep) {
    Entries tokens = view_indexed(pass->view, &watch_sources, pass->name);
    VEC_EACH(token, &tokens) {
        if (!(*token)->deleted && !text_equal((*token)->name, keep))
            pass_write(pass, "delete-token",
                       (KubeRequest){KUBE_DELETE, &kind_secret, HOME_NAMESPACE, (*token)->name, .uid = (*token)->uid})
                ->always = true;
    }
}

static void publish_expiry(const char *registry, int64_t expires) {
    if (expires > 0)
        metric_set(&token_expiry, LABELS(registry), (double)expires);
    else
        metric_forget(&token_expiry, LABELS(registry));
}

static int reconcile(Pass *pass, UNUSED Error *err) {
    const Entry *entry = observe_registry_entry(pass->view, pass->name);
    if (!entry) {
        publish_expiry(pass->name, 0);
        add_deletes(pass, NULL);
        return 0;
    }
    Registry registry = observe_registry(pass->view, entry);
    publish_expiry(pass->name, registry.token.expires);

    TokenPlan plan = token_plan(&registry, pass->now);

    switch (plan.step) {
    case TOKEN_NONE:
        report(pass, entry, NULL);
        break;
    case TOKEN_WAIT:
        report(pass, entry,
               &(Condition){RENEWAL_CONDITION, TRUTH_TRUE, "TokenFresh",
                            arena_printf("the next renewal is at %s", time_format(plan.due))});
        pass_requeue(pass, (uint64_t)MIN(plan.due - pass->now, LONGEST_WAIT_SECONDS) * SECOND);
        break;
    case TOKEN_MINT:
        add_mint(pass, entry, &registry);
        break;
    }
    add_deletes(pass, registry.is_ecr ? token_secret_name(entry->uid) : NULL);
    return 0;
}

/* Our own report of a failure must not cut the back-off short. */
static void on_registry(const Change *change) {
    if (registry_spec_changed(change))
        wake_self(change);
}

static void on_source(const Change *change) {
    Strings users = observe_users_of(change->view, change->entry);
    VEC_EACH(name, &users)
        controller_wake(change->controller, HOME_NAMESPACE, *name);
}

/* Whoever mints next publishes the expiry times. */
static void on_stopped(void *context, ShardSet shards) {
    const Registryd *registryd = context;
    if (shards & shard_bit(shard_of(HOME_NAMESPACE, registryd->shards)))
        metric_forget(&token_expiry, NULL);
}

static const Trigger triggers[] = {{&watch_registries, on_registry}, {&watch_sources, on_source}, {0}};

const ControllerSpec token_controller = {
    .name = "token",
    .triggers = triggers,
    .reconcile = reconcile,
    .stopped = on_stopped,
    .max_backoff = 15 * SECOND,
};
