/* X.509 certificates, as PEM text in the current arena. Any thread may call these. Bad input fails with -EINVAL.
 * Where a text holds several certificates, the first is meant, unless it is called a bundle. */
#pragma once

#include "base/vec.h"
#include "pki/key.h"

typedef struct CertificatePair {
    const char *certificate, *key;
} CertificatePair;

/* Every certificate may sign and encipher keys; a CA may also sign certificates. */
typedef struct CertificateSpec {
    const char *common_name, *organization; /* at least one; each at most 64 characters */
    Strings dns_names, ip_addresses;
    bool server_auth, client_auth;
    int64_t not_before, not_after;
    const char *key;        /* NULL makes a new one */
    KeyAlgorithm algorithm; /* of a new key */
    bool zero_serial;       /* instead of 63 random bits */
    bool leaves_only;       /* for a CA: path length 0 */
} CertificateSpec;

/* A self-signed CA. */
int certificate_make_ca(const CertificateSpec *spec, CertificatePair *out, Error *err);
/* A leaf. Fails if `ca` is no CA, or its key is not its own. */
int certificate_sign(const CertificateSpec *spec, const CertificatePair *ca, CertificatePair *out, Error *err);

typedef struct CertificateInfo {
    const char *common_name; /* NULL when there is none */
    Strings organizations, dns_names, ip_addresses;
    int64_t not_before, not_after;
    bool is_ca, server_auth, client_auth;
} CertificateInfo;

struct x509_st;

int certificate_inspect(const char *certificate, CertificateInfo *out, Error *err);
/* The same for an OpenSSL X509, as a TLS handshake yields. */
CertificateInfo certificate_describe(struct x509_st *certificate);
/* Whether one of the bundle's certificates issued it. The dates play no part. */
bool certificate_signed_by(const char *certificate, const char *ca_bundle);
/* Succeeds if it holds at least one certificate, and no damaged one. */
int certificate_check_bundle(const char *bundle, Error *err);
/* Succeeds if both halves parse and belong together. */
int certificate_check_pair(const CertificatePair *pair, Error *err);
/* Whether `text` is an IPv4 or IPv6 address, and so belongs in `ip_addresses`. */
bool certificate_name_is_address(const char *text);
