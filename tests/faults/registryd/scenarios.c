/* registryd under faults. The Registry `pull` selects team-a and team-b; team-c has a stranger's Secret of that name.
 */
#include "cluster/registryd/ecr_mock.h"
#include "containership/names.h"
#include "faults/harness/scenario.h"

#define REGISTRY HOME_NAMESPACE "/pull"
#define SELECTED "pulls"

static void create_namespace(const char *name) {
    api_create("{apiVersion: v1, kind: Namespace, metadata: {name: %s, labels: {" SELECTED ": 'true'}}}", name);
}

static void set_password(const char *password) {
    api_apply("{apiVersion: v1, kind: Secret, metadata: {name: login, namespace: " HOME_NAMESPACE "},"
              " data: {username: dXNlcg==, password: '%s'}}",
              base64_encode(password, strlen(password)));
}

static void prepare(void) {
    api_apply_file("manifests/crds/registries.yaml");
    api_namespace(HOME_NAMESPACE);
    create_namespace("team-a");
    create_namespace("team-b");
    api_namespace("team-c");
    set_password("first");
    api_create("{apiVersion: v1, kind: Secret, metadata: {name: pull, namespace: team-c, labels: {" BYSTANDER ": a}}}");
    api_create("{apiVersion: v1, kind: ServiceAccount, metadata: {name: builder, namespace: team-a},"
               " imagePullSecrets: [{name: mine}]}");
    api_create("{apiVersion: v1, kind: ServiceAccount, imagePullSecrets: [{name: pull}],"
               " metadata: {name: by-hand, namespace: team-b, labels: {" BYSTANDER ": a}}}");
}

static void open_ecr(Launch *launch) {
    VEC_PUSH(&launch->env, arena_printf("AWS_ENDPOINT_URL=%s", mock_url(ecr_mock_start()->mock)));
}

static bool names(const cJSON *account, const char *secret) {
    return json_find(json_get(account, "imagePullSecrets"), "name", secret) != NULL;
}

/* "user:password" of a copy; "" for anything else. */
static const char *login_of(const cJSON *secret) {
    const char *config = base64_decode(json_member_string(json_get(secret, "data"), ".dockerconfigjson"), NULL);
    const cJSON *server = text_empty(config) ? NULL : json_first(json_get(yaml("%s", config), "auths"));
    return text_or(base64_decode(json_string(server, "auth"), NULL), "");
}

static bool wants_copy(const World *world, const char *namespace) {
    return world_get(world, "Registry", REGISTRY) && object_label(world_get(world, "Namespace", namespace), SELECTED);
}

static const char *invariant(const World *world, const Change *change) {
    bool wanted = wants_copy(world, json_string(change->before, "metadata.namespace"));
    if (text_equal(change->kind, "Secret") && wanted && !change->after)
        return "a pull Secret is absent";
    if (text_equal(login_of(change->before), "user:second") && text_equal(login_of(change->after), "user:first"))
        return "the password went back to the old one";
    if (wanted && names(change->before, "pull") && !names(change->after, "pull"))
        return "the account lost its pull Secret";
    return names(change->before, "mine") && !names(change->after, "mine") ? "the user's own entry is lost" : NULL;
}

/* A token that was minted and then not stored is minted again, so runs end with different ones. */
static void scrub(cJSON *object) {
    if (text_after(login_of(object), "AWS:") || text_equal(json_string(object, "type"), "watchbill.dev/ecr-token"))
        json_set(object, "data", NULL);
}

static const Subject registryd_subject = {
    .daemon = "registryd",
    .kinds = ARGS("Registry", "Namespace", "Secret", "ServiceAccount"),
    .prepare = prepare,
    .open = open_ecr,
    .invariant = invariant,
    .scrub = scrub,
};

/* Whether exactly the selected namespaces have a copy with this login, and the status says so. */
static bool serves(const World *world, const char *login) {
    int copies = 0;
    Objects namespaces = world_list(world, "Namespace");
    VEC_EACH(namespace, &namespaces) {
        const char *name = object_name(*namespace);
        const cJSON *account = world_get(world, "ServiceAccount", arena_printf("%s/containership", name));
        bool wanted = wants_copy(world, name);
        const char *found = login_of(world_get(world, "Secret", arena_printf("%s/pull", name)));
        if (!account || names(account, "pull") != wanted || !text_equal(found, wanted ? login : ""))
            return false;
        copies += wanted;
    }
    const cJSON *registry = world_get(world, "Registry", REGISTRY);
    return names(world_get(world, "ServiceAccount", "team-a/builder"), "pull") == wants_copy(world, "team-a") &&
           (!registry || (object_observed(registry) && object_condition_is(registry, "Ready", "True") &&
                          json_int(registry, "status.namespaces", 0) == copies));
}

static bool serves_first(const World *world) {
    return serves(world, "user:first");
}

static bool serves_second(const World *world) {
    return serves(world, "user:second");
}

static bool serves_stored_token(const World *world) {
    const char *uid = json_string(world_get(world, "Registry", REGISTRY), "metadata.uid");
    const cJSON *stored =
        world_get(world, "Secret", arena_printf(HOME_NAMESPACE "/watchbill-token-%s", text_or(uid, "")));
    const char *login = base64_decode(base64_decode(json_string(stored, "data.token"), NULL), NULL);
    return text_after(login, "AWS:") && serves(world, login);
}

static void apply_registry(const char *spec) {
    api_apply("{apiVersion: containership.io/v3, kind: Registry, metadata: {name: pull, namespace: " HOME_NAMESPACE "},"
              " spec: {namespaceSelector: {matchLabels: {" SELECTED ": 'true'}}, serviceAccounts: [builder], %s}}",
              spec);
}

static void create_registry(void) {
    apply_registry("serveraddress: r.example, credentialsSecretRef: {name: login}");
}

static void create_ecr_registry(void) {
    apply_registry("provider: amazon_ec2_registry,"
                   " credentials: {aws_access_key_id: " ECR_KEY_ID ", aws_secret_access_key: " ECR_SECRET "}");
}

static void change_password(void) {
    set_password("second");
}

static void swap_namespaces(void) {
    create_namespace("team-d");
    api_patch("Namespace", "team-b", "{metadata: {labels: {" SELECTED ": null}}}");
}

static void delete_registry(void) {
    api_delete("Registry", REGISTRY);
}

static const Step create = {"create", create_registry, serves_first};
static const Step create_ecr = {"create", create_ecr_registry, serves_stored_token};
static const Step new_password = {"new-password", change_password, serves_second};
static const Step other_namespaces = {"other-namespaces", swap_namespaces, serves_second};
static const Step removal = {"delete", delete_registry, serves_first};

CLUSTER_SUITE(registryd);

SCENARIO(registryd, create, .steps = {&create})
SCENARIO(registryd, change, .given = {&create}, .steps = {&new_password, &other_namespaces})
SCENARIO(registryd, delete, .given = {&create}, .steps = {&removal})
SCENARIO(registryd, token, .steps = {&create_ecr})
