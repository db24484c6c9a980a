/* The supervisor as a program: bad settings, PID 1, systemd and metrics. */
#include "scene.h"
#include <sys/socket.h>
#include <sys/un.h>

SUPERVISOR_SUITE(service);

Test(service, bad_settings_give_one_line_and_status_2) {
    const char *unknown_key = test_file("key.yaml", "daemons:\n  registryd:\n    flag: {}\n");
    const char *unknown_flag = test_file("flag.yaml", "daemons:\n  registryd:\n    flags:\n      wrokers: 2\n");
    const char *bad_value = test_file("value.yaml", "daemons: {registryd: {flags: {original-deployment: x}}}");
    const char *no_cluster = test_file("empty", "clusters: 5\n");
    const struct {
        const char *flag, *value, *want;
    } rows[] = {
        {"--controlers", "tappd", "did you mean --controllers?"},
        {"--shards", "65", "--shards: \"65\""},
        {"--leader-elect-renew-deadline", "1m", "must be longer than"},
        {"--controllers", "registryd,kcpd", "kcpd is missing"},
        {"--kubeconfig", test_path("absent"), "absent"},
        {"--kubeconfig", no_cluster, no_cluster},
        {"--config", test_path("absent.yaml"), "absent.yaml"},
        {"--config", unknown_key, "key.yaml:3: daemons.registryd.flag: unknown key"},
        {"--config", unknown_flag, "flag.yaml:4: daemons.registryd.flags.wrokers: registryd refuses it: unknown flag"},
        {"--config", bad_value, "value.yaml:1: daemons.registryd.flags.original-deployment: registryd refuses it"},
    };
    ARRAY_EACH(row, rows) {
        Process *supervisor = supervisor_start(.args = ARGS(row->flag, row->value));
        cr_expect_eq(process_wait(supervisor), 2, "%s", row->flag);
        const char *log = text_trim(process_log(supervisor));
        cr_expect(strstr(log, row->want) && !strchr(log, '\n'), "%s", log);
    }
}

static Strings children_of(pid_t pid) {
    const char *listing = process_output(process_start(
        "sh", ARGS("-c", arena_printf("cat /proc/%d/task/*/children 2>/dev/null; true", (int)pid)), NULL));
    return strings_split(text_trim(listing), ' ');
}

Test(service, as_pid_1_it_reaps_orphans_and_stops_on_sigterm) {
#define OWN_PID_NAMESPACE "--user", "--map-root-user", "--pid", "--kill-child", "--mount-proc"
    if (process_wait(process_start("unshare", ARGS(OWN_PID_NAMESPACE, "true"), NULL)) != 0)
        cr_skip_test("this machine allows no pid namespace");
    install_script("registryd", "for i in 1 2 3; do (sh -c 'until [ -e go ]; do sleep 0.05; done' 3>&- &); done\n"
                                "exec " BIN_DIR "/registryd \"$@\"");
    Process *wrapper = process_start(
        "unshare",
        ARGS(OWN_PID_NAMESPACE, watchbilld(), "--kubeconfig", cluster_kubeconfig(), "--listen-address=", LONG_LEASE),
        NULL);
    expect_served("team-a");
    cr_expect(strstr(api_field("Lease", LEASE, "spec.holderIdentity"), "_1_"));
    Strings inside = children_of(process_pid(wrapper));
    cr_assert_eq(inside.count, 1);
    pid_t init = (pid_t)strtol(inside.items[0], NULL, 10);
    cr_expect_eq(children_of(init).count, 4);
    test_file("go", "now");
    EVENTUALLY(children_of(init).count == 1, "the orphans are not reaped");

    kill(init, SIGTERM);
    cr_expect_eq(process_wait(wrapper), 0);
    cr_expect(api_is("Lease", LEASE, "spec.holderIdentity", ""));
}

static bool receives(int fd, const char *line) {
    char text[256] = "";
    while (recv(fd, text, sizeof text - 1, MSG_DONTWAIT) > 0)
        if (text_after(text, line))
            return true;
    return false;
}

Test(service, it_tells_systemd_when_it_is_ready_alive_and_stopping_and_its_children_cannot) {
    struct sockaddr_un address = {AF_UNIX};
    const char *name = arena_printf("watchbill-test-%d", (int)getpid());
    memcpy(address.sun_path + 1, name, strlen(name));
    AUTO(fd_release) int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    cr_assert_eq(bind(fd, (struct sockaddr *)&address, offsetof(struct sockaddr_un, sun_path) + 1 + strlen(name)), 0);
    install_script("tappd", "echo \"inherited [$NOTIFY_SOCKET$WATCHDOG_USEC]\"; exit 1");
    Process *supervisor =
        supervisor_start(.args = ARGS(LONG_LEASE),
                         .env = ARGS(arena_printf("NOTIFY_SOCKET=@%s", name), "WATCHDOG_USEC=200000"));
    EVENTUALLY(receives(fd, "READY=1"), "not ready, although only one daemon is broken");
    for (int i = 0; i < 15; i++) /* more than the socket can have held */
        EVENTUALLY(receives(fd, "WATCHDOG=1"), "the watchdog is not fed");
    process_await(supervisor, "inherited []");
    process_signal(supervisor, SIGTERM);
    EVENTUALLY(receives(fd, "STOPPING=1"), "no word of stopping");
    EVENTUALLY(!receives(fd, "\n") && !process_running(supervisor), "it does not stop");
    cr_expect_eq(process_wait(supervisor), 0);
}

Test(service, one_port_serves_the_metrics_of_all_and_each_family_once) {
    cr_assert_eq(symlink(BIN_DIR "/registryd", test_path("tappd")), 0);
    const char *config = test_file("config.yaml", "daemons: {tappd: {flags: {dry-run: true}}}");
    Process *supervisor = supervisor_start(.args = ARGS(LONG_LEASE, "--config", config));
    EVENTUALLY(daemon_metric(supervisor, "controller_runtime_reconcile_total{daemon=\"registryd\"}") > 0 &&
                   daemon_metric(supervisor, "controller_runtime_reconcile_total{daemon=\"tappd\"}") > 0,
               "the children's metrics are missing");
    const char *body = "";
    cr_assert_eq(daemon_get(supervisor, "/metrics", &body), 200);
    Strings lines = strings_split(body, '\n'), seen = {0};
    VEC_EACH(line, &lines) {
        const char *key = **line == '#' ? *line : arena_copy(*line, strcspn(*line, " "));
        cr_expect_not(strings_contain(&seen, key), "twice: %s", key);
        VEC_PUSH(&seen, key);
    }
    cr_expect_eq(process_logged(supervisor, "serving health and metrics"), 1);
    cr_expect_null(api_get("Lease", "watchbill-system/watchbill-tappd"), "a dry run of one daemon takes no Lease");

    EVENTUALLY(daemon_get(supervisor, "/readyz", &body) == 200, "%s", body);
    cr_expect_str_eq(body, "ok");
    cr_expect(daemon_get(supervisor, "/readyz?verbose", &body) == 200 && strstr(body, "[+]tappd"), "%s", body);
    cr_expect_eq(daemon_get(supervisor, "/", NULL), 404);
}
