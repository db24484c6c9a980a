/* Bare hosts are what the other kubeadm tests take them for. */
#include "support/harness.h"
#include "support/lab.h"

PLAIN_SUITE(hosts);

Test(hosts, a_killed_host_runs_nothing_and_its_successor_starts_clean) {
    lab_up("up-network", NULL);
    cr_assert(api_get("Namespace", "default"), "the private API server is not in the lab's network");

    lab("add-host", "1");
    cr_assert_str_eq(lab_shell(1, "touch /etc/mark-of-h1; hostname"), "h1\n");
    cr_assert_neq(access("/etc/mark-of-h1", F_OK), 0, "the host wrote to this machine's /etc");

    lab("kill-host", "1");
    cr_assert_neq(process_wait(lab_start(ARGS("on", "1", "true"))), 0);

    lab("remove-host", "1");
    lab("add-host", "1");
    lab_shell(1, "test ! -e /etc/mark-of-h1; ctr -n k8s.io images list -q | grep -q kube-apiserver");
}
