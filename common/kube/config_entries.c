/* Reads the fields of a kubeconfig's cluster and user, and refuses at once what could never work.
 * No error quotes a value that may hold a credential. */
#include "kube/config_merge.h"

#include "base/text.h"
#include "kube/credential_files.h"
#include "kube/exec_plugin.h"
#include <curl/curl.h>
#include <limits.h>

typedef enum FieldType {
    FIELD_TEXT,
    FIELD_LINE, /* trimmed, and with no control character */
    FIELD_PATH,
    FIELD_BASE64,
} FieldType;

typedef struct Field {
    const char *path;
    FieldType type;
    const char **value; /* NULL when the field is absent or empty */
} Field;

static const char *absolute_path(const ConfigEntry *entry, const char *path) {
    if (path[0] == '/')
        return path;
    const char *slash = strrchr(entry->source, '/');
    path = arena_printf("%.*s%s", slash ? (int)(slash - entry->source + 1) : 0, entry->source, path);
    char folder[PATH_MAX];
    return path[0] != '/' && getcwd(folder, sizeof folder) ? arena_printf("%s/%s", folder, path) : path;
}

static int read_field(const ConfigEntry *entry, const Field *field, Error *err) {
    const char *text = json_string(entry->fields, field->path);
    if (!text && json_get(entry->fields, field->path))
        return error_set(err, -EINVAL, "%s must be a string; put it in quotes", field->path);
    *field->value = text = text_or(field->type == FIELD_LINE ? text_trim(text) : text, NULL);
    if (!text)
        return 0;
    switch (field->type) {
    case FIELD_TEXT:
        break;
    case FIELD_LINE:
        return credential_check_line(field->path, text, err);
    case FIELD_PATH:
        if (entry->untrusted)
            return error_set(err, -EINVAL, "%s names a local file, which is not allowed here; embed its content",
                             field->path);
        *field->value = absolute_path(entry, text);
        break;
    case FIELD_BASE64:
        *field->value = base64_decode(text, NULL);
        if (!*field->value)
            return error_set(err, -EINVAL, "%s is not base64; encode the PEM text with base64 -w0", field->path);
        break;
    }
    return 0;
}

static int read_fields(const ConfigEntry *entry, const Field *fields, size_t count, Error *err) {
    int r = 0;
    for (size_t i = 0; i < count && r >= 0; i++)
        r = read_field(entry, &fields[i], err);
    return r;
}

static int read_switch(const ConfigEntry *entry, const char *path, bool *out, Error *err) {
    const cJSON *value = json_get(entry->fields, path);
    *out = cJSON_IsTrue(value);
    return value && !cJSON_IsBool(value) ? error_set(err, -EINVAL, "%s must be true or false, unquoted", path) : 0;
}

static int read_list(const cJSON *list, const char *name, Strings *out, Error *err) {
    *out = json_strings(list, "");
    if (list && !cJSON_IsNull(list) && (!cJSON_IsArray(list) || (size_t)cJSON_GetArraySize(list) != out->count))
        return error_set(err, -EINVAL, "%s must be a list of strings; put numbers and booleans in quotes", name);
    return 0;
}

static int refuse_both(const char *one, const char *other, Error *err) {
    return error_set(err, -EINVAL, "both %s and %s are set; remove one", one, other);
}

/* Why `url` is malformed, or NULL. `schemes` ends with NULL. */
static const char *url_problem(const char *url, const char *const *schemes) {
    while (*schemes && strncasecmp(url, *schemes, strlen(*schemes)) != 0)
        schemes++;
    if (!*schemes)
        return "Unsupported scheme";
    if (strchr("/:", url[strlen(*schemes)]))
        return "No host";
    CURLU *parsed = curl_url();
    CURLUcode code = curl_url_set(parsed, CURLUPART_URL, url, CURLU_NON_SUPPORT_SCHEME);
    curl_url_cleanup(parsed);
    return code == CURLUE_OK ? NULL : curl_url_strerror(code);
}

