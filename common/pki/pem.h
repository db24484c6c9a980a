/* Private to pki/: between PEM text and OpenSSL's objects.
 * Every function leaves the thread's OpenSSL error queue empty, since a stale entry misleads a later TLS call. */
#pragma once

#include "base/error.h"
#include <openssl/pem.h>
#include <openssl/x509v3.h>

typedef STACK_OF(X509) X509List;

/* For AUTO. */
void bio_release(BIO **bio);
void pkey_release(EVP_PKEY **key);
void x509_release(X509 **certificate);
void x509_list_release(X509List **list);

/* Fails with `code` and the text "<what>: <OpenSSL's reason>". */
int openssl_failure(int code, const char *what, Error *err);

int pem_read_key(const char *text, EVP_PKEY **out, Error *err);
/* At least one. Blocks of other types are skipped. The caller frees `out`, also after a failure. */
int pem_read_certificates(const char *text, X509List **out, Error *err);
/* Both halves, which must belong together. The caller frees both, also after a failure. */
int pem_read_pair(const char *certificate_text, const char *key_text, X509List **chain, EVP_PKEY **key, Error *err);
/* What was written to a memory BIO, in the current arena. */
const char *pem_text(BIO *bio);
