/* Several platforms, and several replicas. */
#include "scene.h"

#include "runtime/grants.h"

CLUSTER_SUITE(replicas);

/* Each has a CA that ends in 3,650 days, so the sum of those times counts them. */
static double platforms_served(Process *daemon) {
    return daemon_metric(daemon, "watchbill_onecloud_certificate_expiry_timestamp_seconds{certificate=\"ca\"}") /
           (double)(clock_wall() + 3600L * 86400);
}

Test(replicas, each_shard_serves_its_platform_and_a_refused_login_holds_up_no_other) {
    const char *other = "other";
    while (shard_of(other, 2) == shard_of(NS, 2))
        other = arena_printf("%sx", other);
    Platform *platform = platform_start();
    Mysql second = mysql_start("mariadb");
    platform_put(platform, other, "users", "sysadmin", "{password: the-real-one}");
    platform_create(NS, "{}");
    platform_create(other, "{mysql: {host: second}}");
    const char *const *args =
        platform_args(platform, ARGS("--shards=2", "--leader-elect-retry-period=200ms", "-use-random-service-port",
                                     "-enable-leader-election",
                                     arena_printf("--connect-to=second.%s.svc::%s:", other, second.address)));
    Process *daemons[] = {daemon_start("onecloudd", .args = args), daemon_start("onecloudd", .args = args)};

    cr_assert(strstr(platform_await(other, "Ready", "False/KeystoneLoginRefused"), "bootstrapPassword"));
    platform_await(NS, "Provisioned", "True/Provisioned");
    EVENTUALLY((int)platforms_served(daemons[0]) == 1 && (int)platforms_served(daemons[1]) == 1,
               "the platforms are not divided");
    uint64_t previous = 0;
    int hasty = 0;
    Exchanges logins = mock_requests(platform->services, "POST", "/v3/auth/tokens");
    VEC_EACH(login, &logins) {
        hasty += login->status == 401 && previous && login->time - previous < 400 * MSEC;
        previous = login->status == 401 ? login->time : previous;
    }
    cr_assert_leq(hasty, 1, "refused logins are not spaced out, but for a change of replica");

    cr_assert_eq(process_stop(daemons[0]), 0);
    api_patch("OnecloudCluster", arena_printf("%s/default", other),
              "{spec: {keystone: {bootstrapPassword: the-real-one}}}");
    platform_await(other, "Provisioned", "True/Provisioned");
    cr_assert_gt(platform_check_logins(platform, NS), 20);
    cr_assert_str_eq(mysql_run(&second, "SHOW DATABASES LIKE 'glance'"), "glance");
    const cJSON *port =
        json_first(json_get(api_get("Service", arena_printf("%s/default-glance", other)), "spec.ports"));
    cr_assert_str_eq(json_string(platform_endpoint(platform, other, "glance", "public"), "url"),
                     arena_printf("https://cloud.example.test:%d/v1", (int)json_int(port, "nodePort", 0)));
}

Test(replicas, nothing_is_written_beside_the_original_operator) {
    api_remove_crd("onecloudclusters.onecloud.yunion.io");
    api_namespace(NS);
    api_create(
        "{apiVersion: apps/v1, kind: Deployment, metadata: {name: onecloud-operator, namespace: " NS
        "}, spec: {selector:"
        " {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}}");
    Proxy *proxy = proxy_start();
    Process *daemon = daemon_start("onecloudd", .proxy = proxy, .args = ARGS(NO_ELECTION));
    process_await(daemon, "onecloud-operator");
    proxy_assert_no_writes(proxy);

    api_patch("Deployment", NS "/onecloud-operator", "{spec: {replicas: 0}}");
    wait_until_idle(daemon);
    api_apply_file("manifests/examples/onecloud-cluster.yaml");
    cr_assert(strstr(platform_await("onecloud-example", "Ready", "False/InvalidSpec"), "spec.mysql.host"));
    cr_assert(strstr(kubectl("get", "oc", "-A"), "InvalidSpec"));
    cr_assert_eq(api_count("Secret", "onecloud-example", NULL) + api_count("Pod", "onecloud-example", NULL), 0);
}
