/* Issues certificates. Users' text (subjects, alternative names) is set through typed calls, and only constants pass
 * through OpenSSL's configuration syntax, so a comma in a name cannot add another. */
#include "pki/certificate.h"

#include "base/hash.h"
#include "base/text.h"
#include "pki/pem.h"

typedef struct Issuer {
    X509 *certificate; /* NULL for a self-signed CA */
    EVP_PKEY *key;
} Issuer;

static int add_subject_part(X509 *certificate, int nid, const char *text, Error *err) {
    if (text_empty(text) || X509_NAME_add_entry_by_NID(X509_get_subject_name(certificate), nid, MBSTRING_UTF8,
                                                       (const unsigned char *)text, -1, -1, 0))
        return 0;
    return openssl_failure(-EINVAL, arena_printf("subject \"%s\" must be at most 64 characters of UTF-8", text), err);
}

static int set_subject(X509 *certificate, const CertificateSpec *spec, Error *err) {
    if (text_empty(spec->common_name) && text_empty(spec->organization))
        return error_set(err, -EINVAL, "a certificate needs a common name or an organization");
    int r = add_subject_part(certificate, NID_organizationName, spec->organization, err);
    return r < 0 ? r : add_subject_part(certificate, NID_commonName, spec->common_name, err);
}

static void names_release(GENERAL_NAMES **names) {
    GENERAL_NAMES_free(*names);
}

static bool is_printable_ascii(const char *text) {
    while (*text > ' ' && *text <= '~')
        text++;
    return !*text;
}

static int push_names(GENERAL_NAMES *names, int type, const Strings *texts, Error *err) {
    VEC_EACH(text, texts) {
        if (type == GEN_IPADD ? !certificate_name_is_address(*text) : !is_printable_ascii(*text))
            return error_set(err, -EINVAL, "\"%s\" is not %s", *text,
                             type == GEN_IPADD ? "an IP address" : "a DNS name");
        GENERAL_NAME *name = a2i_GENERAL_NAME(NULL, NULL, NULL, type, *text, 0);
        if (!name)
            return openssl_failure(-EINVAL, arena_printf("add the name \"%s\"", *text), err);
        sk_GENERAL_NAME_push(names, name);
    }
    return 0;
}

static int add_alternative_names(X509 *certificate, const CertificateSpec *spec, Error *err) {
    if (spec->dns_names.count + spec->ip_addresses.count == 0)
        return 0;
    AUTO(names_release) GENERAL_NAMES *names = GENERAL_NAMES_new();
    int r = push_names(names, GEN_DNS, &spec->dns_names, err);
    if (r >= 0)
        r = push_names(names, GEN_IPADD, &spec->ip_addresses, err);
    if (r >= 0 && X509_add1_ext_i2d(certificate, NID_subject_alt_name, names, 0, X509V3_ADD_DEFAULT) != 1)
        return openssl_failure(-EIO, "add the alternative names", err);
    return r;
}

static const char *extended_usages(const CertificateSpec *spec) {
    if (spec->server_auth)
        return spec->client_auth ? "serverAuth,clientAuth" : "serverAuth";
    return spec->client_auth ? "clientAuth" : NULL;
}

static bool add_extensions(X509 *certificate, const CertificateSpec *spec, X509 *ca) {
    const char *ca_constraints = spec->leaves_only ? "critical,CA:TRUE,pathlen:0" : "critical,CA:TRUE";
    const struct {
        int nid;
        const char *value;
    } extensions[] = {
        {NID_key_usage,
         ca ? "critical,digitalSignature,keyEncipherment" : "critical,digitalSignature,keyEncipherment,keyCertSign"},
        {NID_ext_key_usage, extended_usages(spec)},
        {NID_basic_constraints, ca ? "critical,CA:FALSE" : ca_constraints},
        {NID_subject_key_identifier, ca ? NULL : "hash"},
        {NID_authority_key_identifier, ca && X509_get0_subject_key_id(ca) ? "keyid" : NULL},
    };
    X509V3_CTX context = {0};
    X509V3_set_ctx(&context, ca ? ca : certificate, certificate, NULL, NULL, 0);
    ARRAY_EACH(row, extensions) {
        if (!row->value)
            continue;
        X509_EXTENSION *extension = X509V3_EXT_nconf_nid(NULL, &context, row->nid, row->value);
        bool added = extension && X509_add_ext(certificate, extension, -1);
        X509_EXTENSION_free(extension);
        if (!added)
            return false;
    }
    return true;
}

static bool complete_and_sign(X509 *certificate, const CertificateSpec *spec, EVP_PKEY *key, Issuer issuer) {
    uint64_t serial = spec->zero_serial ? 0 : 1 + random_below(INT64_MAX);
    X509 *signer = issuer.certificate ? issuer.certificate : certificate;
    /* With no digest named, OpenSSL takes SHA-256, or none for a key that needs none. */
    return X509_set_version(certificate, X509_VERSION_3) &&
           ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate), serial) &&
           X509_set_issuer_name(certificate, X509_get_subject_name(signer)) &&
           ASN1_TIME_set(X509_getm_notBefore(certificate), (time_t)spec->not_before) &&
           ASN1_TIME_set(X509_getm_notAfter(certificate), (time_t)spec->not_after) &&
           X509_set_pubkey(certificate, key) && add_extensions(certificate, spec, issuer.certificate) &&
           X509_sign(certificate, issuer.key ? issuer.key : key, NULL) > 0;
}

static int issue(const CertificateSpec *spec, Issuer issuer, CertificatePair *out, Error *err) {
    static const int64_t end_of_year_9999 = INT64_C(253402300799);
    if (spec->not_after <= spec->not_before || spec->not_after > end_of_year_9999)
        return error_set(err, -EINVAL, "a certificate must end after it starts, and before the year 10000");
    AUTO(x509_release) X509 *certificate = X509_new();
    AUTO(bio_release) BIO *bio = BIO_new(BIO_s_mem());
    if (!certificate || !bio)
        return openssl_failure(-ENOMEM, "make a certificate", err);

    AUTO(pkey_release) EVP_PKEY *key = NULL;
    const char *key_text = spec->key;
    int r = set_subject(certificate, spec, err);
    if (r >= 0)
        r = add_alternative_names(certificate, spec, err);
    if (r >= 0 && !key_text)
        r = key_generate(spec->algorithm, &key_text, err);
    if (r >= 0)
        r = pem_read_key(key_text, &key, err);
    if (r < 0)
        return r;
    if (!complete_and_sign(certificate, spec, key, issuer) || !PEM_write_bio_X509(bio, certificate))
        return openssl_failure(-EIO, "sign a certificate", err);
    *out = (CertificatePair){pem_text(bio), key_text};
    return 0;
}

int certificate_make_ca(const CertificateSpec *spec, CertificatePair *out, Error *err) {
    return issue(spec, (Issuer){0}, out, err);
}

int certificate_sign(const CertificateSpec *spec, const CertificatePair *ca, CertificatePair *out, Error *err) {
    AUTO(x509_list_release) X509List *chain = NULL;
    AUTO(pkey_release) EVP_PKEY *key = NULL;
    int r = pem_read_pair(ca->certificate, ca->key, &chain, &key, err);
    if (r < 0)
        return error_wrap(err, r, "CA");
    Issuer issuer = {sk_X509_value(chain, 0), key};
    if (!X509_check_ca(issuer.certificate))
        return error_set(err, -EINVAL, "CA: the certificate is not allowed to sign others");
    return issue(spec, issuer, out, err);
}
