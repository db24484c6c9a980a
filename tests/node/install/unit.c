/* watchbilld's shipped unit, with all of its sandbox, under a real systemd on the lab's host. */
#include "scene.h"

CLUSTER_SUITE(unit);

/* Runs a command beside that systemd, and returns what it printed, also if it fails. */
static const char *booted(const char *command) {
    return lab_shell(
        1, "nsenter -m -p -t $(head -n 1 /sys/fs/cgroup/systemd/booted/init.scope/cgroup.procs) %s || :", command);
}

static const char *property(const char *name) {
    return text_trim(booted(arena_printf("/usr/bin/systemctl show --value --property %s watchbilld", name)));
}

static const char *report(void) {
    return arena_printf("%s%s", booted("/usr/bin/systemctl status watchbilld"),
                        lab_shell(1, "tail -n 30 /var/log/booted.log /var/log/unit.log || :"));
}

static void shut_down(UNUSED void *context) {
    lab_shell(1, "systemctl stop booted; rm -rf /etc/watchbill");
    if (api_get("Registry", "containership-core/sandboxed"))
        api_delete("Registry", "containership-core/sandboxed");
}

Test(unit, watchbilld_serves_a_registry_from_its_sandbox_and_stops_cleanly) {
    api_namespace("containership-core");
    api_apply_file("manifests/crds/registries.yaml");
    test_at_end(END_PROCESSES, shut_down, NULL);
    lab_shell(1, "echo 'exec %s %s %s' >/etc/lab/booted; systemctl start booted",
              SOURCE_DIR "/tests/node/install/run-systemd.sh", BIN_DIR, cluster_kubeconfig());
    AWAIT(text_equal(property("ActiveState"), "active"), "%s", report());

    api_create("{apiVersion: containership.io/v3, kind: Registry,"
               " metadata: {name: sandboxed, namespace: containership-core},"
               " spec: {serveraddress: registry.example.com, credentials: {username: a, password: b}}}");
    const char *secret = arena_printf("%s/sandboxed", lab_namespace("unit"));
    AWAIT(api_get("Secret", secret), "%s", report());
    const char *status = booted(arena_printf("cat /proc/%s/status", property("MainPID")));
    cr_expect(!strstr(status, "Uid:\t0\t") && strstr(status, "CapBnd:\t0000000000000000") &&
                  strstr(status, "Seccomp:\t2"),
              "%s", status);
    cr_expect_str_eq(property("NRestarts"), "0");

    booted("/usr/bin/systemctl stop watchbilld");
    cr_expect_str_eq(property("Result"), "success");
    cr_expect(strstr(lab_shell(1, "cat /var/log/unit.log"), "exited with status 0"), "%s", report());
}
