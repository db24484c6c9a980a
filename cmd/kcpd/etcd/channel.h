/* TLS inside a tunnel, on memory buffers. Calls block until the channel's deadline at most. */
#pragma once

#include "etcd/tunnel.h"
#include "net/http.h"
#include "pki/certificate.h"
#include <openssl/ssl.h>

typedef struct Channel {
    uint64_t deadline; /* yours to set */
    Tunnel *tunnel;
    SSL *tls;
} Channel;

/* Verifies the server's chain against `ca`, but not its name: a port-forward has none. With NULL for both arguments
 * it verifies nothing and shows no certificate. */
int channel_context_new(const char *ca, const CertificatePair *client, SSL_CTX **out, Error *err);
void channel_context_release(SSL_CTX **context);

/* Release it after a failure too. */
int channel_open(Channel *channel, SSL_CTX *context, const KubeConfig *config, const char *pod, int port, Error *err);
void channel_release(Channel *channel);
int channel_post(Channel *channel, const char *path, const char *json, HttpReply *reply, Error *err);
