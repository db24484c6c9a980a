#include "plan/secrets.h"

#include "base/text.h"
#include "base/yaml.h"
#include "kube/config.h"
#include "plan/desired.h"

enum { CLOCK_SKEW = 300, KUBECONFIG_LIFE = 365 * DAY_SECONDS };

const char *const secret_suffixes[SECRET_COUNT] = {
    [SECRET_CA] = "ca",
    [SECRET_ETCD] = "etcd",
    [SECRET_PROXY] = "proxy",
    [SECRET_ACCOUNTS] = "sa",
    [SECRET_ETCD_CLIENT] = "apiserver-etcd-client",
    [SECRET_KUBECONFIG] = "kubeconfig",
};

const char *secret_name(const World *world, SecretRole role) {
    return arena_printf("%s-%s", world->cluster_name, secret_suffixes[role]);
}

const char *secret_value(const cJSON *secret, const char *key) {
    const char *encoded = json_member_string(json_member(secret, "data"), key);
    return encoded ? text_or(base64_decode(encoded, NULL), NULL) : NULL;
}

CertificatePair secret_pair(const cJSON *secret) {
    return (CertificatePair){secret_value(secret, "tls.crt"), secret_value(secret, "tls.key")};
}

static bool supplied_by_user(const World *world, SecretRole role) {
    return role == SECRET_ETCD_CLIENT || (role == SECRET_ETCD && !world->spec.stacked);
}

/* Once a Machine exists, it may have been given the old keys. */
static bool may_generate(const World *world) {
    return !world->initialized && world->machines.count + world->orphans.count + world->strangers.count == 0;
}

static const char *problem_of(const World *world, SecretRole role) {
    const char *name = secret_name(world, role);
    if (!world->secrets[role] && supplied_by_user(world, role))
        return arena_printf("The Secret %s is missing; with external etcd you must supply it", name);
    if (!world->secrets[role])
        return arena_printf(may_generate(world) ? "Waiting for the Secret %s to be generated"
                                                : "The Secret %s is missing, and Machines rely on its keys; restore it",
                            name);
    CertificatePair pair = secret_pair(world->secrets[role]);
    if (!pair.certificate || (!pair.key && (role == SECRET_ACCOUNTS || role == SECRET_ETCD_CLIENT)))
        return arena_printf("The Secret %s has no %s", name, pair.certificate ? "tls.key" : "tls.crt");
    Error err;
    if (role != SECRET_ACCOUNTS && certificate_check_bundle(pair.certificate, &err) < 0)
        return arena_printf("The Secret %s: tls.crt: %s", name, err.text);
    if (role == SECRET_CA && !pair.key && !world->secrets[SECRET_KUBECONFIG])
        return arena_printf("The Secret %s has no tls.key, so you must supply %s", name,
                            secret_name(world, SECRET_KUBECONFIG));
    return NULL;
}

const char *secrets_problem(const World *world) {
    for (SecretRole role = 0; role < SECRET_KUBECONFIG; role++) {
        const char *problem = role == SECRET_ETCD_CLIENT && world->spec.stacked ? NULL : problem_of(world, role);
        if (problem)
            return problem;
    }
    return NULL;
}

static bool read_kubeconfig(const World *world, KubeConfig *config) {
    const char *text = text_or(secret_value(world->secrets[SECRET_KUBECONFIG], "value"), "");
    return kubeconfig_parse_untrusted("kubeconfig", text, strlen(text), config, NULL) >= 0;
}

static int64_t expiry_of(const char *certificate) {
    CertificateInfo info;
    return certificate && certificate_inspect(certificate, &info, NULL) >= 0 ? info.not_after : 0;
}

int64_t secret_expiry(const World *world, SecretRole role) {
    KubeConfig config;
    if (role == SECRET_KUBECONFIG)
        return read_kubeconfig(world, &config) ? expiry_of(config.certificate) : 0;
    return role == SECRET_ACCOUNTS ? 0 : expiry_of(secret_value(world->secrets[role], "tls.crt"));
}

static bool kubeconfig_is_due(const World *world) {
    KubeConfig config;
    if (!read_kubeconfig(world, &config) || !text_equal(config.server, world->endpoint))
        return true;
    /* Before the first Machine, the CA may still have been made again or supplied. */
    const char *ca = secret_pair(world->secrets[SECRET_CA]).certificate;
    if (may_generate(world) && ca && config.certificate && !certificate_signed_by(config.certificate, ca))
        return true;
    return config.certificate && expiry_of(config.certificate) - world->now < KUBECONFIG_LIFE / 2;
}

