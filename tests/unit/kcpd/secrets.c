/* The certificate authorities, the kubeconfig, and the gauge of their expiry. */
#include "scene.h"

#include "base/metrics.h"
#include "expiry.h"
#include "kube/config.h"
#include "plan/secrets.h"

#define FAST_KEYS "kubeadmConfigSpec: {clusterConfiguration: {encryptionAlgorithm: ECDSA-P256}}"

PLAIN_SUITE(secrets);

static World *world_with_secrets(const char *cluster) {
    World *world = WORLD(.spec = FAST_KEYS, .cluster = cluster, .uninitialized = true, .unreachable = true);
    world->secrets[SECRET_KUBECONFIG] = NULL;
    for (SecretRole role = 0; role < SECRET_COUNT; role++)
        if (secret_step(world, role) == SECRET_CREATE)
            cr_assert_eq(secret_generate(world, role, &world->secrets[role], NULL), 0);
    return world;
}

Test(secrets, a_new_cluster_gets_authorities_and_an_administrator) {
    World *world = world_with_secrets("spec: {controlPlaneEndpoint: {host: '::1'}}");
    cr_expect_null(secrets_problem(world));
    cr_expect_null(world->secrets[SECRET_ETCD_CLIENT]);
    cr_expect(text_after(secret_value(world->secrets[SECRET_ACCOUNTS], "tls.crt"), "-----BEGIN PUBLIC KEY"));
    CertificatePair ca = secret_pair(world->secrets[SECRET_CA]);
    CertificateInfo info;
    cr_assert_eq(certificate_inspect(ca.certificate, &info, NULL), 0);
    cr_expect(info.is_ca && text_equal(info.common_name, "kubernetes") && info.not_before == NOW - 300 &&
              info.not_after == NOW + 3650 * DAY_SECONDS);
    cr_expect(text_after(ca.key, "-----BEGIN EC PRIVATE KEY"));

    const char *text = secret_value(world->secrets[SECRET_KUBECONFIG], "value");
    KubeConfig config;
    cr_assert_eq(kubeconfig_parse_untrusted("kubeconfig", text, strlen(text), &config, NULL), 0);
    cr_expect_str_eq(config.server, "https://[::1]:6443");
    cr_expect(strstr(text, "demo-admin@demo") && certificate_signed_by(config.certificate, ca.certificate));
    cr_assert_eq(certificate_inspect(config.certificate, &info, NULL), 0);
    cr_expect(strings_contain(&info.organizations, "system:masters") && info.not_after == NOW + 365 * DAY_SECONDS);
}

Test(secrets, an_authority_that_machines_rely_on_is_never_made_again) {
    World *worlds[] = {WORLD(.unreachable = true), WORLD({{"a"}}, .uninitialized = true, .unreachable = true)};
    ARRAY_EACH(world, worlds) {
        cr_expect_eq(secret_step(*world, SECRET_CA), SECRET_KEEP);
        cr_expect(strstr(secrets_problem(*world), "restore it"));
    }
}

Test(secrets, the_kubeconfig_is_adopted_and_renewed_unless_it_is_the_users) {
    World *world = world_with_secrets(NULL);
    cJSON *secret = world->secrets[SECRET_KUBECONFIG];
    world->now = NOW + 182 * DAY_SECONDS;
    cr_expect_eq(secret_step(world, SECRET_KUBECONFIG), SECRET_KEEP);
    world->now += DAY_SECONDS;
    cr_expect_eq(secret_step(world, SECRET_KUBECONFIG), SECRET_RENEW);
    world->now = NOW;
    world->endpoint = "https://moved.test:6443";
    cr_expect_eq(secret_step(world, SECRET_KUBECONFIG), SECRET_RENEW);
    json_set(secret, "metadata.ownerReferences", yaml("[{kind: Cluster, uid: demo-uid, controller: true}]"));
    cr_expect_eq(secret_step(world, SECRET_KUBECONFIG), SECRET_ADOPT);
    json_set_string(secret, "type", "Opaque");
    cr_expect_eq(secret_step(world, SECRET_KUBECONFIG), SECRET_KEEP);
}

Test(secrets, keys_that_other_machines_rely_on_are_not_adopted) {
    static const Scene scenes[] = {
        {{{"a", .patch = "metadata: {ownerReferences: [{uid: other, controller: true}]}"}}},
        {{{"a", .patch = "metadata: {ownerReferences: null}"}}},
        {.cluster = "spec: {controlPlaneRef: {kind: KubeadmControlPlane, name: other}}"},
    };
    cJSON *secret = yaml("{type: " SECRET_TYPE ", metadata: {ownerReferences: [{uid: other, controller: true}]}}");
    ARRAY_EACH(scene, scenes) {
        World *world = scene_world(scene);
        world->secrets[SECRET_CA] = secret;
        cr_expect_eq(secret_step(world, SECRET_CA), SECRET_KEEP, "scene %d", (int)(scene - scenes));
    }
    World *world = WORLD({{"a"}});
    world->secrets[SECRET_CA] = secret;
    cr_expect_eq(secret_step(world, SECRET_CA), SECRET_ADOPT);
}

Test(secrets, the_kubeconfig_follows_a_new_authority_only_before_the_first_machine) {
    World *world = world_with_secrets(NULL);
    cr_assert_eq(secret_generate(world, SECRET_CA, &world->secrets[SECRET_CA], NULL), 0);
    cr_expect_eq(secret_step(world, SECRET_KUBECONFIG), SECRET_RENEW);
    world->initialized = true;
    cr_expect_eq(secret_step(world, SECRET_KUBECONFIG), SECRET_KEEP);
}

static bool publishes(const char *certificate, int64_t time) {
    AUTO(buf_release) Buf text = {0};
    metrics_render(&text);
    const char *series = arena_printf("{namespace=\"capi\",name=\"cp\",certificate=\"%s\"} ", certificate),
               *found = strstr(buf_text(&text), series);
    return found && (int64_t)strtod(found + strlen(series), NULL) == time;
}

Test(secrets, the_gauge_has_each_expiry_until_its_shard_is_lost) {
    World *world = world_with_secrets(NULL);
    for (int days = 20; days >= 10; days -= 10)
        machines_insert(&world->machines,
                        machine_read(yaml("{metadata: {name: m%d}, status: {certificatesExpiryDate: '%s'}}", days,
                                          time_format(NOW + days * DAY_SECONDS))));
    expiry_publish(world);
    cr_expect(publishes("etcd", NOW + 3650 * DAY_SECONDS) && publishes("kubeconfig", NOW + 365 * DAY_SECONDS));
    expiry_forget_shards(~shard_bit(shard_of("capi", 4)), 4);
    cr_expect(publishes("machines", NOW + 10 * DAY_SECONDS));
    expiry_forget_shards(shard_bit(shard_of("capi", 4)), 4);
    cr_expect_not(publishes("machines", NOW + 10 * DAY_SECONDS));
}
