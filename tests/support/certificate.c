/* Makes certificates with OpenSSL, on a P-256 key, which costs well under a millisecond. */
#include "support/certificate.h"

#include "base/hash.h"
#include "support/fixture.h"
#include <openssl/pem.h>
#include <openssl/x509v3.h>

static void add_extension(X509 *certificate, int id, const char *value) {
    X509_EXTENSION *extension = X509V3_EXT_conf_nid(NULL, NULL, id, value);
    X509_add_ext(certificate, extension, -1);
    X509_EXTENSION_free(extension);
}

static const char *take_text(BIO *memory) {
    char *bytes = NULL;
    long size = BIO_get_mem_data(memory, &bytes);
    const char *text = arena_copy(bytes, (size_t)size);
    BIO_free(memory);
    return text;
}

Certificate certificate_new(void) {
    const char *name = random_text(12, "abcdefghijklmnopqrstuvwxyz");
    EVP_PKEY *key = EVP_EC_gen("P-256");
    X509 *certificate = X509_new();
    X509_NAME *subject = X509_get_subject_name(certificate);
    X509_NAME_add_entry_by_txt(subject, "CN", MBSTRING_ASC, (const unsigned char *)name, -1, -1, 0);
    X509_set_issuer_name(certificate, subject);
    X509_set_version(certificate, X509_VERSION_3);
    ASN1_INTEGER_set(X509_get_serialNumber(certificate), 1);
    X509_gmtime_adj(X509_getm_notBefore(certificate), -3600);
    X509_gmtime_adj(X509_getm_notAfter(certificate), 86400);
    X509_set_pubkey(certificate, key);
    add_extension(certificate, NID_basic_constraints, "critical,CA:TRUE");
    add_extension(certificate, NID_subject_alt_name, "IP:127.0.0.1,DNS:localhost");
    if (X509_sign(certificate, key, EVP_sha256()) <= 0)
        test_fail("cannot sign a certificate");

    BIO *certificate_text = BIO_new(BIO_s_mem()), *key_text = BIO_new(BIO_s_mem());
    PEM_write_bio_X509(certificate_text, certificate);
    PEM_write_bio_PrivateKey(key_text, key, NULL, NULL, 0, NULL, NULL);
    X509_free(certificate);
    EVP_PKEY_free(key);
    Certificate made = {take_text(certificate_text), take_text(key_text)};
    made.file = test_file(arena_printf("%s.crt", name), "%s", made.pem);
    return made;
}