int config_read_server(const char *url, const char **out, Error *err) {
    if (text_empty(url))
        return error_set(err, -EINVAL, "server is not set; write it as https://host:port");
    char *server = arena_printf("%s%s", strstr(url, "://") ? "" : "https://", url);
    if (strpbrk(server, "@?#"))
        return error_set(err, -EINVAL, "server may hold no user, query or fragment; write it as https://host:port");
    const char *problem = url_problem(server, (const char *const[]){"https://", "http://", NULL});
    if (problem)
        return error_set(err, -EINVAL, "server \"%s\" is not a usable URL (%s); write it as https://host:port", url,
                         problem);
    memcpy(server, "https", strcspn(server, ":")); /* the scheme in lower case */
    for (size_t size = strlen(server); server[size - 1] == '/'; size--)
        server[size - 1] = '\0';
    *out = server;
    return 0;
}

static int check_route(const KubeConfig *config, Error *err) {
    static const char *const proxy_schemes[] = {"http://", "https://", "socks5://", NULL};
    static const char host_characters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._:";
    const char *problem = config->proxy_url ? url_problem(config->proxy_url, proxy_schemes) : NULL;
    if (problem)
        return error_set(err, -EINVAL, "proxy-url is not a usable URL (%s); use http://, https:// or socks5://",
                         problem);
    const char *name = config->tls_server_name;
    if (name && name[strspn(name, host_characters)])
        return error_set(err, -EINVAL, "tls-server-name \"%s\" is not a host name or an address", name);
    if (config->ca && config->ca_file)
        return refuse_both("certificate-authority", "certificate-authority-data", err);
    if (config->insecure && (config->ca || config->ca_file))
        return refuse_both("insecure-skip-tls-verify", "a certificate-authority", err);
    return 0;
}

int config_read_cluster(const ConfigEntry *cluster, KubeConfig *out, Error *err) {
    const Field fields[] = {
        {"server", FIELD_LINE, &out->server},
        {"tls-server-name", FIELD_LINE, &out->tls_server_name},
        {"proxy-url", FIELD_LINE, &out->proxy_url},
        {"certificate-authority", FIELD_PATH, &out->ca_file},
        {"certificate-authority-data", FIELD_BASE64, &out->ca},
    };
    int r = read_fields(cluster, fields, COUNT(fields), err);
    if (r >= 0)
        r = read_switch(cluster, "insecure-skip-tls-verify", &out->insecure, err);
    if (r >= 0)
        r = config_read_server(out->server, &out->server, err);
    if (r >= 0)
        r = check_route(out, err);
    return r < 0 ? r : credential_read_ca(out, &(CredentialTexts){0}, err);
}

static int add_headers(Strings *headers, const char *header, const cJSON *list, const char *field, Error *err) {
    Strings values;
    int r = read_list(list, field, &values, err);
    for (size_t i = 0; i < values.count && r >= 0; i++) {
        r = credential_check_line(field, values.items[i], err);
        VEC_PUSH(headers, arena_printf("%s: %s", header, values.items[i]));
    }
    return r;
}

static int read_impersonation(const ConfigEntry *user, Strings *headers, Error *err) {
    const char *name = NULL, *uid = NULL;
    const Field fields[] = {{"as", FIELD_LINE, &name}, {"as-uid", FIELD_LINE, &uid}};
    int r = read_fields(user, fields, COUNT(fields), err);
    if (r < 0)
        return r;
    if (name)
        VEC_PUSH(headers, arena_printf("Impersonate-User: %s", name));
    if (uid)
        VEC_PUSH(headers, arena_printf("Impersonate-Uid: %s", uid));
    const cJSON *extras = json_member(user->fields, "as-user-extra");
    if (extras && !cJSON_IsObject(extras))
        return error_set(err, -EINVAL, "as-user-extra must be a map from names to lists of strings");
    r = add_headers(headers, "Impersonate-Group", json_member(user->fields, "as-groups"), "as-groups", err);
    for (const cJSON *extra = json_first(extras); extra && r >= 0; extra = extra->next)
        r = add_headers(headers, arena_printf("Impersonate-Extra-%s", url_escape(extra->string)), extra,
                        "each member of as-user-extra", err);
    if (r >= 0 && !name && headers->count > 0)
        return error_set(err, -EINVAL, "as-uid, as-groups and as-user-extra need a user name; set as");
    return r;
}