/* What a control plane owns is deleted with it, so it must not take the keys of Machines that are not its own. */
static bool keeps_the_secrets(const World *world) {
    return world->orphans.count + world->strangers.count == 0 && !(world->passed_over && world->machines.count == 0);
}

SecretStep secret_step(const World *world, SecretRole role) {
    const cJSON *secret = world->secrets[role];
    if (!world->provisioned || !keeps_the_secrets(world) || supplied_by_user(world, role))
        return SECRET_KEEP;
    bool can_sign = role == SECRET_KUBECONFIG && world->endpoint && secret_pair(world->secrets[SECRET_CA]).key;
    if (!secret && role == SECRET_KUBECONFIG)
        return can_sign ? SECRET_CREATE : SECRET_KEEP;
    if (!secret)
        return may_generate(world) && !world->spec.invalid ? SECRET_CREATE : SECRET_KEEP;
    if (!text_equal(json_string(secret, "type"), SECRET_TYPE))
        return SECRET_KEEP;
    if (!is_controlled_by(secret, world->control_plane))
        return SECRET_ADOPT;
    return can_sign && kubeconfig_is_due(world) ? SECRET_RENEW : SECRET_KEEP;
}

bool secrets_need_keys(const World *world) {
    for (SecretRole role = 0; role < SECRET_KUBECONFIG; role++)
        if (secret_step(world, role) == SECRET_CREATE)
            return true;
    return false;
}

static const char *encode(const char *text) {
    return text ? base64_encode(text, strlen(text)) : NULL;
}

static int generate_kubeconfig(const World *world, cJSON **data, Error *err) {
    CertificatePair ca = secret_pair(world->secrets[SECRET_CA]), client;
    CertificateInfo authority;
    int r = certificate_inspect(text_or(ca.certificate, ""), &authority, err);
    if (r >= 0)
        r = certificate_sign(&(CertificateSpec){.common_name = "kubernetes-admin",
                                                .organization = "system:masters",
                                                .client_auth = true,
                                                .not_before = authority.not_before,
                                                .not_after = world->now + KUBECONFIG_LIFE,
                                                .algorithm = world->spec.algorithm},
                             &ca, &client, err);
    if (r < 0)
        return error_wrap(err, r, "sign a kubeconfig with the Secret %s", secret_name(world, SECRET_CA));
    const char *cluster = world->cluster_name, *user = arena_printf("%s-admin", cluster),
               *context = arena_printf("%s@%s", user, cluster);
    const cJSON *config =
        json_make("{'apiVersion': 'v1', 'kind': 'Config', 'current-context': %s,"
                  " 'clusters': [{'name': %s, 'cluster': {'server': %s, 'certificate-authority-data': %s}}],"
                  " 'users': [{'name': %s, 'user': {'client-certificate-data': %s, 'client-key-data': %s}}],"
                  " 'contexts': [{'name': %s, 'context': {'cluster': %s, 'user': %s}}]}",
                  context, cluster, world->endpoint, encode(ca.certificate), user, encode(client.certificate),
                  encode(client.key), context, cluster, user);
    *data = json_make("{'value': %s}", encode(yaml_print(config)));
    return 0;
}

static int generate_pair(const World *world, SecretRole role, cJSON **data, Error *err) {
    CertificatePair pair;
    int r;
    if (role == SECRET_ACCOUNTS) {
        r = key_generate(world->spec.algorithm, &pair.key, err);
        if (r >= 0)
            r = key_public(pair.key, &pair.certificate, err);
    } else {
        r = certificate_make_ca(&(CertificateSpec){.common_name = "kubernetes",
                                                   .not_before = world->now - CLOCK_SKEW,
                                                   .not_after = world->now + world->spec.ca_days * DAY_SECONDS,
                                                   .algorithm = world->spec.algorithm,
                                                   .zero_serial = true,
                                                   .leaves_only = true},
                                &pair, err);
    }
    if (r >= 0)
        *data = json_make("{'tls.crt': %s, 'tls.key': %s}", encode(pair.certificate), encode(pair.key));
    return r;
}

int secret_generate(const World *world, SecretRole role, cJSON **secret, Error *err) {
    cJSON *data = NULL;
    int r = role == SECRET_KUBECONFIG ? generate_kubeconfig(world, &data, err) : generate_pair(world, role, &data, err);
    if (r < 0)
        return r;
    *secret = object_new(&kind_secret, world->namespace, secret_name(world, role));
    json_merge(*secret,
               json_make("{'metadata': {'labels': {%s: %s}, 'ownerReferences': %p}, 'type': %s, 'data': %p}",
                         LABEL_CLUSTER, world->cluster_name,
                         owners_with(NULL, &kind_control_plane, world->control_plane, true), SECRET_TYPE, data));
    return 0;
}
