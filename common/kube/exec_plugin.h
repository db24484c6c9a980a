/* Private to kube/: the ExecCredential protocol, by which a program hands us a token or a client certificate. */
#pragma once

#include "kube/credential_files.h"
#include <stdatomic.h>

#define EXEC_API_GROUP "client.authentication.k8s.io"
#define EXEC_API_V1 EXEC_API_GROUP "/v1"
#define EXEC_API_V1BETA1 EXEC_API_GROUP "/v1beta1"

typedef struct ExecCredential {
    const char *token;
    CertificatePair pair;
    int64_t expires; /* 0 is never */
} ExecCredential;

/* Whether there is a plugin, no other credential to take priority, and a server that credentials are sent to. */
bool exec_plugin_applies(const KubeConfig *config);
/* Checks the settings and, if the plugin applies, that it can be started. */
int exec_plugin_check(const KubeConfig *config, Error *err);
/* Runs the plugin and waits for it, or until `stop` is set. `ca` may be NULL. `out` is in the current arena. */
int exec_plugin_run(const KubeConfig *config, const char *ca, const atomic_bool *stop, ExecCredential *out, Error *err);
