/* Recipes for the certificates, and the rules of their renewal; see certificates.h. */
#include "objects/certificates.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/text.h"
#include "kube/names.h"
#include "model/names.h"
#include "model/spec.h"
#include "objects/render.h"
#include "pki/certificate.h"
#include <arpa/inet.h>

#define DAY INT64_C(86400)
#define CA_LIFE (3650 * DAY)
#define LEAF_LIFE (800 * DAY)
#define RENEW_AHEAD (60 * DAY)
#define URGENT_AHEAD (7 * DAY)
#define CLOCK_SKEW 300

static const struct {
    const char *secret, *stem, *bundle;
} layouts[SECRET_COUNT] = {
    [SECRET_SERVICE] = {"certs", "service", "ca.crt"},
    [SECRET_ETCD_CA] = {"etcd-ca", "ca", "ca.crt"},
    [SECRET_ETCD_SERVER] = {"etcd-server", "server", "server-ca.crt"},
    [SECRET_ETCD_PEER] = {"etcd-peer", "peer", "peer-ca.crt"},
    [SECRET_ETCD_CLIENT] = {"etcd-client", "etcd-client", "etcd-client-ca.crt"},
};

const char *certificate_secret_name(const char *prefix, int secret) {
    return arena_printf("%s%s", secret <= SECRET_ETCD_CA ? prefix : "", layouts[secret].secret);
}

const char *secret_value(const cJSON *secret, const char *key) {
    const char *encoded = json_member_string(json_get(secret, "data"), key);
    return encoded ? base64_decode(encoded, NULL) : NULL;
}

void secret_set_value(cJSON *secret, const char *key, const char *value) {
    json_set_member(json_ensure_object(secret, "data"), key, cJSON_CreateString(base64_encode(value, strlen(value))));
}

int64_t certificate_end(const cJSON *secret, const char *key) {
    const char *certificate = secret_value(secret, key);
    CertificateInfo info;
    return certificate && certificate_inspect(certificate, &info, NULL) == 0 ? info.not_after : 0;
}

static CertificatePair pair_in(const cJSON *secret, const char *stem) {
    return (CertificatePair){secret_value(secret, arena_printf("%s.crt", stem)),
                             secret_value(secret, arena_printf("%s.key", stem))};
}

static void store_pair(cJSON *secret, const char *stem, const CertificatePair *pair) {
    secret_set_value(secret, arena_printf("%s.crt", stem), pair->certificate);
    secret_set_value(secret, arena_printf("%s.key", stem), pair->key);
}

static bool is_whole(const CertificatePair *pair) {
    return pair->certificate && pair->key && certificate_check_pair(pair, NULL) == 0;
}

static CertificatePair issuer_of(const CertificateView *view, int secret) {
    return pair_in(view->secrets[secret == SECRET_SERVICE ? SECRET_SERVICE : SECRET_ETCD_CA], "ca");
}

/* Addresses get one spelling, so that they can be compared. */
static const char *canonical_address(const char *address) {
    unsigned char bytes[sizeof(struct in6_addr)];
    char text[INET6_ADDRSTRLEN];
    return inet_pton(AF_INET6, address, bytes) == 1 ? arena_strdup(inet_ntop(AF_INET6, bytes, text, sizeof text))
                                                    : address;
}

static void add_name(CertificateSpec *spec, const char *name) {
    if (text_empty(name))
        return;
    if (certificate_name_is_address(name))
        strings_add_once(&spec->ip_addresses, canonical_address(name));
    else if (name_check_subdomain(text_after(name, "*.") ?: name, NULL) == 0)
        strings_add_once(&spec->dns_names, name);
}

static CertificateSpec recipe(const CertificateView *view, int secret) {
    const Model *model = view->model;
    const char *members = arena_printf("*.%setcd.%s.svc", model->prefix, model->namespace);
    /* etcd's server also dials itself, for its JSON gateway. */
    CertificateSpec spec = {.common_name = layouts[secret].stem,
                            .server_auth = secret != SECRET_ETCD_CLIENT,
                            .client_auth = secret != SECRET_SERVICE,
                            .not_before = view->now - CLOCK_SKEW,
                            .not_after = view->now + LEAF_LIFE};
    if (secret != SECRET_ETCD_CLIENT)
        add_name(&spec, "localhost");
    if (secret == SECRET_SERVICE) {
        add_name(&spec, "service");
        add_name(&spec, arena_printf("service.%s", model->namespace));
        add_name(&spec, arena_printf("service.%s.svc", model->namespace));
        add_name(&spec, lower_case(json_string(model->input.spec, "loadBalancerEndpoint")));
        JSON_EACH(name, json_get(model->input.spec, "certSANs"))
            add_name(&spec, json_string(name, ""));
    } else if (secret == SECRET_ETCD_SERVER) {
        add_name(&spec, members);
        add_name(&spec, scope_string(&model->scope, "etcdHost"));
        add_name(&spec, "127.0.0.1");
    } else if (secret == SECRET_ETCD_PEER) {
        add_name(&spec, members);
        add_name(&spec, arena_printf("%s.cluster.local", members));
    }
    return spec;
}

