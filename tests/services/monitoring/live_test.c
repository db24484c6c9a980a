/* The rules against what the real programs serve. */
#include "containership/names.h"
#include "prometheus.h"
#include "support/kcpd/hosts.h"
#include "support/onecloud/platform.h"

CLUSTER_SUITE(live);

static MockReply mint_token(UNUSED const Exchange *request, UNUSED void *context) {
    return (MockReply){.body = arena_printf("{\"authorizationData\": [{\"authorizationToken\": \"QVdTOnNlY3JldA==\","
                                            " \"expiresAt\": %lld, \"proxyEndpoint\": \"https://ecr.example.test\"}]}",
                                            (long long)clock_wall() + 600)};
}

/* Work for the daemons, since many series appear only with it. The Registry's token lasts ten minutes. */
static void create_objects(void) {
    hosts_setup(false);
    core_create_control_plane("{replicas: 1, version: v1.34.3, kubeadmConfigSpec: {clusterConfiguration: "
                              "{encryptionAlgorithm: ECDSA-P256}}}");
    platform_create("onecloud", "{productVersion: CMP}");
    api_apply_file("manifests/crds/tapps.yaml");
    api_apply_file("manifests/examples/tapp.yaml");
    api_apply_file("manifests/crds/registries.yaml");
    api_namespace(HOME_NAMESPACE);
    api_create("{apiVersion: containership.io/v3, kind: Registry, metadata: {name: ecr, namespace: " HOME_NAMESPACE "},"
               " spec: {provider: amazon_ec2_registry,"
               " credentials: {aws_access_key_id: id, aws_secret_access_key: secret, region: eu-west-1}}}");
}

/* Every daemon runs under watchbilld, and alone as its standby. */
static Processes start_programs(const Platform *platform) {
    static const char *const daemons[] = {"registryd", "tappd", "upgraded", "cloudsyncd", "kcpd", "onecloudd"};
    const char *const *environment = ARGS(arena_printf("AWS_ENDPOINT_URL=%s", mock_url(mock_start(mint_token, NULL))));
    const char *const *routes = platform_args(platform, ARGS(LONG_LEASE));
    Processes programs = {0};
    VEC_PUSH(&programs, daemon_start("watchbilld", .admin = true, .env = environment,
                                     .args = ARGS("--controllers=-onecloudd", "--shards=2", LONG_LEASE)));
    VEC_PUSH(&programs, daemon_start("onecloudd", .args = routes));
    EVENTUALLY(daemon_metric(programs.items[0], "leader_election_master_status{name=\"watchbill-tappd-1-of-2\"}") == 1,
               "watchbilld does not lead");
    ARRAY_EACH(name, daemons)
        if (!text_equal(*name, "onecloudd"))
            VEC_PUSH(&programs, daemon_start(*name, .env = environment, .args = ARGS(LONG_LEASE)));
    return programs;
}

static void check_exposition(Process *program) {
    const char *body = NULL;
    cr_assert_eq(daemon_get(program, "/metrics", &body), 200);
    Process *check =
        process_start("sh", ARGS("-c", "promtool check metrics <\"$0\"", test_file("metrics", "%s", body)), NULL);
    cr_expect_eq(process_wait(check), 0, "%s", process_log(check));
}

static const char *active_alerts(const char *url) {
    Strings names = {0};
    JSON_EACH(alert, prometheus_query(url, "ALERTS"))
        VEC_PUSH(&names, arena_printf("%s/%s", json_string(alert, "alertname"),
                                      json_string(alert, "registry") ?: text_or(json_string(alert, "daemon"), "")));
    strings_sort(&names);
    return strings_join(&names, " ");
}

#define SHORT_TOKEN "WatchbillRegistryTokenExpiring/ecr"

Test(live, every_series_that_a_rule_selects_is_served_and_only_real_trouble_is_noticed) {
    Platform *platform = platform_start();
    create_objects();
    Processes programs = start_programs(platform);
    const char *url = prometheus_start(&programs);

    Strings selectors = prometheus_selectors(url);
    cr_assert(strings_contain(&selectors, "watchbill_able") &&
                  strings_contain(&selectors, "up{job=~\".*watchbill.*\"}"),
              "%s", strings_join(&selectors, "\n"));
    VEC_EACH(selector, &selectors)
        EVENTUALLY(json_first(prometheus_query(url, *selector)), "nothing serves %s", *selector);
    VEC_EACH(program, &programs)
        check_exposition(*program);
    EVENTUALLY(text_equal(active_alerts(url), SHORT_TOKEN), "the alerts are: %s", active_alerts(url));

    api_patch("Lease", "watchbill-system/watchbill-tappd-1-of-2", "{spec: {holderIdentity: nobody}}");
    api_patch("Lease", "watchbill-system/watchbill-onecloudd", "{spec: {holderIdentity: nobody}}");
    EVENTUALLY(text_equal(active_alerts(url), "WatchbillNoLeader/onecloudd WatchbillNoLeader/tappd " SHORT_TOKEN),
               "the alerts are: %s", active_alerts(url));
}
