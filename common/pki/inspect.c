/* Reads what a certificate says, and checks it against its key and its CA. */
#include "pki/certificate.h"

#include "pki/pem.h"
#include <arpa/inet.h>
#include <openssl/err.h>
#include <time.h>

static int64_t unix_time(const ASN1_TIME *time) {
    struct tm parts;
    return ASN1_TIME_to_tm(time, &parts) ? timegm(&parts) : 0;
}

static void push_text(Strings *texts, const ASN1_STRING *string) {
    unsigned char *bytes = NULL;
    int size = ASN1_STRING_to_UTF8(&bytes, string);
    VEC_PUSH(texts, size > 0 ? arena_copy(bytes, (size_t)size) : "");
    OPENSSL_free(bytes);
}

static void push_address(Strings *texts, const ASN1_OCTET_STRING *address) {
    int size = ASN1_STRING_length(address);
    char text[INET6_ADDRSTRLEN];
    if ((size == sizeof(struct in_addr) || size == sizeof(struct in6_addr)) &&
        inet_ntop(size == sizeof(struct in_addr) ? AF_INET : AF_INET6, ASN1_STRING_get0_data(address), text,
                  sizeof text))
        VEC_PUSH(texts, arena_strdup(text));
}

static Strings subject_parts(const X509 *certificate, int nid) {
    const X509_NAME *subject = X509_get_subject_name(certificate);
    Strings parts = {0};
    for (int i = -1; (i = X509_NAME_get_index_by_NID(subject, nid, i)) >= 0;)
        push_text(&parts, X509_NAME_ENTRY_get_data(X509_NAME_get_entry(subject, i)));
    return parts;
}

static void read_alternative_names(const X509 *certificate, CertificateInfo *info) {
    GENERAL_NAMES *names = X509_get_ext_d2i(certificate, NID_subject_alt_name, NULL, NULL);
    for (int i = 0; i < sk_GENERAL_NAME_num(names); i++) {
        const GENERAL_NAME *name = sk_GENERAL_NAME_value(names, i);
        if (name->type == GEN_DNS)
            push_text(&info->dns_names, name->d.dNSName);
        else if (name->type == GEN_IPADD)
            push_address(&info->ip_addresses, name->d.iPAddress);
    }
    GENERAL_NAMES_free(names);
}

CertificateInfo certificate_describe(X509 *certificate) {
    Strings common_names = subject_parts(certificate, NID_commonName);
    uint32_t usages = X509_get_extended_key_usage(certificate); /* all bits when the certificate sets no limit */
    CertificateInfo info = {
        .common_name = common_names.count ? common_names.items[common_names.count - 1] : NULL,
        .organizations = subject_parts(certificate, NID_organizationName),
        .not_before = unix_time(X509_get0_notBefore(certificate)),
        .not_after = unix_time(X509_get0_notAfter(certificate)),
        .is_ca = X509_check_ca(certificate) != 0,
        .server_auth = (usages & XKU_SSL_SERVER) != 0,
        .client_auth = (usages & XKU_SSL_CLIENT) != 0,
    };
    read_alternative_names(certificate, &info);
    ERR_clear_error();
    return info;
}

int certificate_inspect(const char *certificate, CertificateInfo *out, Error *err) {
    AUTO(x509_list_release) X509List *chain = NULL;
    int r = pem_read_certificates(certificate, &chain, err);
    if (r >= 0)
        *out = certificate_describe(sk_X509_value(chain, 0));
    return r;
}

bool certificate_signed_by(const char *certificate, const char *ca_bundle) {
    AUTO(x509_list_release) X509List *chain = NULL;
    AUTO(x509_list_release) X509List *authorities = NULL;
    if (pem_read_certificates(certificate, &chain, NULL) < 0 ||
        pem_read_certificates(ca_bundle, &authorities, NULL) < 0)
        return false;
    X509 *leaf = sk_X509_value(chain, 0);
    bool found = false;
    for (int i = 0; i < sk_X509_num(authorities) && !found; i++) {
        X509 *ca = sk_X509_value(authorities, i);
        found = X509_check_issued(ca, leaf) == X509_V_OK && X509_verify(leaf, X509_get0_pubkey(ca)) == 1;
    }
    ERR_clear_error();
    return found;
}

int certificate_check_bundle(const char *bundle, Error *err) {
    AUTO(x509_list_release) X509List *certificates = NULL;
    return pem_read_certificates(bundle, &certificates, err);
}

int certificate_check_pair(const CertificatePair *pair, Error *err) {
    AUTO(x509_list_release) X509List *chain = NULL;
    AUTO(pkey_release) EVP_PKEY *key = NULL;
    return pem_read_pair(pair->certificate, pair->key, &chain, &key, err);
}

bool certificate_name_is_address(const char *text) {
    struct in6_addr address;
    return inet_pton(AF_INET, text, &address) == 1 || inet_pton(AF_INET6, text, &address) == 1;
}
