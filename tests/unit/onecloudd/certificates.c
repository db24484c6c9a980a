/* Renewal, with the clock moved on. */
#include "world.h"

#include "model/names.h"
#include "pki/certificate.h"

PLAIN_SUITE(certificates);

static const char *value(const World *world, const char *secret, const char *key) {
    return secret_value(world_get(world, "Secret", secret), key);
}

Test(certificates, a_leaf_is_reissued_from_its_ca_and_only_its_users_restart) {
    World *world = world_new("{}");
    world_settle(world);
    const char *ca = value(world, "certs", "ca.crt");
    world->now += 739 * DAY;
    cr_assert_str_empty(world_settle(world));
    world->now += 2 * DAY;
    const char *written = world_settle(world);
    cr_assert(strstr(written, "Deployment/c-keystone") && strstr(written, "DaemonSet/c-host "));
    cr_assert(!strstr(written, "telegraf") && !strstr(written, "service-operator"), "%s", written);
    cr_assert_eq(certificate_end(world_get(world, "Secret", "certs"), "tls.crt"), world->now + 800 * DAY);
    cr_assert_str_eq(value(world, "certs", "ca.crt"), ca);
    cr_assert(certificate_signed_by(value(world, "certs", "service.crt"), ca));
}

Test(certificates, a_ca_is_extended_with_its_own_key) {
    World *world = world_new("{etcd: {enableTls: true}}");
    world_settle(world);
    world->now += 3000 * DAY;
    world_settle(world);
    const char *service = value(world, "certs", "service.crt"), *peer = value(world, "etcd-peer", "peer.crt");
    world->now += 600 * DAY;
    world_settle(world);
    cr_assert_eq(certificate_end(world_get(world, "Secret", "certs"), "ca.crt"), world->now + 3650 * DAY);
    cr_assert_eq(certificate_end(world_get(world, "Secret", "etcd-ca"), "ca.crt"), world->now + 3650 * DAY);
    cr_assert(certificate_signed_by(service, value(world, "certs", "ca.crt")));
    cr_assert(certificate_signed_by(peer, value(world, "etcd-ca", "ca.crt")));
    cr_assert(strstr(value(world, "etcd-peer", "peer-ca.crt"), value(world, "etcd-ca", "ca.crt")));
}

Test(certificates, etcd_trusts_both_cas_before_any_leaf_changes) {
    World *world = world_new("{etcd: {enableTls: true}}");
    world_settle(world);
    json_set_member(world->objects, "Secret/c-etcd-ca", NULL); /* as the original leaves it */
    VEC_PUSH(&world->etcd_trust, NULL);
    const char *old = value(world, "etcd-peer", "peer.crt");
    cr_assert_str_empty(world_settle(world));

    world->now += 750 * DAY;
    cr_assert(strstr(world_settle(world), "Deployment/c-region"));
    const char *ca = value(world, "etcd-ca", "ca.crt");
    cr_assert_str_eq(value(world, "etcd-peer", "peer.crt"), old, "a member has not restarted yet");
    cr_assert(strstr(value(world, "etcd-client", "etcd-client-ca.crt"), ca));

    world->etcd_trust.items[0] = object_annotation(world_get(world, "Secret", "etcd-peer"), TRUST_ANNOTATION);
    cr_assert(strstr(world_settle(world), "Deployment/c-region"));
    const char *bundle = value(world, "etcd-peer", "peer-ca.crt"), *new = value(world, "etcd-peer", "peer.crt");
    cr_assert(certificate_signed_by(new, ca) && !certificate_signed_by(old, ca));
    cr_assert(certificate_signed_by(new, bundle) && certificate_signed_by(old, bundle));
}

Test(certificates, a_renewal_found_at_take_over_is_held_until_the_last_week) {
    World *world = world_new("{}");
    world_settle(world);
    world_edit(world, "{status: {takeOver: null}}");
    world->now += 780 * DAY;
    cr_assert_str_empty(world_settle(world));
    cr_assert(json_find(json_get(world->cluster, "status.takeOver.held"), "object", "Secret/c-certs"));
    world->now += 14 * DAY;
    cr_assert(strstr(world_settle(world), "Secret/c-certs"));
}

Test(certificates, one_that_we_cannot_sign_is_reported_and_kept) {
    World *world = world_new("{}");
    world_settle(world);
    json_set_member(json_get(world_get(world, "Secret", "certs"), "data"), "ca.key", NULL);
    world_edit(world, "{spec: {certSANs: [more.example.test]}}");
    cr_assert_str_empty(world_settle(world));
    cr_assert(json_find(json_get(world->cluster, "status.conditions"), "reason", "InvalidCertificate"));
}

Test(certificates, another_owners_secret_is_reported_and_kept) {
    World *world = world_new("{}");
    world_settle(world);
    json_merge(world_get(world, "Secret", "certs"),
               yaml("{metadata: {ownerReferences: [{uid: theirs, controller: true}]}}"));
    world->now += 799 * DAY;
    cr_assert_str_empty(world_settle(world));
    cr_assert(json_find(json_get(world->cluster, "status.conditions"), "reason", "ObjectConflict"));
}

Test(certificates, a_users_certificate_for_the_ingress_survives_a_renewal) {
    World *world = world_new("{}");
    world_settle(world);
    CertificatePair theirs;
    CertificateSpec spec = {"theirs", .not_before = world->now, .not_after = world->now + DAY,
                            .algorithm = KEY_ECDSA_P256};
    cr_assert_eq(certificate_make_ca(&spec, &theirs, NULL), 0);
    secret_set_value(world_get(world, "Secret", "certs"), "tls.crt", theirs.certificate);
    secret_set_value(world_get(world, "Secret", "certs"), "tls.key", theirs.key);
    world_edit(world, "{spec: {loadBalancerEndpoint: Cloud.Example.Test}}");
    world_settle(world);
    CertificateInfo info;
    cr_assert_eq(certificate_inspect(value(world, "certs", "service.crt"), &info, NULL), 0);
    cr_expect(strings_contain(&info.dns_names, "cloud.example.test"));
    cr_expect_str_eq(value(world, "certs", "tls.key"), theirs.key);
}
