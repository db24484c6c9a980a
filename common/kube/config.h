/* Where a cluster is and how to log in: kubeconfig files and in-cluster credentials.
 * A KubeConfig is plain data in the current arena. credentials.h reads the files and runs the plugin that it names. */
#pragma once

#include "base/json.h"

typedef struct ExecPlugin {
    const char *command; /* NULL when there is none */
    Strings arguments;
    Strings environment; /* NAME=value */
    const char *api_version;
    const char *install_hint;
    const char *interactive_mode;
    bool provide_cluster_info;
    const cJSON *cluster_extension;
    uint64_t timeout; /* 0 is one minute, or five on a terminal */
} ExecPlugin;

typedef struct KubeConfig {
    const char *server;    /* with any path prefix, and no trailing slash */
    const char *namespace; /* the context's, or the pod's */
    const char *tls_server_name;
    const char *proxy_url;
    bool insecure;
    /* PEM text, or a path to read it from, again and again. */
    const char *ca, *ca_file;
    const char *certificate, *certificate_file;
    const char *key, *key_file;
    const char *token, *token_file;
    const char *username, *password;
    ExecPlugin exec;
    Strings impersonation; /* whole header lines */
} KubeConfig;

/* Reads `path` if given, else $KUBECONFIG, else the in-cluster credentials, else ~/.kube/config.
 * `context` may be NULL. An error is one line that names the file, the entry and the remedy. */
int kubeconfig_load(const char *path, const char *context, KubeConfig *out, Error *err);
/* Reads a kubeconfig that came from an object. One that names a program or a local file is refused. */
int kubeconfig_parse_untrusted(const char *source, const char *text, size_t size, KubeConfig *out, Error *err);
/* A deep copy in the current arena. */
KubeConfig kubeconfig_copy(const KubeConfig *config);
