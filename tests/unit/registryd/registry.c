/* What a Registry resolves to, and what is wrong with one that does not. */
#include "samples.h"

PLAIN_SUITE(registry);

#define AUTHS(endpoint, auth) "{\"auths\":{\"" endpoint "\":{\"auth\":\"" auth "\",\"email\":\"none\"}}}"
#define REFERENCE "credentialsSecretRef: {name: login}"

/* `secret` is the referenced Secret's plain data, or NULL if there is no such Secret. */
static Registry resolve(const char *spec, const char *secret) {
    cJSON *data = mapping(secret);
    JSON_EACH(item, data)
        item->valuestring = base64_encode(item->valuestring, strlen(item->valuestring));
    return registry_resolve(&(RegistrySource){"pull", 1, mapping(spec), secret != NULL, data});
}

static const char *config_of(const Registry *registry) {
    cr_assert_null(registry->fault.reason, "%s", registry->fault.message);
    return base64_decode(registry->secret.data, NULL);
}

Test(registry, gives_the_docker_configuration_that_the_original_gave) {
    static const struct {
        const char *why, *spec, *secret, *config;
    } rows[] = {
        {"credentials only", LOGIN, NULL, AUTHS("r.example", "dTpw")},
        {"an unknown provider has a password", "provider: other, " LOGIN, NULL, AUTHS("r.example", "dTpw")},
        {"a token only",
         "credentials: null, authToken: {token: dG9r, endpoint: e, type: dockerconfigjson, expires: ''}", NULL,
         AUTHS("e", "dG9r")},
        {"credentials win over a stale token", LOGIN ", authToken: {token: b2xk, endpoint: e}", NULL,
         AUTHS("r.example", "dTpw")},
        {"Docker Hub needs no address", "provider: dockerhub, credentials: {username: u, password: p}", NULL,
         AUTHS("https://index.docker.io/v1/", "dTpw")},
        {"a reference wins over inline credentials", LOGIN ", " REFERENCE, "username: a, password: b",
         AUTHS("r.example", "YTpi")},
        {"values that came from files", "serveraddress: r.example, " REFERENCE,
         "username: \"\\uFEFFu\\n\", password: \"p\\r\\n\"", AUTHS("r.example", "dTpw")},
        {"a reference to a pull Secret", REFERENCE, ".dockerconfigjson: '" AUTHS("e", "dG9r") "'", AUTHS("e", "dG9r")},
        {"white space around the address", "serveraddress: \" r.example\\n\", credentials: {username: u, password: p}",
         NULL, AUTHS("r.example", "dTpw")},
        {"a quote in the endpoint", "serveraddress: 'a\"b', credentials: {username: u, password: p}", NULL,
         AUTHS("a\\\"b", "dTpw")},
    };
    ARRAY_EACH(row, rows) {
        Registry registry = resolve(row->spec, row->secret);
        cr_expect_str_eq(config_of(&registry), row->config, "%s: %s", row->why, config_of(&registry));
        cr_expect_eq(registry.secret.format, FORMAT_DOCKERCONFIGJSON, "%s", row->why);
    }
}

Test(registry, a_google_key_survives_as_the_password_in_every_form) {
#define GOOGLE "provider: google_registry, serveraddress: gcr.io, "
#define FIELDS "type: service_account, private_key: \"-\\nA\\\"B\\n\""
    static const struct {
        const char *why, *spec, *secret;
    } rows[] = {
        {"inline", GOOGLE "credentials: {" FIELDS "}", NULL},
        {"its fields in a Secret", GOOGLE REFERENCE, FIELDS},
        {"the file in a Secret", GOOGLE REFERENCE,
         "key.json: '{\"type\": \"service_account\", \"private_key\": \"-\\nA\\\"B\\n\"}'"},
        {"as the original escaped it",
         "authToken: {type: dockercfg, endpoint: 'https://gcr.io', token: "
         "'{\\\"private_key\\\":\\\"-\\nA\\\\\"B\\n\\\",\\\"type\\\":\\\"service_account\\\"}'}",
         NULL},
    };
    ARRAY_EACH(row, rows) {
        Registry registry = resolve(row->spec, row->secret);
        const char *config = config_of(&registry);
        const cJSON *login = json_member(json_from((JsonText){config, strlen(config)}), "https://gcr.io");
        const char *password = text_or(json_string(login, "password"), "");
        cr_expect_eq(registry.secret.format, FORMAT_DOCKERCFG, "%s", row->why);
        cr_expect(text_equal(json_string(login, "username"), "_json_key"), "%s", row->why);
        cr_expect(json_equal(json_from((JsonText){password, strlen(password)}), mapping(FIELDS)), "%s: %s", row->why,
                  password);
    }
}

