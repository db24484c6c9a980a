/* Resolves a Registry. Its pull Secret comes from the first of these that it has: a referenced Secret, complete inline
 * credentials, or the `authToken` that the original derived from those. */
#include "registry.h"
#include "base/clock.h"
#include "base/text.h"
#include "containership/names.h"
#include "kube/names.h"

enum { TEMPLATE_LIMIT = 16 << 10, CONFIG_LIMIT = 256 << 10 };

static bool key_is_reserved(const char *key) {
    return text_equal(key, MANAGED_LABEL) || text_equal(key, REGISTRY_LABEL) || text_after(key, "watchbill.dev/");
}

static int check_label(const cJSON *label, Error *err) {
    int r = label_check_key(label->string, err);
    return r < 0 ? r : label_check_value(cJSON_GetStringValue(label), err);
}

static int check_template_part(const cJSON *part, bool labels, Error *err) {
    JSON_EACH(item, part) {
        if (key_is_reserved(item->string))
            return error_set(err, -EINVAL, "%s is set by registryd; remove it", item->string);
        int r = labels ? check_label(item, err) : annotation_check_key(item->string, err);
        if (r < 0)
            return r;
    }
    return 0;
}

static int read_template(const cJSON *template, const char **extras, Error *err) {
    const cJSON *labels = json_get(template, "labels");
    const cJSON *annotations = json_get(template, "annotations");
    *extras = copy_extras(labels, annotations);
    if (*extras && strlen(*extras) > TEMPLATE_LIMIT)
        return error_set(err, -EFBIG, "it is larger than %d KiB; shorten it", TEMPLATE_LIMIT >> 10);
    int r = check_template_part(labels, true, err);
    return r < 0 ? r : check_template_part(annotations, false, err);
}

static int read_placement(const cJSON *spec, Registry *registry, Error *err) {
    registry->accounts = json_strings(spec, "serviceAccounts");
    int r = selector_from_json(json_get(spec, "namespaceSelector"), &registry->selector, err);
    registry->selector_broken = r < 0;
    if (r < 0)
        return error_wrap(err, r, "spec.namespaceSelector");
    r = read_template(json_get(spec, "secretTemplate"), &registry->extras, err);
    return r < 0 ? error_wrap(err, r, "spec.secretTemplate") : 0;
}

const char *token_secret_name(const char *registry_uid) {
    return arena_printf("watchbill-token-%s", registry_uid);
}

cJSON *token_secret_data(const EcrToken *token, const AwsKey *key, int64_t now) {
    cJSON *data =
        json_make("{'token': %s, 'endpoint': %s, 'issued': %s, 'expires': %s, 'key-fingerprint': %s}", token->auth,
                  token->endpoint, time_format(now), time_format(token->expires), aws_key_fingerprint(key));
    JSON_EACH(item, data)
        item->valuestring = base64_encode(item->valuestring, strlen(item->valuestring));
    return data;
}

static bool use_stored_token(const cJSON *token_data, Registry *registry) {
    const cJSON *stored = credentials_decode(token_data);
    const char *auth = json_string(stored, "token");
    const char *endpoint = json_string(stored, "endpoint");
    if (text_empty(auth) || text_empty(endpoint))
        return false;
    registry->secret = pull_secret_from_auth(endpoint, auth);
    registry->token = (TokenLife){
        .issued = time_parse(json_string(stored, "issued")),
        .expires = time_parse(json_string(stored, "expires")),
        .of_this_key = text_equal(json_string(stored, "key-fingerprint"), aws_key_fingerprint(&registry->aws_key)),
    };
    return true;
}

static int use_auth_token(const RegistrySource *source, Registry *registry, Error *err) {
    /* The original never edits a Registry, so until someone does, the token is that of the key beside it. */
    registry->token.of_this_key = source->generation <= 1 && !registry->secret_name;
    return auth_token_read(json_get(source->spec, "authToken"), &registry->secret, &registry->token.expires, err);
}

/* An ECR Registry may come out of this with no pull Secret. */
static int use_credentials(const RegistrySource *source, const cJSON *credentials, Registry *registry, Error *err) {
    if (!registry->is_ecr)
        return credentials_to_pull_secret(source->spec, credentials, &registry->secret, err);
    int r = credentials_to_aws_key(credentials, &registry->aws_key, err);
    if (r == 0 && !use_stored_token(source->token_data, registry))
        (void)use_auth_token(source, registry, NULL);
    return r;
}

static int read_login(const RegistrySource *source, Registry *registry, Error *err) {
    if (registry->secret_name) {
        int r = use_credentials(source, credentials_decode(source->secret_data), registry, err);
        return r < 0 ? error_wrap(err, r, "Secret " HOME_NAMESPACE "/%s", registry->secret_name) : 0;
    }
    const cJSON *credentials = json_get(source->spec, "credentials");
    int r = use_credentials(source, credentials, registry, err);
    if (r == 0)
        return 0;
    /* A broken AWS key must not hide behind a token that is going to expire. */
    if (text_empty(json_string(source->spec, "authToken.token")) || (registry->is_ecr && json_first(credentials)))
        return error_wrap(err, r, "spec.credentials");
    r = use_auth_token(source, registry, err);
    return r < 0 ? error_wrap(err, r, "spec.authToken") : 0;
}

static RegistryFault resolve(const RegistrySource *source, Registry *registry) {
    Error err;
    if (read_placement(source->spec, registry, &err) < 0)
        return (RegistryFault){"InvalidSpec", arena_strdup(err.text)};
    if (registry->secret_name && !source->secret_exists)
        return (RegistryFault){"SecretMissing",
                               arena_printf("Secret " HOME_NAMESPACE "/%s does not exist; create it, or "
                                            "correct spec." SECRET_REFERENCE,
                                            registry->secret_name)};
    if (read_login(source, registry, &err) < 0)
        return (RegistryFault){"InvalidCredentials", arena_strdup(err.text)};
    if (!registry->secret.data)
        return (RegistryFault){REASON_TOKEN_PENDING, "waiting for the first token from ECR"};
    if (strlen(registry->secret.data) / 4 * 3 > CONFIG_LIMIT)
        return (RegistryFault){
            "InvalidCredentials",
            arena_printf("the credentials are larger than %d KiB; shorten them", CONFIG_LIMIT >> 10)};
    return (RegistryFault){0};
}

Registry registry_resolve(const RegistrySource *source) {
    Registry registry = {
        .name = source->name,
        .secret_name = text_or(json_string(source->spec, SECRET_REFERENCE), NULL),
        .is_ecr = text_equal(json_string(source->spec, "provider"), PROVIDER_ECR),
    };
    registry.fault = resolve(source, &registry);
    if (registry.fault.reason)
        registry.secret = (PullSecret){0};
    return registry;
}
