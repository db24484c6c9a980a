#include "etcd/channel.h"

#include "etcd/reply.h"
#include "pki/pem.h"
#include <openssl/err.h>

enum { READ_SIZE = 4096 };

static int trust(SSL_CTX *context, const char *ca, const CertificatePair *client, Error *err) {
    AUTO(x509_list_release) X509List *roots = NULL;
    AUTO(x509_list_release) X509List *chain = NULL;
    AUTO(pkey_release) EVP_PKEY *key = NULL;
    int r = pem_read_certificates(ca, &roots, err);
    if (r >= 0)
        r = pem_read_pair(client->certificate, client->key, &chain, &key, err);
    if (r < 0)
        return r;
    for (int i = 0; i < sk_X509_num(roots); i++)
        X509_STORE_add_cert(SSL_CTX_get_cert_store(context), sk_X509_value(roots, i));
    X509_STORE_set_flags(SSL_CTX_get_cert_store(context), X509_V_FLAG_PARTIAL_CHAIN);
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    AUTO(x509_release) X509 *leaf = sk_X509_shift(chain);
    if (SSL_CTX_use_cert_and_key(context, leaf, key, chain, 1) != 1)
        return openssl_failure(-EINVAL, "use the client certificate", err);
    return 0;
}

int channel_context_new(const char *ca, const CertificatePair *client, SSL_CTX **out, Error *err) {
    *out = SSL_CTX_new(TLS_client_method());
    if (!*out)
        return openssl_failure(-ENOMEM, "start TLS", err);
    SSL_CTX_set_min_proto_version(*out, TLS1_2_VERSION);
    return ca ? trust(*out, ca, client, err) : 0;
}

void channel_context_release(SSL_CTX **context) {
    SSL_CTX_free(*context);
}

static int flush(const Channel *channel, Error *err) {
    char bytes[READ_SIZE];
    int r = 0;
    for (int size; r >= 0 && (size = BIO_read(SSL_get_wbio(channel->tls), bytes, sizeof bytes)) > 0;)
        r = tunnel_send(channel->tunnel, bytes, (size_t)size, channel->deadline, err);
    return r;
}

/* Follows an OpenSSL call that did not complete: exchanges bytes so that it may be tried again. */
static int pump(const Channel *channel, int result, Error *err) {
    int cause = SSL_get_error(channel->tls, result);
    if (cause == SSL_ERROR_ZERO_RETURN)
        return error_set(err, -ECONNRESET, "the server closed the connection");
    if (cause != SSL_ERROR_WANT_READ)
        return openssl_failure(-EPROTO, "TLS", err);
    AUTO(buf_release) Buf received = {0};
    int r = flush(channel, err);
    if (r >= 0)
        r = tunnel_receive(channel->tunnel, &received, channel->deadline, err);
    if (r >= 0)
        BIO_write(SSL_get_rbio(channel->tls), received.data, (int)received.size);
    return r;
}

int channel_open(Channel *channel, SSL_CTX *context, const KubeConfig *config, const char *pod, int port, Error *err) {
    int r = tunnel_open(config, pod, port, channel->deadline, &channel->tunnel, err);
    if (r < 0)
        return r;
    ERR_clear_error();
    channel->tls = SSL_new(context);
    if (!channel->tls)
        return openssl_failure(-ENOMEM, "start TLS", err);
    SSL_set_bio(channel->tls, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    for (int result; r >= 0 && (result = SSL_connect(channel->tls)) != 1;)
        r = pump(channel, result, err);
    return r < 0 ? r : flush(channel, err);
}

void channel_release(Channel *channel) {
    SSL_free(channel->tls);
    tunnel_release(&channel->tunnel);
}

int channel_post(Channel *channel, const char *path, const char *json, HttpReply *reply, Error *err) {
    const char *request = arena_printf(
        "POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: %zu\r\n\r\n%s", path,
        strlen(json), json);
    if (SSL_write(channel->tls, request, (int)strlen(request)) <= 0)
        return openssl_failure(-EPROTO, "TLS", err);
    AUTO(buf_release) Buf received = {0};
    int r = 0;
    while (r == 0) {
        char bytes[READ_SIZE];
        int size = SSL_read(channel->tls, bytes, sizeof bytes);
        if (size > 0)
            buf_append(&received, bytes, (size_t)size);
        else
            r = pump(channel, size, err);
        if (size > 0 || (r == -ECONNRESET && received.size > 0))
            r = reply_parse(received.data, received.size, r < 0, reply, err);
    }
    return MIN(r, 0);
}
