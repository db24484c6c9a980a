/* Keys and certificates. What is issued is also put before OpenSSL's own verifier. */
#include "base/text.h"
#include "pki/certificate.h"
#include "pki/pem.h"
#include "support/fixture.h"
#include <openssl/err.h>

PLAIN_SUITE(pki);

static CertificateSpec spec_named(const char *name) {
    return (CertificateSpec){.common_name = name,
                             .not_before = clock_wall() - 300,
                             .not_after = clock_wall() + INT64_C(40) * 365 * 24 * 3600,
                             .algorithm = KEY_ECDSA_P256};
}

/* A CA when `ca` is NULL. */
static CertificatePair issue(CertificateSpec spec, const CertificatePair *ca) {
    CertificatePair pair = {0};
    Error err = {0};
    int r = ca ? certificate_sign(&spec, ca, &pair, &err) : certificate_make_ca(&spec, &pair, &err);
    cr_assert_eq(r, 0, "%s", err.text);
    return pair;
}

static X509 *parse(const char *certificate) {
    AUTO(bio_release) BIO *bio = BIO_new_mem_buf(certificate, -1);
    return PEM_read_bio_X509(bio, NULL, NULL, NULL);
}

static bool verifies(const CertificatePair *leaf, const CertificatePair *ca, int purpose) {
    AUTO(x509_release) X509 *subject = parse(leaf->certificate);
    AUTO(x509_release) X509 *root = parse(ca->certificate);
    X509_STORE *store = X509_STORE_new();
    X509_STORE_CTX *context = X509_STORE_CTX_new();
    bool valid = X509_STORE_add_cert(store, root) && X509_STORE_CTX_init(context, store, subject, NULL) &&
                 X509_STORE_CTX_set_purpose(context, purpose) && X509_verify_cert(context) == 1;
    X509_STORE_CTX_free(context);
    X509_STORE_free(store);
    return valid;
}

Test(pki, keys_have_the_size_and_form_that_kubeadm_writes) {
    static const struct {
        const char *name, *start;
        int bits;
    } rows[] = {
        {NULL, "-----BEGIN RSA PRIVATE KEY-----\n", 2048},
        {"RSA-3072", "-----BEGIN RSA PRIVATE KEY-----\n", 3072},
        {"ECDSA-P256", "-----BEGIN EC PRIVATE KEY-----\n", 256},
        {"ECDSA-P384", "-----BEGIN EC PRIVATE KEY-----\n", 384},
    };
    ARRAY_EACH(row, rows) {
        CertificateSpec spec = spec_named("ca");
        cr_assert_eq(key_algorithm_parse(row->name, &spec.algorithm, NULL), 0);
        CertificatePair ca = issue(spec, NULL), leaf = issue(spec_named("leaf"), &ca);
        cr_expect(text_after(ca.key, row->start));
        cr_expect(verifies(&leaf, &ca, X509_PURPOSE_SSL_CLIENT));

        const char *public_text = NULL;
        cr_assert_eq(key_public(ca.key, &public_text, NULL), 0);
        cr_expect(text_after(public_text, "-----BEGIN PUBLIC KEY-----\n"));
        AUTO(bio_release) BIO *bio = BIO_new_mem_buf(public_text, -1);
        AUTO(pkey_release) EVP_PKEY *public_key = PEM_read_bio_PUBKEY(bio, NULL, NULL, NULL);
        AUTO(x509_release) X509 *certificate = parse(ca.certificate);
        cr_expect_eq(EVP_PKEY_get_bits(public_key), row->bits);
        cr_expect_eq(EVP_PKEY_eq(public_key, X509_get0_pubkey(certificate)), 1);
    }
    cr_expect_eq(key_algorithm_parse("RSA-1024", &(KeyAlgorithm){0}, NULL), -EINVAL);
}

Test(pki, a_ca_may_have_serial_zero_and_path_length_zero) {
    CertificateSpec spec = spec_named("kubernetes");
    AUTO(x509_release) X509 *plain = parse(issue(spec, NULL).certificate);
    spec.zero_serial = spec.leaves_only = true;
    AUTO(x509_release) X509 *limited = parse(issue(spec, NULL).certificate);
    cr_expect_gt(ASN1_INTEGER_get(X509_get0_serialNumber(plain)), 0);
    cr_expect_eq(X509_get_pathlen(plain), -1);
    cr_expect_eq(ASN1_INTEGER_get(X509_get0_serialNumber(limited)), 0);
    cr_expect_eq(X509_get_pathlen(limited), 0);
    cr_expect_eq(X509_get_key_usage(limited), KU_DIGITAL_SIGNATURE | KU_KEY_ENCIPHERMENT | KU_KEY_CERT_SIGN);
    cr_expect(certificate_describe(limited).is_ca);
}

