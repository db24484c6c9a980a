/* Children that die, hang, crash again and again, or will not stop. */
#include "scene.h"

SUPERVISOR_SUITE(children);

static double restarts(Process *supervisor, const char *daemon) {
    return daemon_metric(supervisor, arena_printf("watchbill_child_restarts_total{daemon=\"%s\"}", daemon));
}

Test(children, one_that_is_killed_amid_its_work_returns_under_the_same_lease_and_finishes) {
    Proxy *proxy = proxy_start();
    Rule *stall = proxy_fault(proxy, .method = "POST", .path = "*/team-a/secrets", .nth = 1, .hang = true);
    api_namespace("team-a");
    Process *supervisor = supervisor_start(.proxy = proxy, .args = ARGS(LONG_LEASE));
    EVENTUALLY(proxy_hits(stall) == 1, "registryd does not write");
    const char *version = api_field("Lease", LEASE, "metadata.resourceVersion");
    kill(await_child(supervisor, "registryd", 1), SIGKILL);

    await_secret("team-a");
    cr_expect(strstr(process_await(supervisor, "was killed by SIGKILL"), "restarting it now"));
    cr_expect_eq(process_logged(supervisor, ", epoch 2"), 1);
    cr_expect(api_is("Lease", LEASE, "metadata.resourceVersion", version), "the Lease was given up in between");
    cr_expect_eq(restarts(supervisor, "registryd"), 1);
}

Test(children, one_that_hangs_is_killed_and_restarted) {
    Process *supervisor = supervisor_start(.args = ARGS(LONG_LEASE, "--hang-timeout=4s"));
    expect_served("before");
    pid_t frozen = await_child(supervisor, "registryd", 1);
    kill(frozen, SIGSTOP);
    cr_expect_eq(daemon_get(supervisor, "/healthz", NULL), 200);
    cr_expect_eq(daemon_metric(supervisor, "leader_election_master_status"), 1, "a scrape does not hang with it");
    process_await(supervisor, "hangs: it has not answered for 4s");
    EVENTUALLY(has_ended(frozen), "the hung child is still there");
    expect_served("after");
}

Test(children, a_crash_loop_gives_the_lease_to_another_replica_and_ends_with_its_cause) {
    install_script("registryd", "[ -e broken ] && exit 1\nexec " BIN_DIR "/registryd \"$@\"");
    Process *troubled = supervisor_start(.args = ARGS(LONG_LEASE, "--leader-elect-retry-period=100ms",
                                                      "--restart-delay=20ms", "--max-restart-delay=200ms"));
    expect_served("before");
    Process *healthy = daemon_start("registryd", .args = ARGS(LONG_LEASE));
    process_await(healthy, "standing by: Lease");
    test_file("broken", "yes");
    kill(await_child(troubled, "registryd", 1), SIGKILL);

    process_await(troubled, "exited with status 1; it is crash-looping");
    EVENTUALLY(leads(healthy), "the Lease was not released");
    expect_served("during");
    cr_expect_eq(daemon_get(troubled, "/readyz", NULL), 500);
    cr_expect_eq(daemon_metric(troubled, "watchbill_child_crash_looping"), 1);

    unlink(test_path("broken"));
    EVENTUALLY(daemon_get(troubled, "/readyz", NULL) == 200, "the child did not recover");
    cr_expect_eq(process_stop(healthy), 0);
    expect_served("after");
}

Test(children, the_trouble_of_some_does_not_touch_another) {
    install_script("tappd", "exit 3");
    install_script("kcpd", "echo 'this is no message of the protocol' >&3; exec sleep 1000");
    install_script("upgraded", "echo 'no such key file' >&2; exit 2");
    test_file("cloudsyncd", "no program");
    Process *supervisor = supervisor_start(.args = ARGS(LONG_LEASE));
    process_await(supervisor, "exited with status 3");
    process_await(supervisor, "cannot be understood");
    process_await(supervisor, "(the program cannot be run)");
    cr_expect(strstr(process_await(supervisor, "exited with status 2"), "it refuses its settings"));
    expect_served("team-a");

    const char *body = "";
    EVENTUALLY(daemon_get(supervisor, "/readyz", &body) == 500 && strstr(body, "[+]registryd"), "%s", body);
    cr_expect(strstr(body, "[-]tappd") && strstr(body, "[-]upgraded"), "%s", body);
    cr_expect_eq(daemon_get(supervisor, "/healthz", NULL), 200);
    cr_expect_eq(restarts(supervisor, "registryd"), 0);
    cr_expect_gt(restarts(supervisor, "tappd"), 0);
    cr_expect_eq(api_count("Lease", "watchbill-system", NULL), 1);
    cr_expect_eq(process_stop(supervisor), 0);
}

Test(children, one_that_ignores_sigterm_is_killed_with_what_it_started) {
    install_script("tappd", "trap '' TERM; sleep 1000 & echo \"helper $!\"; wait");
    Process *supervisor = supervisor_start(.args = ARGS("--controllers=tappd", "--stop-timeout=100ms"));
    pid_t helper = (pid_t)strtol(text_after(process_await(supervisor, "helper "), "helper "), NULL, 10);
    cr_expect_eq(process_stop(supervisor), 0);
    cr_expect_eq(process_logged(supervisor, "has not stopped within 100ms"), 1);
    EVENTUALLY(has_ended(helper), "the child's helper lives on");
}

Test(children, a_second_signal_ends_everything_at_once) {
    install_script("tappd", "trap '' TERM; echo deaf; exec sleep 1000");
    Process *supervisor = supervisor_start(.args = ARGS("--controllers=tappd", "--stop-timeout=1h"));
    process_await(supervisor, "deaf");
    process_signal(supervisor, SIGINT);
    process_await(supervisor, "SIGINT: stopping");
    cr_expect_eq(process_stop(supervisor), 1);
    EVENTUALLY(has_ended(await_child(supervisor, "tappd", 1)), "the child lives on");
}

Test(children, none_outlives_a_killed_supervisor_even_if_it_is_frozen) {
    Process *supervisor = supervisor_start(.args = ARGS(LONG_LEASE));
    expect_served("team-a");
    pid_t child = await_child(supervisor, "registryd", 1);
    kill(child, SIGSTOP);
    process_kill(supervisor);
    EVENTUALLY(has_ended(child), "the child lives on");
}

Test(children, each_gets_its_own_flags_environment_and_limits) {
    install_script("tappd", "echo \"tappd: $* [$GREETING] $(ulimit -n) $(ulimit -c)\"; exec sleep 1000");
    install_script("kcpd", "echo \"kcpd: $* [$GREETING]\"; exec sleep 1000");
    const char *config = test_file("config.yaml", "daemons:\n"
                                                  "  tappd:\n"
                                                  "    flags: {workers: 9}\n"
                                                  "    environment: {GREETING: '$HOME; a \"b\"'}\n"
                                                  "    limits: {open-files: 77, core-size: 0}\n"
                                                  "  registryd: {limits: {memory: 1Mi}}\n");
    Process *supervisor =
        supervisor_start(.args = ARGS("--config", config, "--workers=2"), .env = ARGS("GREETING=ours"));
    cr_expect(strstr(process_await(supervisor, "tappd: "), "--workers=2 --workers=9 [$HOME; a \"b\"] 77 0"));
    cr_expect(strstr(process_await(supervisor, "kcpd: "), "--workers=2 [ours]"));
    cr_expect(strstr(process_await(supervisor, "above its limit of 1024 KiB"), "registryd"));
}