static int read_environment(const cJSON *list, Strings *out, Error *err) {
    if (list && !cJSON_IsArray(list))
        return error_set(err, -EINVAL, "exec.env must be a list of names and values");
    JSON_EACH(variable, list) {
        if (cJSON_IsNull(variable))
            continue;
        const char *name = json_string(variable, "name"), *value = json_string(variable, "value");
        if (text_empty(name) || strchr(name, '='))
            return error_set(err, -EINVAL, "each entry of exec.env needs a name without '='");
        if (!value && json_member(variable, "value"))
            return error_set(err, -EINVAL, "the value of %s in exec.env must be a string; put it in quotes", name);
        VEC_PUSH(out, arena_printf("%s=%s", name, text_or(value, "")));
    }
    return 0;
}

static int read_exec(const ConfigEntry *user, const ConfigEntry *cluster, KubeConfig *out, Error *err) {
    if (user->untrusted)
        return error_set(err, -EINVAL, "exec runs a program, which is not allowed here; use a token or a certificate");
    ExecPlugin *exec = &out->exec;
    const Field fields[] = {
        {"exec.command", FIELD_LINE, &exec->command},
        {"exec.apiVersion", FIELD_LINE, &exec->api_version},
        {"exec.interactiveMode", FIELD_LINE, &exec->interactive_mode},
        {"exec.installHint", FIELD_TEXT, &exec->install_hint},
    };
    int r = read_fields(user, fields, COUNT(fields), err);
    if (r >= 0)
        r = read_switch(user, "exec.provideClusterInfo", &exec->provide_cluster_info, err);
    if (r >= 0)
        r = read_list(json_get(user->fields, "exec.args"), "exec.args", &exec->arguments, err);
    if (r >= 0)
        r = read_environment(json_get(user->fields, "exec.env"), &exec->environment, err);
    if (r < 0)
        return r;
    if (exec->command && strchr(exec->command, '/'))
        exec->command = absolute_path(user, exec->command);
    if (!exec->interactive_mode && text_equal(exec->api_version, EXEC_API_V1BETA1))
        exec->interactive_mode = "IfAvailable";
    const cJSON *extensions = json_member(cluster->fields, "extensions");
    exec->cluster_extension = json_member(json_find(extensions, "name", EXEC_API_GROUP "/exec"), "extension");
    return exec_plugin_check(out, err);
}

static int check_login(const KubeConfig *config, Error *err) {
    if (config->certificate && config->certificate_file)
        return refuse_both("client-certificate", "client-certificate-data", err);
    if (config->key && config->key_file)
        return refuse_both("client-key", "client-key-data", err);
    if ((config->certificate || config->certificate_file) && !config->key && !config->key_file)
        return error_set(err, -EINVAL, "the client certificate has no key; set client-key or client-key-data");
    if ((config->token || config->token_file) && (config->username || config->password))
        return refuse_both("a token", "a username or password", err);
    CredentialTexts texts = {0};
    int r = credential_read_pair(config, &texts, err);
    return r < 0 ? r : credential_read_token(config, &texts, err);
}

int config_read_user(const ConfigEntry *user, const ConfigEntry *cluster, KubeConfig *out, Error *err) {
    if (json_member(user->fields, "auth-provider"))
        return error_set(err, -EINVAL,
                         "auth-provider \"%s\" is not supported; use an exec plugin, a token or a certificate",
                         text_or(json_string(user->fields, "auth-provider.name"), ""));
    const Field fields[] = {
        {"client-certificate", FIELD_PATH, &out->certificate_file},
        {"client-certificate-data", FIELD_BASE64, &out->certificate},
        {"client-key", FIELD_PATH, &out->key_file},
        {"client-key-data", FIELD_BASE64, &out->key},
        {"tokenFile", FIELD_PATH, &out->token_file},
        {"token", FIELD_LINE, &out->token},
        {"username", FIELD_TEXT, &out->username},
        {"password", FIELD_TEXT, &out->password},
    };
    int r = read_fields(user, fields, COUNT(fields), err);
    if (r >= 0)
        r = check_login(out, err);
    if (r >= 0)
        r = read_impersonation(user, &out->impersonation, err);
    if (r >= 0 && json_member(user->fields, "exec"))
        r = read_exec(user, cluster, out, err);
    return r;
}