Test(pki, a_leaf_says_what_was_asked_for) {
    CertificatePair ca = issue(spec_named("ca"), NULL);
    CertificateSpec spec = spec_named("a/O=b");
    spec.organization = "system:masters";
    spec.dns_names = strings_split("*.etcd.svc a,DNS:b", ' ');
    spec.ip_addresses = strings_split("127.0.0.1 ::1", ' ');
    spec.server_auth = true;
    CertificatePair leaf = issue(spec, &ca);
    CertificateInfo info;
    cr_assert_eq(certificate_inspect(leaf.certificate, &info, NULL), 0);
    cr_expect_str_eq(info.common_name, "a/O=b");
    cr_expect_str_eq(strings_join(&info.organizations, " "), "system:masters");
    cr_expect_str_eq(strings_join(&info.dns_names, " "), "*.etcd.svc a,DNS:b");
    cr_expect_str_eq(strings_join(&info.ip_addresses, " "), "127.0.0.1 ::1");
    cr_expect(info.not_before == spec.not_before && info.not_after == spec.not_after);
    cr_expect(info.server_auth && !info.client_auth && !info.is_ca);
    cr_expect(verifies(&leaf, &ca, X509_PURPOSE_SSL_SERVER));
    cr_expect_not(verifies(&leaf, &ca, X509_PURPOSE_SSL_CLIENT));
}

Test(pki, a_leaf_may_keep_its_key_and_have_no_common_name) {
    CertificatePair ca = issue(spec_named("ca"), NULL), first = issue(spec_named("first"), &ca);
    CertificateSpec spec = spec_named(NULL);
    spec.organization = "etcd-clients";
    spec.key = first.key;
    CertificatePair second = {issue(spec, &ca).certificate, first.key};
    CertificateInfo info;
    cr_assert_eq(certificate_inspect(second.certificate, &info, NULL), 0);
    cr_expect_null(info.common_name);
    cr_expect_eq(certificate_check_pair(&second, NULL), 0);
}

Test(pki, the_signer_is_told_from_a_ca_of_the_same_name) {
    CertificatePair ca = issue(spec_named("ca"), NULL), twin = issue(spec_named("ca"), NULL);
    CertificatePair leaf = issue(spec_named("leaf"), &ca);
    cr_expect(certificate_signed_by(leaf.certificate, arena_printf("%s%s", twin.certificate, ca.certificate)));
    cr_expect_not(certificate_signed_by(leaf.certificate, twin.certificate));
    cr_expect_not(certificate_signed_by(leaf.certificate, NULL));
}

static const char *as_pkcs8(const char *key_text, const char *passphrase) {
    AUTO(pkey_release) EVP_PKEY *key = NULL;
    AUTO(bio_release) BIO *bio = BIO_new(BIO_s_mem());
    cr_assert_eq(pem_read_key(key_text, &key, NULL), 0);
    cr_assert(PEM_write_bio_PKCS8PrivateKey(bio, key, *passphrase ? EVP_aes_128_cbc() : NULL, passphrase,
                                            (int)strlen(passphrase), NULL, NULL));
    return pem_text(bio);
}

Test(pki, pkcs8_crlf_and_a_bom_are_read) {
    CertificatePair ca = issue(spec_named("ca"), NULL);
    CertificatePair saved = {arena_printf("\xEF\xBB\xBF%s", text_replace(ca.certificate, "\n", "\r\n")),
                             text_replace(as_pkcs8(ca.key, ""), "\n", "\r\n")};
    cr_expect(certificate_signed_by(issue(spec_named("leaf"), &saved).certificate, ca.certificate));
}

Test(pki, bad_input_is_explained_and_leaves_no_openssl_error_behind) {
    CertificatePair ca = issue(spec_named("ca"), NULL), leaf = issue(spec_named("leaf"), &ca);
    const struct {
        CertificateSpec spec;
        CertificatePair ca;
        const char *error;
    } rows[] = {
        {spec_named("a"), {ca.certificate, leaf.key}, "does not belong"},
        {spec_named("a"), {ca.certificate, as_pkcs8(ca.key, "secret")}, "encrypted"},
        {spec_named("a"), {ca.certificate, NULL}, "no readable PEM private key"},
        {spec_named("a"), {ca.key, ca.key}, "no PEM certificate"},
        {spec_named("a"),
         {arena_printf("%s%.200s", ca.certificate, ca.certificate), ca.key},
         "certificate 2 is damaged"},
        {spec_named("a"), leaf, "not allowed to sign"},
        {spec_named(NULL), ca, "needs a common name"},
        {spec_named(arena_printf("%065d", 0)), ca, "at most 64"},
        {{.common_name = "a"}, ca, "end after it starts"},
        {{.common_name = "a", .not_after = 1, .ip_addresses = strings_split("1.2.3", ',')}, ca, "not an IP address"},
        {{.common_name = "a", .not_after = 1, .dns_names = strings_split("a b", ',')}, ca, "not a DNS name"},
    };
    ARRAY_EACH(row, rows) {
        Error err = {0};
        cr_expect_eq(certificate_sign(&row->spec, &row->ca, &(CertificatePair){0}, &err), -EINVAL, "%s", row->error);
        cr_expect(strstr(err.text, row->error), "%s", err.text);
        cr_expect_eq(ERR_peek_error(), 0, "%s", row->error);
    }
}