Test(registry, a_fault_names_the_field_and_quotes_no_credential) {
#define ECR_WITH(keys) "provider: amazon_ec2_registry, credentials: {aws_secret_access_key: hunter2, " keys "}"
    static const struct {
        const char *spec, *secret, *reason, *says;
    } rows[] = {
        {NULL, NULL, "InvalidCredentials", "spec.serveraddress"},
        {"serveraddress: r, credentials: {password: hunter2}", NULL, "InvalidCredentials", "username is missing"},
        {LOGIN ", " REFERENCE, NULL, "SecretMissing", "containership-core/login"},
        {LOGIN ", " REFERENCE, "username: hunter2", "InvalidCredentials", "login: the key password"},
        {REFERENCE, ".dockerconfigjson: hunter2", "InvalidCredentials", "does not hold JSON"},
        {REFERENCE, ".dockerconfigjson: '{}'", "InvalidCredentials", "names no server"},
        {"provider: google_registry, " LOGIN, NULL, "InvalidCredentials", "private_key"},
        {"authToken: {token: hunter2, endpoint: e, type: other}", NULL, "InvalidCredentials", "spec.authToken"},
        {ECR_WITH("region: us-east-1"), NULL, "InvalidCredentials", "aws_access_key_id"},
        {ECR_WITH("aws_access_key_id: \"A\\r\\nB\""), NULL, "InvalidCredentials", "aws_access_key_id"},
        {ECR_WITH("aws_access_key_id: A, region: 'x.example/'"), NULL, "InvalidCredentials", "region"},
        {ECR_WITH("aws_access_key_id: A, region: 'us:s3'"), NULL, "InvalidCredentials", "region"},
        {ECR_WITH("aws_access_key_id: A, aws_session_token: 'hunter2 x'"), NULL, "InvalidCredentials", "session"},
        {ECR_WITH("aws_access_key_id: A"), NULL, REASON_TOKEN_PENDING, "waiting"},
        {LOGIN ", namespaceSelector: {matchExpressions: [{key: a, operator: Near}]}", NULL, "InvalidSpec", "Near"},
        {LOGIN ", secretTemplate: {labels: {a: 'b c'}}", NULL, "InvalidSpec", "spec.secretTemplate"},
        {LOGIN ", secretTemplate: {annotations: {'a b': c}}", NULL, "InvalidSpec", "spec.secretTemplate"},
        {LOGIN ", secretTemplate: {labels: {controller: x}}", NULL, "InvalidSpec", "set by registryd"},
    };
    ARRAY_EACH(row, rows) {
        Registry registry = resolve(row->spec, row->secret);
        const char *message = text_or(registry.fault.message, "");
        cr_expect(text_equal(registry.fault.reason, row->reason), "%s: %s", row->says, message);
        cr_expect(strstr(message, row->says) && !strstr(message, "hunter2"), "%s: %s", row->says, message);
        cr_expect_null(registry.secret.data, "%s", row->says);
    }
}

Test(registry, input_past_a_limit_is_refused) {
    Registry large =
        resolve(arena_printf("serveraddress: r, credentials: {username: u, password: x%0300000d}", 0), NULL);
    cr_expect(strstr(text_or(large.fault.message, ""), "256 KiB"));
    large = resolve(arena_printf(LOGIN ", secretTemplate: {annotations: {a: x%020000d}}", 0), NULL);
    cr_expect(strstr(text_or(large.fault.message, ""), "16 KiB"));
}
