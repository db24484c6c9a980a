/* Chooses where the configuration comes from: a flag, KUBECONFIG, the pod's service account, or the home folder.
 * A source that was asked for and is broken is an error. Falling through to the next could reach another cluster. */
#include "kube/config.h"

#include "base/file.h"
#include "base/text.h"
#include "base/yaml.h"
#include "kube/config_merge.h"
#include "kube/credential_files.h"

#define SERVICE_ACCOUNT_FOLDER "/var/run/secrets/kubernetes.io/serviceaccount"

enum { NAMESPACE_FILE_LIMIT = 4096 };

static bool is_missing(const char *path) {
    return access(path, F_OK) < 0 && (errno == ENOENT || errno == ENOTDIR);
}

static int load_files(const Strings *paths, const char *context, KubeConfig *out, Error *err) {
    ConfigSources sources = {0};
    VEC_EACH(path, paths) {
        cJSON *documents = NULL;
        int r = yaml_read_file(*path, &documents, err);
        if (r < 0)
            return error_wrap(err, r, "kubeconfig");
        r = config_add_source(&sources, *path, documents, err);
        if (r < 0)
            return r;
    }
    return config_resolve(&sources, context, out, err);
}

static int load_file(const char *path, const char *context, KubeConfig *out, Error *err) {
    if (is_missing(path))
        return error_set(err, -ENOENT, "kubeconfig %s does not exist; check --kubeconfig", path);
    Strings paths = {0};
    VEC_PUSH(&paths, path);
    return load_files(&paths, context, out, err);
}

static int load_list(const char *list, const char *context, KubeConfig *out, Error *err) {
    Strings named = strings_split(list, ':'), present = {0};
    VEC_EACH(path, &named)
        if (**path && !is_missing(*path))
            strings_add_once(&present, *path);
    if (present.count == 0)
        return error_set(err, -ENOENT, "KUBECONFIG is %s, but no such file exists; correct it or unset it", list);
    return load_files(&present, context, out, err);
}

static const char *service_account_file(const char *name) {
    return arena_printf("%s/%s", text_or(getenv("WATCHBILL_SERVICE_ACCOUNT_DIR"), SERVICE_ACCOUNT_FOLDER), name);
}

static int load_in_cluster(const char *host, const char *port, KubeConfig *out, Error *err) {
    *out = (KubeConfig){.token_file = service_account_file("token"), .ca_file = service_account_file("ca.crt")};
    bool bare_ipv6 = strchr(host, ':') && host[0] != '[';
    const char *url =
        bare_ipv6 ? arena_printf("https://[%s]:%s", host, port) : arena_printf("https://%s:%s", host, port);
    int r = config_read_server(url, &out->server, err);
    if (r < 0)
        return error_wrap(err, r, "KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT");
    if (is_missing(out->token_file))
        return error_set(err, -ENOENT,
                         "%s does not exist; set automountServiceAccountToken: true, or pass --kubeconfig",
                         out->token_file);
    CredentialTexts texts = {0};
    r = credential_read_token(out, &texts, err);
    if (r >= 0)
        r = credential_read_ca(out, &texts, err);
    char *namespace = NULL;
    (void)file_read(service_account_file("namespace"), NAMESPACE_FILE_LIMIT, &namespace, NULL, NULL);
    out->namespace = text_or(text_trim(namespace), "default");
    return r;
}

int kubeconfig_load(const char *path, const char *context, KubeConfig *out, Error *err) {
    if (!text_empty(path))
        return load_file(path, context, out, err);
    const char *list = getenv("KUBECONFIG");
    if (list && list[strspn(list, ":")])
        return load_list(list, context, out, err);

    const char *home = getenv("HOME");
    const char *home_file = arena_printf("%s/.kube/config", text_or(home, "~"));
    bool at_home = !text_empty(home) && !is_missing(home_file);
    const char *host = getenv("KUBERNETES_SERVICE_HOST"), *port = getenv("KUBERNETES_SERVICE_PORT");
    bool in_pod = !text_empty(host) && !text_empty(port);
    if (in_pod && text_empty(context) && !(at_home && is_missing(service_account_file("token")))) {
        int r = load_in_cluster(host, port, out, err);
        return r < 0 ? error_wrap(err, r, "in-cluster credentials") : 0;
    }
    if (at_home)
        return load_file(home_file, context, out, err);
    return error_set(err, -ENOENT, "no kubeconfig: %s, and %s does not exist; pass --kubeconfig or set KUBECONFIG",
                     in_pod ? "--context needs one" : "this is not a pod", home_file);
}

int kubeconfig_parse_untrusted(const char *source, const char *text, size_t size, KubeConfig *out, Error *err) {
    ConfigSources sources = {.untrusted = true};
    cJSON *documents = NULL;
    int r = yaml_parse_all(source, text, size, &documents, err);
    if (r >= 0)
        r = config_add_source(&sources, source, documents, err);
    return r < 0 ? r : config_resolve(&sources, NULL, out, err);
}

static Strings copy_strings(const Strings *strings) {
    Strings copy = {0};
    VEC_EACH(text, strings)
        VEC_PUSH(&copy, arena_strdup(*text));
    return copy;
}

KubeConfig kubeconfig_copy(const KubeConfig *config) {
    KubeConfig copy = *config;
    const char **texts[] = {
        &copy.server,
        &copy.namespace,
        &copy.tls_server_name,
        &copy.proxy_url,
        &copy.ca,
        &copy.ca_file,
        &copy.certificate,
        &copy.certificate_file,
        &copy.key,
        &copy.key_file,
        &copy.token,
        &copy.token_file,
        &copy.username,
        &copy.password,
        &copy.exec.command,
        &copy.exec.api_version,
        &copy.exec.install_hint,
        &copy.exec.interactive_mode,
    };
    ARRAY_EACH(text, texts)
        **text = arena_strdup(**text);
    copy.impersonation = copy_strings(&config->impersonation);
    copy.exec.arguments = copy_strings(&config->exec.arguments);
    copy.exec.environment = copy_strings(&config->exec.environment);
    copy.exec.cluster_extension = json_copy(config->exec.cluster_extension);
    return copy;
}
