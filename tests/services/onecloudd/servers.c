/* onecloudd against OpenStack's Keystone, MySQL 9, and MariaDB servers that replicate. */
#include "support/harness.h"
#include "support/onecloud/platform.h"

CLUSTER_SUITE(servers);

#define NS "onecloud"
#define CLUSTER "OnecloudCluster", NS "/default"

static Process *run(const Platform *platform, const char *flag) {
    return daemon_start("onecloudd", .args = platform_args(platform, ARGS(NO_ELECTION, flag)));
}

static void settle(Process *daemon) {
    platform_await(NS, "Provisioned", "True/Provisioned");
    wait_until_idle(daemon);
}

/* Replaces one password of the cluster config, and waits until the component's file has it. */
static void change_password(const char *component, const char *path, const char *password) {
    cJSON *accounts = yaml("%s", api_field("ConfigMap", NS "/default-cluster-config", "data.OnecloudClusterConfig"));
    json_set_string(json_get(accounts, component), path, password);
    api_patch("ConfigMap", NS "/default-cluster-config", "%s",
              json_print(json_make("{'data': {'OnecloudClusterConfig': %s}}", yaml_print(accounts))));
    EVENTUALLY(strstr(text_replace(platform_config(NS, component), "''", "'"), password), "the file of %s is stale",
               component);
}

static void assert_a_restart_writes_nothing(Platform *platform, Process *daemon) {
    settle(daemon);
    cr_assert_eq(process_stop(daemon), 0);
    int writes = platform_writes(platform), reads = mock_count(platform->services, "GET", "/parameters");
    daemon = run(platform, "-sync-user");
    EVENTUALLY_WITHIN(5 * PATIENCE, mock_count(platform->services, "GET", "/parameters") > reads,
                      "nothing was checked");
    wait_until_idle(daemon);
    cr_assert_eq(platform_writes(platform), writes);
    cr_assert_eq(process_stop(daemon), 0);
}

Test(servers, keystone_takes_every_standard_call) {
    Platform *platform = platform_start();
    platform_use_keystone(platform, "boot'strap");
    platform_create(NS, "{keystone: {bootstrapPassword: wrong}}");
    Process *daemon = run(platform, NULL);
    platform_await(NS, "Ready", "False/KeystoneLoginRefused");
    api_patch(CLUSTER, "{spec: {keystone: {bootstrapPassword: \"boot'strap\"}}}");
    settle(daemon);
    cr_assert_gt(platform_check_logins(platform, NS), 30);

    change_password("logger", "password", "new@pass/word");
    cr_assert(platform_accepts(platform, NS, "loggeradmin", "new@pass/word"));
    cr_assert_not(platform_accepts(platform, NS, "loggeradmin", "other"));

    api_patch(CLUSTER, "{spec: {notify: {disable: true}, glance: {service: {nodePort: 31292}}}}");
    settle(daemon);
    Exchanges updates = mock_requests(platform->services, "PATCH", "/v3/endpoints/*");
    cr_assert_eq(updates.count, 4, "%s", exchanges_describe(updates));
    VEC_EACH(update, &updates)
        cr_assert(update->status == 200 && (strstr(update->body, ":31292/v1") || strstr(update->body, "false")));
    assert_a_restart_writes_nothing(platform, daemon);
}

static const cJSON *notification(Platform *platform) {
    const cJSON *sent;
    EVENTUALLY((sent = json_first(platform_things(platform, NS, "notifications"))), "notify was not told");
    cr_assert_str_eq(json_string(sent, "event"), "DBINSTANCE/MYSQL_OUT_OF_SYNC");
    return json_get(sent, "resource_details.status");
}

Test(servers, mysql_9_takes_every_statement) {
    const char *mysqld = getenv("WATCHBILL_MYSQLD");
    if (text_empty(mysqld))
        cr_skip_test("set WATCHBILL_MYSQLD to the mysqld of MySQL 9, or install micromamba");
    Platform *platform = platform_start_on(mysql_start(mysqld));
    cr_assert(text_after(mysql_run(&platform->mysql, "SELECT VERSION()"), "9."));
    mysql_run(&platform->mysql,
              "CREATE USER admin IDENTIFIED BY 'a''@/\"b'; GRANT ALL ON *.* TO admin WITH GRANT OPTION");
    platform_create(NS, "{mysql: {username: admin, password: wrong}}");
    Process *daemon = run(platform, NULL);
    platform_await(NS, "Ready", "False/MySQLLoginRefused");
    api_patch(CLUSTER, "{spec: {mysql: {password: 'a''@/\"b'}}}");
    settle(daemon);
    cr_assert_gt(platform_check_logins(platform, NS), 30);
    change_password("logger", "db.password", "it's;`new`");
    cr_assert(mysql_accepts(&platform->mysql, "yunionlogger", "it's;`new`", "yunionlogger"));
    cr_assert_not(mysql_accepts(&platform->mysql, "yunionlogger", "it's;`new`", "keystone"));

    assert_a_restart_writes_nothing(platform, daemon);

    /* A replica that was never started. */
    mysql_run(&platform->mysql, "CHANGE REPLICATION SOURCE TO SOURCE_HOST = 'source'");
    run(platform, NULL);
    cr_assert(json_contains(json_first(notification(platform)), yaml("{ip: mysql, slave_io_running: 'No'}")));
}

static void follow(const Mysql *replica, const Mysql *source) {
    const char *position = mysql_run(source, "SHOW MASTER STATUS");
    Strings columns = strings_split(position, '\t');
    mysql_run(replica,
              "CHANGE MASTER TO MASTER_HOST = '%s', MASTER_PORT = " MYSQL_PORT
              ", MASTER_USER = 'root', MASTER_PASSWORD = '" MYSQL_PASSWORD
              "', MASTER_LOG_FILE = '%s', MASTER_LOG_POS = %s; START SLAVE",
              source->address, columns.items[0], columns.items[1]);
    EVENTUALLY(strstr(mysql_run(replica, "SHOW STATUS LIKE 'Slave_running'"), "ON"), "it does not replicate");
}

Test(servers, two_masters_that_stop_following_each_other_are_reported) {
    Platform *platform = platform_start();
    Mysql second = mysql_start("mariadb");
    follow(&second, &platform->mysql);
    follow(&platform->mysql, &second);
    const char *direct = arena_printf("--connect-to=%s::%s:", second.address, second.address);
    platform_create(NS, "{}");
    Process *daemon = run(platform, direct);
    platform_await(NS, "MySQLReplicating", "True/InSync");
    settle(daemon);
    cr_assert_eq(process_stop(daemon), 0);
    cr_assert_null(json_first(platform_things(platform, NS, "notifications")));

    mysql_run(&second, "STOP SLAVE SQL_THREAD");
    run(platform, direct);
    cr_assert(strstr(platform_await(NS, "MySQLReplicating", "False/OutOfSync"), second.address));
    cr_assert(json_contains(notification(platform),
                            yaml("[{ip: %s, slave_io_running: 'Yes', slave_sql_running: 'No'}]", second.address)));
}