static const char *list_names(const Strings *names, const Strings *addresses) {
    Strings all = {0};
    VEC_EACH(name, names)
        strings_add_once(&all, lower_case(*name));
    VEC_EACH(address, addresses)
        strings_add_once(&all, canonical_address(*address));
    strings_sort(&all);
    return strings_join(&all, ", ");
}

/* NULL unless it ends soon. The text changes when it becomes urgent, which ends a hold. */
static const char *reason_of_age(const CertificateView *view, const char *what, int64_t end) {
    if (!end || end - view->now >= RENEW_AHEAD)
        return NULL;
    return arena_printf("its %s ends %s%s", what, time_format(end),
                        end - view->now < URGENT_AHEAD ? ", within a week" : "");
}

/* Why the CA whose key is in a Secret must be reissued, or NULL. */
static const char *reason_to_extend(const CertificateView *view, int secret) {
    return reason_of_age(view, "CA", certificate_end(view->secrets[secret], "ca.crt"));
}

/* Why a Secret's leaf must be issued, or NULL. */
static const char *reason_to_issue(const CertificateView *view, int secret) {
    if (!view->secrets[secret])
        return "it is missing";
    CertificatePair leaf = pair_in(view->secrets[secret], layouts[secret].stem);
    CertificateInfo info;
    if (!leaf.certificate || !leaf.key || certificate_inspect(leaf.certificate, &info, NULL) < 0)
        return "its certificate is damaged";
    const char *aged = reason_of_age(view, "certificate", info.not_after);
    if (aged || secret != SECRET_SERVICE || spec_check_endpoint(view->model->input.spec, NULL) < 0)
        return aged;
    CertificateSpec spec = recipe(view, secret);
    const char *names = list_names(&spec.dns_names, &spec.ip_addresses);
    return text_equal(names, list_names(&info.dns_names, &info.ip_addresses))
               ? NULL
               : arena_printf("its certificate should name %s", names);
}

static CertificateNeed need_of_service(const CertificateView *view) {
    const char *why = reason_to_issue(view, SECRET_SERVICE) ?: reason_to_extend(view, SECRET_SERVICE);
    CertificatePair ca = issuer_of(view, SECRET_SERVICE);
    if (why && view->secrets[SECRET_SERVICE] && !is_whole(&ca))
        return (CertificateNeed){
            .problem = arena_printf("%s, but it has no usable ca.crt and ca.key; renew it, or delete it", why)};
    return (CertificateNeed){why ? CERTIFICATE_ISSUE : CERTIFICATE_KEEP, why};
}

static bool trusts(const CertificateView *view, int secret, const char *ca) {
    return !view->secrets[secret] ||
           strstr(text_or(secret_value(view->secrets[secret], layouts[secret].bundle), ""), text_trim(ca));
}

static CertificateNeed need_of_etcd_ca(const CertificateView *view) {
    for (int leaf = SECRET_ETCD_SERVER; leaf < SECRET_COUNT && !view->secrets[SECRET_ETCD_CA]; leaf++)
        if (reason_to_issue(view, leaf))
            return (CertificateNeed){CERTIFICATE_ISSUE, "etcd's certificates need an issuer"};
    const char *why = reason_to_extend(view, SECRET_ETCD_CA);
    return (CertificateNeed){why ? CERTIFICATE_ISSUE : CERTIFICATE_KEEP, why};
}

