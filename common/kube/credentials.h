/* The credentials to send now. Files are read again as they age, and an exec plugin runs on a thread of its own, so
 * no call blocks. Each client has its own Credentials and uses it from one thread. */
#pragma once

#include "kube/config.h"

typedef struct Credentials Credentials;

/* Valid until the next call on its Credentials. */
typedef struct Identity {
    const char *authorization; /* the header's value, or NULL; never set for an http:// server */
    const char *ca, *certificate, *key;
    uint64_t tls_revision; /* changes whenever one of those three does */
} Identity;

/* `config` must outlive the result. Fails if a file that it names cannot be read. Runs no plugin yet. */
int credentials_new(const KubeConfig *config, Credentials **out, Error *err);
/* Ends a plugin that still runs. */
void credentials_free(Credentials *credentials);
/* Fails with -EAGAIN while the plugin runs, and for a short while with -EKEYREJECTED after it has failed. */
int credentials_get(Credentials *credentials, Identity *out, Error *err);
/* After a 401 or a TLS failure: read the files, or run the plugin, at the next call. */
void credentials_invalidate(Credentials *credentials);
