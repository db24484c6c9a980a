/* The command line, rc-admin and compose. */
#include "scene.h"

#include <sys/stat.h>

CLUSTER_SUITE(commands);

Test(commands, rc_admin_prints_what_a_shell_can_read) {
    const char *const *args = ARGS("rc-admin", "--kubeconfig", cluster_kubeconfig());
    platform_create(NS, "{}");
    Process *early = process_start("onecloudd", args, NULL);
    cr_assert_eq(process_wait(early), 1);
    cr_assert(process_logged(early, "has no password yet"));

    api_patch(CLUSTER, "{spec: {keystone: {bootstrapPassword: \"it's $HOME\"}}}");
    const char *file = test_file("rc", "%s", process_output(process_start("onecloudd", args, NULL)));
    cr_assert_str_eq(
        process_output(process_start(
            "sh", ARGS("-c", ". \"$0\"; echo \"$OS_USERNAME|$OS_PASSWORD|$OS_AUTH_URL|$OS_REGION_NAME\"", file), NULL)),
        "sysadmin|it's $HOME|https://default-keystone:30357/v3|region0\n");
    cr_assert(
        strstr(process_output(process_start(
                   "onecloudd", ARGS("rc-admin", "--kubeconfig", cluster_kubeconfig(), "-n", NS, "--public", "default"),
                   NULL)),
               "OS_AUTH_URL='https://cloud.example.test:30357/v3'"));
}

static Process *compose(const Platform *platform, const char *component, const char *step, const char *flag,
                        const char *const *env) {
    const char *const *args = ARGS("compose", "-config-dir", test_path("stack"), "-mysql-port", MYSQL_PORT,
                                   "-component", component, "-step", step, flag);
    return process_start("onecloudd", platform_args(platform, args), env);
}

static const char *stack_file(const char *path) {
    char *text;
    cr_assert_eq(file_read(test_path(arena_printf("stack/etc/%s", path)), 1 << 20, &text, NULL, NULL), 0,
                 "%s is missing", path);
    return text;
}

Test(commands, compose_prepares_each_component_and_keeps_its_files) {
    static const char *const components[] = {
        "keystone",   "region",     "scheduler",  "ansibleserver", "apigateway",    "cloudid",
        "cloudmon",   "esxi-agent", "etcd",       "glance",        "host-deployer", "influxdb",
        "kubeserver", "logger",     "monitor",    "notify",        "scheduledtask", "victoria-metrics",
        "web",        "webconsole", "yunionconf", "climc"};
    const char *const *env =
        ARGS("MYSQL_PASSWORD=" MYSQL_PASSWORD, "CLIMC_DEFAULT_USER=alice", "CLIMC_DEFAULT_USER_PASSWORD=hers");
    Platform *platform = platform_start();
    Process *early = compose(platform, "region", "init", NULL, env);
    cr_assert_eq(process_wait(early), 1);
    cr_assert(process_logged(early, "run the step init of keystone first"));
    cr_assert_eq(process_wait(compose(platform, "regoin", "init", NULL, env)), 2);

    ARRAY_EACH(component, components) {
        cr_assert_str_empty(process_output(compose(platform, *component, "init", NULL, env)));
        cr_assert_str_empty(process_output(compose(platform, *component, "post-init", NULL, env)));
    }
    const char *region = stack_file("yunion/region.conf"),
               *password = json_string(yaml("%s", region), "admin_password");
    cr_expect_str_eq(json_string(yaml("%s", region), "auth_url"), "https://keystone:30357/v3");
    cr_expect_str_eq(json_string(yaml("%s", stack_file("yunion/scheduler.conf")), "admin_password"), password);
    cr_expect(platform_accepts(platform, "compose", "regionadmin", password) &&
              platform_accepts(platform, "compose", "alice", "hers"));
    cr_expect_str_eq(json_string(platform_endpoint(platform, "compose", "etcd", "internal"), "url"),
                     "http://etcd:2379");
    cr_expect(strstr(stack_file("nginx/conf.d/default.conf"), "https://apigateway:30300"));
    cr_expect(strstr(stack_file("yunion/rcadmin"),
                     json_string(yaml("%s", stack_file("yunion/keystone.conf")), "bootstrap_admin_user_password")));
    struct stat key;
    cr_expect(stat(test_path("stack/etc/yunion/pki/service.key"), &key) == 0 && (key.st_mode & 077) == 0);

    /* A file as an editor on Windows saves it, with a password of its own. */
    const char *edited =
        arena_printf(UTF8_BOM "# mine\r\n%s", text_replace(text_replace(region, password, "edited"), "\n", "\r\n"));
    test_file("stack/etc/yunion/region.conf", "%s", edited);
    const char *file = arena_printf("-mysql-password-file=%s", test_file("password", MYSQL_PASSWORD "\r\n"));
    cr_assert_str_empty(process_output(compose(platform, "region", "init", file, NULL)));
    cr_expect_str_eq(stack_file("yunion/region.conf"), edited);
    cr_expect(platform_accepts(platform, "compose", "regionadmin", "edited"));

    int writes = platform_writes(platform);
    cr_expect(strstr(process_output(compose(platform, "region", "init", "-mysql-password=" MYSQL_PASSWORD, NULL)),
                     "list of processes"));
    test_file("stack/etc/yunion/logger.conf", "port: 1\n");
    Process *lacking = compose(platform, "logger", "init", NULL, env);
    cr_expect(process_wait(lacking) == 1 && process_logged(lacking, "logger.conf has no password in sql_connection"));
    cr_expect_eq(platform_writes(platform), writes);
}

Test(commands, the_originals_flags_are_taken_with_one_dash_or_two) {
    const char *version = process_output(process_start("onecloudd", ARGS("--version"), NULL));
    cr_assert_str_eq(process_output(process_start("onecloudd", ARGS("-V"), NULL)), version);
    Process *bad = daemon_start("onecloudd", .args = ARGS("-connect-to=a:b"));
    cr_assert(process_wait(bad) == 2 && process_logged(bad, "HOST:PORT:ADDRESS:PORT"));

    api_remove_crd("onecloudclusters.onecloud.yunion.io");
    Proxy *proxy = proxy_start();
    Process *daemon = daemon_start("onecloudd", .proxy = proxy,
                                   .args = ARGS("-disable-init-crd", "--sync-user", "-workers", "5",
                                                "-mysql-check-interval", "30", "-etcd-keep-failed-pods",
                                                "-disable-sync-ingress=true", "-disable-node-selector-controller",
                                                "-clear-component", "-enable-leader-election=false"));
    process_await(daemon, "onecloudclusters");
    proxy_assert_no_writes(proxy);
    api_apply_file("manifests/crds/onecloudclusters.yaml");
    wait_until_idle(daemon);
}