static CertificateNeed need_of_etcd_leaf(const CertificateView *view, int secret) {
    CertificatePair ca = issuer_of(view, secret);
    const char *why = reason_to_issue(view, secret), *urgent = NULL;
    if (view->secrets[SECRET_ETCD_CA] && (!ca.certificate || (why && !is_whole(&ca))))
        return (CertificateNeed){.problem = "the Secret of etcd's CA is damaged; delete that one"};
    bool all_trust = true, due = false;
    for (int leaf = SECRET_ETCD_SERVER; leaf < SECRET_COUNT; leaf++) {
        const char *reason = reason_to_issue(view, leaf);
        all_trust &= ca.certificate && trusts(view, leaf, ca.certificate);
        due |= reason != NULL;
        urgent = reason && strstr(reason, "within a week") ? reason : urgent;
    }
    if (!view->secrets[secret])
        return (CertificateNeed){CERTIFICATE_ISSUE, why};
    if (ca.certificate ? !trusts(view, secret, ca.certificate) : due)
        return (CertificateNeed){CERTIFICATE_EXTEND_TRUST,
                                 arena_printf("it must trust etcd's new CA%s", urgent ? " within a week" : "")};
    const char *leaf = pair_in(view->secrets[secret], layouts[secret].stem).certificate;
    bool same_issuer = leaf && ca.certificate && certificate_signed_by(leaf, ca.certificate);
    if (why && all_trust && (same_issuer || view->etcd_trust_spread || urgent))
        return (CertificateNeed){CERTIFICATE_ISSUE, why};
    return (CertificateNeed){0};
}

CertificateNeed certificate_need(const CertificateView *view, int secret) {
    if (secret == SECRET_SERVICE)
        return need_of_service(view);
    if (!scope_holds(&view->model->scope, "etcdTls"))
        return (CertificateNeed){0};
    return secret == SECRET_ETCD_CA ? need_of_etcd_ca(view) : need_of_etcd_leaf(view, secret);
}

static int make_ca(const CertificateView *view, cJSON *secret, CertificatePair *ca, Error *err) {
    CertificateSpec spec = {.common_name = "onecloud",
                            .not_before = view->now - CLOCK_SKEW,
                            .not_after = view->now + CA_LIFE,
                            .key = ca->key};
    int r = certificate_make_ca(&spec, ca, err);
    if (r == 0)
        store_pair(secret, "ca", ca);
    return r;
}

static void mark(cJSON *secret, const char *annotation, const char *content) {
    json_set_member(json_ensure_object(secret, "metadata.annotations"), annotation,
                    cJSON_CreateString(arena_copy(sha256_hex(content, strlen(content)), 12)));
}

/* The Secret's own bundle, or else a sibling's, with `ca` in it. */
static void store_etcd_bundle(const CertificateView *view, int index, cJSON *secret, const char *ca) {
    const char *bundle = secret_value(view->secrets[index], layouts[index].bundle);
    for (int leaf = SECRET_ETCD_SERVER; leaf < SECRET_COUNT && !bundle; leaf++)
        bundle = secret_value(view->secrets[leaf], layouts[leaf].bundle);
    if (bundle && !strstr(bundle, text_trim(ca)))
        bundle = arena_printf("%s\n%s", text_trim(bundle), ca);
    if (bundle && !text_equal(bundle, ca))
        mark(secret, TRUST_ANNOTATION, ca);
    secret_set_value(secret, layouts[index].bundle, bundle ?: ca);
}

static int issue_leaf(const CertificateView *view, int index, const CertificatePair *ca, cJSON *secret, Error *err) {
    CertificateSpec spec = recipe(view, index);
    CertificatePair leaf;
    int r = certificate_sign(&spec, ca, &leaf, err);
    if (r < 0)
        return r;
    /* The Ingress serves tls.crt. If that is no copy of the leaf, it is the user's, and may be their only one. */
    const char *served = secret_value(secret, "tls.crt");
    if (index == SECRET_SERVICE && (text_empty(served) || text_equal(served, secret_value(secret, "service.crt")) ||
                                    certificate_signed_by(served, ca->certificate)))
        store_pair(secret, "tls", &leaf);
    store_pair(secret, layouts[index].stem, &leaf);
    return 0;
}

int certificate_secret_make(const CertificateView *view, int index, CertificateStep step, cJSON **out, Error *err) {
    const cJSON *live = view->secrets[index];
    cJSON *secret = *out =
        json_copy(live) ?: render_owned(view->model, &kind_secret, certificate_secret_name(view->model->prefix, index));
    CertificatePair ca = issuer_of(view, index);
    int r = index <= SECRET_ETCD_CA && (!live || reason_to_extend(view, index)) ? make_ca(view, secret, &ca, err) : 0;
    if (r < 0 || index == SECRET_ETCD_CA)
        return r;
    if (!ca.certificate)
        return error_set(err, -ENODATA, "its CA does not exist yet");
    if (index != SECRET_SERVICE)
        store_etcd_bundle(view, index, secret, ca.certificate);
    if (step == CERTIFICATE_ISSUE)
        r = issue_leaf(view, index, &ca, secret, err);
    if (live || view->in_use)
        mark(secret, REVISION_ANNOTATION, json_print(json_get(secret, "data")));
    return r;
}
