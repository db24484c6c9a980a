/* Labs, run by tests/lab/lab. The current one is named by WATCHBILL_LAB. */
#include "support/lab.h"

#include "base/file.h"
#include "base/text.h"
#include "base/vec.h"
#include "support/cluster.h"
#include "support/internal/run.h"
#include "support/objects.h"
#include <fcntl.h>
#include <sched.h>

#define KUBEADM_PATIENCE (15 * PATIENCE)

static const char *lab_folder(void) {
    const char *folder = getenv("WATCHBILL_LAB");
    if (text_empty(folder))
        test_fail("there is no lab; run node tests with scripts/test --node, or call lab_up first");
    return folder;
}

/* The scripts find Kubernetes in the real home folder, and end their servers with this test. */
static Process *start_script(const char *script, const char *const *args) {
    return process_start(script, args,
                         ARGS(arena_printf("HOME=%s", text_or(getenv("HOME"), "/")),
                              arena_printf("WATCHBILL_CLUSTER_OWNER=%d", getpid())));
}

const char *lab_path(const char *name) {
    return arena_printf("%s/%s", lab_folder(), name);
}

Process *lab_start(const char *const *args) {
    Strings all = {0};
    VEC_PUSH(&all, args[0]);
    VEC_PUSH(&all, lab_folder());
    for (args++; *args; args++)
        VEC_PUSH(&all, *args);
    VEC_PUSH(&all, NULL);
    return start_script(SOURCE_DIR "/tests/lab/lab", all.items);
}

const char *lab_output(Process *process) {
    EVENTUALLY_WITHIN(KUBEADM_PATIENCE, !process_running(process), "a command of the lab did not end");
    return process_output(process);
}

const char *lab_shell(int number, const char *format, ...) {
    return lab("on", arena_printf("%d", number), "sh", "-ec", FORMATTED(format));
}

static void enter_network(void) {
    char *pid;
    Error err;
    if (file_read(lab_path("switch.pid"), 100, &pid, NULL, &err) < 0)
        test_fail("%s", err.text);
    pid[strcspn(pid, "\n")] = '\0';
    AUTO(fd_release) int network = open(arena_printf("/proc/%s/ns/net", pid), O_RDONLY | O_CLOEXEC);
    if (network < 0 || setns(network, CLONE_NEWNET) < 0)
        test_fail("cannot enter the lab's network: %s", strerror(errno));
}

static void take_down(UNUSED void *context) {
    process_output(start_script(SOURCE_DIR "/scripts/cluster", ARGS("down", lab_path("management"))));
    lab("down");
    process_output(process_start("rm", ARGS("-rf", lab_folder()), NULL));
}

void lab_up(const char *verb, const char *version) {
    char folder[] = "/tmp/watchbill-lab.XXXXXX";
    if (!mkdtemp(folder) || setenv("WATCHBILL_LAB", folder, 1) < 0)
        test_fail("cannot make the lab's folder: %s", strerror(errno));
    test_at_end(END_PROCESSES, take_down, NULL);
    lab(verb, version);
    enter_network();
    const char *cluster = lab_folder();
    if (text_equal(verb, "up-network")) {
        cluster = lab_path("management");
        process_output(start_script(SOURCE_DIR "/scripts/cluster", ARGS("up", cluster)));
    }
    cluster_use(cluster);
}

static void delete_namespace(void *name) {
    api_delete("Namespace", name);
    free(name);
}

const char *lab_namespace(const char *prefix) {
    const cJSON *made = api_create("{apiVersion: v1, kind: Namespace, metadata: {generateName: '%s-'}}", prefix);
    const char *name = json_string(made, "metadata.name");
    test_at_end(END_SERVERS, delete_namespace, heap_strdup(name));
    EVENTUALLY(api_get("ServiceAccount", arena_printf("%s/default", name)) &&
                   api_get("ConfigMap", arena_printf("%s/kube-root-ca.crt", name)),
               "the controller manager did not fill namespace %s", name);
    return name;
}
