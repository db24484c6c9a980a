/* The scene of the supervisor's tests. */
#include "scene.h"

void scene_setup(void) {
    cluster_setup();
    process_output(process_start("cp", ARGS(BIN_DIR "/watchbilld", watchbilld()), NULL));
    cr_assert_eq(symlink(BIN_DIR "/registryd", test_path("registryd")), 0);
    api_apply_file("manifests/crds/registries.yaml");
    api_apply_file("manifests/examples/registry.yaml");
}

const char *watchbilld(void) {
    return test_path("watchbilld");
}

void install_script(const char *daemon, const char *commands) {
    unlink(test_path(daemon));
    test_file(daemon, "#!/bin/sh\ncd \"$(dirname \"$0\")\"\n%s\n", commands);
}

pid_t await_child(Process *supervisor, const char *daemon, int start) {
    const char *announcement = arena_printf("started %s (pid ", daemon);
    EVENTUALLY(process_logged(supervisor, announcement) >= start, "%s was not started %d times", daemon, start);
    const char *rest = process_log(supervisor);
    for (int i = 0; i < start; i++)
        rest = text_after(strstr(rest, announcement), announcement);
    return (pid_t)strtol(rest, NULL, 10);
}

bool has_ended(pid_t pid) {
    char *status = NULL;
    return file_read(arena_printf("/proc/%d/status", (int)pid), 1 << 16, &status, NULL, NULL) < 0 ||
           strstr(status, "State:\tZ");
}

void await_secret(const char *namespace) {
    EVENTUALLY(api_get("Secret", arena_printf("%s/example", namespace)), "%s has no pull Secret", namespace);
}

void expect_served(const char *namespace) {
    api_namespace(namespace);
    await_secret(namespace);
}

bool leads(const Process *supervisor) {
    return strstr(api_field("Lease", LEASE, "spec.holderIdentity"), arena_printf("_%d_", (int)process_pid(supervisor)));
}
