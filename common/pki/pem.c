/* Between PEM text and OpenSSL's objects. */
#include "pki/pem.h"

#include "base/arena.h"
#include "base/text.h"
#include <openssl/err.h>

void bio_release(BIO **bio) {
    BIO_free(*bio);
}

void pkey_release(EVP_PKEY **key) {
    EVP_PKEY_free(*key);
}

void x509_release(X509 **certificate) {
    X509_free(*certificate);
}

void x509_list_release(X509List **list) {
    sk_X509_pop_free(*list, X509_free);
}

int openssl_failure(int code, const char *what, Error *err) {
    const char *reason = ERR_reason_error_string(ERR_peek_error());
    ERR_clear_error();
    return error_set(err, code, "%s: %s", what, text_or(reason, "OpenSSL gives no reason"));
}

/* Given as the passphrase, so that OpenSSL never asks on the terminal. */
static char no_passphrase[] = "";

int pem_read_key(const char *text, EVP_PKEY **out, Error *err) {
    text = text_or(text, "");
    AUTO(bio_release) BIO *bio = BIO_new_mem_buf(text, -1);
    *out = bio ? PEM_read_bio_PrivateKey(bio, NULL, NULL, no_passphrase) : NULL;
    ERR_clear_error();
    if (*out)
        return 0;
    if (strstr(text, "ENCRYPTED"))
        return error_set(err, -EINVAL, "the private key is encrypted; store it without a passphrase");
    return error_set(err, -EINVAL, "no readable PEM private key found; expected a PRIVATE KEY block");
}

int pem_read_certificates(const char *text, X509List **out, Error *err) {
    ERR_clear_error();
    AUTO(bio_release) BIO *bio = BIO_new_mem_buf(text_or(text, ""), -1);
    *out = sk_X509_new_null();
    if (!bio || !*out)
        return openssl_failure(-ENOMEM, "read certificates", err);
    for (X509 *certificate; (certificate = PEM_read_bio_X509_AUX(bio, NULL, NULL, no_passphrase));)
        sk_X509_push(*out, certificate);
    bool at_end = ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE;
    ERR_clear_error();
    if (!at_end)
        return error_set(err, -EINVAL, "PEM certificate %d is damaged or cut short", sk_X509_num(*out) + 1);
    if (sk_X509_num(*out) == 0)
        return error_set(err, -EINVAL, "no PEM certificate found; expected a CERTIFICATE block");
    return 0;
}

int pem_read_pair(const char *certificate_text, const char *key_text, X509List **chain, EVP_PKEY **key, Error *err) {
    int r = pem_read_certificates(certificate_text, chain, err);
    if (r >= 0)
        r = pem_read_key(key_text, key, err);
    if (r < 0)
        return r;
    bool matches = X509_check_private_key(sk_X509_value(*chain, 0), *key) == 1;
    ERR_clear_error();
    return matches ? 0 : error_set(err, -EINVAL, "the private key does not belong to the certificate");
}

const char *pem_text(BIO *bio) {
    char *bytes = NULL;
    long size = BIO_get_mem_data(bio, &bytes);
    return size > 0 ? arena_copy(bytes, (size_t)size) : "";
}
