/* What each provider's credentials are called, and what is made of them. */
#include "credentials.h"
#include "base/clock.h"
#include "base/text.h"

#define DOCKER_CONFIG_KEY ".dockerconfigjson"
#define GOOGLE_KEY_FILE "key.json"
#define DOCKER_HUB "https://index.docker.io/v1/"

bool credentials_recognized(JsonText data) {
    static const char *const keys[] = {"username",    "password",      "aws_access_key_id", "aws_secret_access_key",
                                       "private_key", GOOGLE_KEY_FILE, DOCKER_CONFIG_KEY};
    ARRAY_EACH(key, keys) {
        if (scan_present(scan_member(data, *key)))
            return true;
    }
    return false;
}

/* A value of several lines, such as a private key, keeps its last line end. */
static const char *without_file_marks(char *value) {
    size_t line = strcspn(value, "\r\n");
    if (value[line + strspn(value + line, "\r\n")] == '\0')
        value[line] = '\0';
    const char *after_mark = text_after(value, "\xEF\xBB\xBF");
    return after_mark ? after_mark : value;
}

cJSON *credentials_decode(const cJSON *data) {
    cJSON *credentials = cJSON_CreateObject();
    JSON_EACH(item, data) {
        char *value = base64_decode(cJSON_GetStringValue(item), NULL);
        if (value)
            json_set_member(credentials, item->string, cJSON_CreateString(without_file_marks(value)));
    }
    return credentials;
}

static int require(const cJSON *credentials, const char *key, const char **value, Error *err) {
    *value = json_member_string(credentials, key);
    return text_empty(*value) ? error_set(err, -EINVAL, "the key %s is missing or empty; add it", key) : 0;
}

static int parse_file(const char *key, const char *text, cJSON **out, Error *err) {
    int r = json_parse(text, strlen(text), out, err);
    return r < 0 ? error_wrap(err, r, "the key %s does not hold JSON", key) : 0;
}

static int from_docker_config(const char *text, PullSecret *out, Error *err) {
    cJSON *config;
    int r = parse_file(DOCKER_CONFIG_KEY, text, &config, err);
    if (r < 0)
        return r;
    const cJSON *auths = json_get(config, "auths");
    if (!cJSON_IsObject(auths) || !json_first(auths))
        return error_set(err, -EINVAL, "the key " DOCKER_CONFIG_KEY " names no server under \"auths\"; add one");
    *out = pull_secret_from_config(FORMAT_DOCKERCONFIGJSON, json_print(config));
    return 0;
}

static int from_google_key(const char *server, const cJSON *credentials, PullSecret *out, Error *err) {
    const char *file = json_member_string(credentials, GOOGLE_KEY_FILE);
    cJSON *parsed = NULL;
    int r = file ? parse_file(GOOGLE_KEY_FILE, file, &parsed, err) : 0;
    if (r < 0)
        return r;
    const cJSON *key = file ? parsed : credentials;
    if (text_empty(json_member_string(key, "private_key")))
        return error_set(err, -EINVAL,
                         "there is no private_key; give a service account's key file as " GOOGLE_KEY_FILE
                         ", or each of its fields as a key");
    const char *endpoint = strstr(server, "://") ? server : arena_printf("https://%s", server);
    *out = pull_secret_from_google_key(endpoint, json_print_sorted(key));
    return 0;
}

static int from_password(const char *server, const cJSON *credentials, PullSecret *out, Error *err) {
    const char *username, *password;
    int r = require(credentials, "username", &username, err);
    if (r < 0)
        return r;
    r = require(credentials, "password", &password, err);
    if (r < 0)
        return r;
    const char *pair = arena_printf("%s:%s", username, password);
    *out = pull_secret_from_auth(server, base64_encode(pair, strlen(pair)));
    return 0;
}

int credentials_to_pull_secret(const cJSON *spec, const cJSON *credentials, PullSecret *out, Error *err) {
    const char *config = json_member_string(credentials, DOCKER_CONFIG_KEY);
    if (config)
        return from_docker_config(config, out, err);

    const char *provider = json_string(spec, "provider");
    const char *server =
        text_trim(text_or(json_string(spec, "serveraddress"), json_string(spec, "authToken.endpoint")));
    if (text_empty(server) && text_equal(provider, "dockerhub"))
        server = DOCKER_HUB;
    if (text_empty(server))
        return error_set(err, -EINVAL, "no server is named; set spec.serveraddress to the registry's host");
    return text_equal(provider, "google_registry") ? from_google_key(server, credentials, out, err)
                                                   : from_password(server, credentials, out, err);
}

int credentials_to_aws_key(const cJSON *credentials, AwsKey *out, Error *err) {
    AwsKey key = {
        .session_token = json_member_string(credentials, "aws_session_token"),
        .region = text_or(json_member_string(credentials, "region"), "us-east-1"),
    };
    int r = require(credentials, "aws_access_key_id", &key.id, err);
    if (r < 0)
        return r;
    r = require(credentials, "aws_secret_access_key", &key.secret, err);
    if (r < 0)
        return r;
    r = aws_key_check(&key, err);
    if (r < 0)
        return r;
    *out = key;
    return 0;
}

/* Reads "2018-07-01 12:00:00.5 +0000 UTC". */
static int64_t parse_go_time(const char *text) {
    return time_parse(text_replace(text_replace(text, " +0000 UTC", "Z"), " ", "T"));
}

int auth_token_read(const cJSON *auth_token, PullSecret *out, int64_t *expires, Error *err) {
    const char *token = json_string(auth_token, "token");
    const char *endpoint = json_string(auth_token, "endpoint");
    const char *type = text_or(json_string(auth_token, "type"), "dockerconfigjson");
    if (text_empty(token) || text_empty(endpoint))
        return error_set(err, -EINVAL, "it needs both a token and an endpoint");

    if (text_equal(type, "dockerconfigjson"))
        *out = pull_secret_from_auth(endpoint, token);
    else if (text_equal(type, "dockercfg")) /* stored with a backslash before each quote */
        *out = pull_secret_from_google_key(endpoint, text_replace(token, "\\\"", "\""));
    else
        return error_set(err, -EINVAL, "its type must be dockerconfigjson or dockercfg");
    *expires = parse_go_time(json_string(auth_token, "expires"));
    return 0;
}
