/* Makes private keys, in the PEM forms that kubeadm writes. */
#include "pki/key.h"

#include "base/text.h"
#include "pki/pem.h"

static const struct {
    const char *name;
    size_t rsa_bits;
    const char *curve;
} algorithms[] = {
    [KEY_RSA_2048] = {"RSA-2048", 2048, NULL},     [KEY_RSA_3072] = {"RSA-3072", 3072, NULL},
    [KEY_RSA_4096] = {"RSA-4096", 4096, NULL},     [KEY_ECDSA_P256] = {"ECDSA-P256", 0, "P-256"},
    [KEY_ECDSA_P384] = {"ECDSA-P384", 0, "P-384"},
};

int key_algorithm_parse(const char *name, KeyAlgorithm *out, Error *err) {
    name = text_or(name, algorithms[KEY_RSA_2048].name);
    for (size_t i = 0; i < COUNT(algorithms); i++)
        if (text_equal(name, algorithms[i].name)) {
            *out = (KeyAlgorithm)i;
            return 0;
        }
    return error_set(err, -EINVAL,
                     "\"%s\" is not a key algorithm: use RSA-2048, RSA-3072, RSA-4096, ECDSA-P256 or ECDSA-P384", name);
}

int key_generate(KeyAlgorithm algorithm, const char **key, Error *err) {
    const char *curve = algorithms[algorithm].curve;
    AUTO(pkey_release)
    EVP_PKEY *made = curve ? EVP_PKEY_Q_keygen(NULL, NULL, "EC", curve)
                           : EVP_PKEY_Q_keygen(NULL, NULL, "RSA", algorithms[algorithm].rsa_bits);
    AUTO(bio_release) BIO *bio = BIO_new(BIO_s_mem());
    if (!made || !bio || !PEM_write_bio_PrivateKey_traditional(bio, made, NULL, NULL, 0, NULL, NULL))
        return openssl_failure(-EIO, "generate a private key", err);
    *key = pem_text(bio);
    return 0;
}

int key_public(const char *key, const char **public_key, Error *err) {
    AUTO(pkey_release) EVP_PKEY *parsed = NULL;
    int r = pem_read_key(key, &parsed, err);
    if (r < 0)
        return r;
    AUTO(bio_release) BIO *bio = BIO_new(BIO_s_mem());
    if (!bio || !PEM_write_bio_PUBKEY(bio, parsed))
        return openssl_failure(-EIO, "write a public key", err);
    *public_key = pem_text(bio);
    return 0;
}
