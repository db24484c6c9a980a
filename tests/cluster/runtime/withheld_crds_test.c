/* CRDs that are missing, deleted, newer or forbidden. The server delays creates for a while after a CRD is
 * established, so this suite's name makes it run last. */
#include "sample.h"

TestSuite(withheld_crds, .init = cluster_setup, .fini = cluster_teardown);

static void await_crd(void) {
    EVENTUALLY(text_after(api_condition(CRD, CREW_CRD, "Established"), "True"), "the CRD was not installed");
}

Test(withheld_crds, a_missing_one_is_installed_and_again_when_it_is_deleted) {
    api_remove_crd(CREW_CRD);
    Process *daemon = settled(daemon_start("sampled"));
    await_crd();
    const char *uid = api_field(CRD, CREW_CRD, "metadata.uid");
    api_delete(CRD, CREW_CRD);
    EVENTUALLY(process_logged(daemon, "installed the CRD") == 2, "the CRD did not return");
    cr_assert_not(api_is(CRD, CREW_CRD, "metadata.uid", uid));
    await_crd();
    put_crew("a", "size: 1");
    await_status("a", "members", 1);
}

Test(withheld_crds, a_newer_one_is_left_alone) {
    proxy = proxy_start();
    api_apply_file(CREW_CRD_FILE);
    api_patch(CRD, CREW_CRD, "{metadata: {annotations: {watchbill.dev/schema-revision: '10'}}}");
    sample_run();
    cr_assert_eq(proxy_count(proxy, "WRITE", "*/customresourcedefinitions*"), 0);
}

Test(withheld_crds, one_that_others_install_later_is_waited_for_while_an_aggregated_api_is_down) {
    api_remove_crd(CREW_CRD);
    api_apply("{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.down.watchbill.dev},"
              " spec: {group: down.watchbill.dev, version: v1, groupPriorityMinimum: 1, versionPriority: 1,"
              "        service: {namespace: default, name: absent}}}");
    Process *daemon = daemon_start("sampled", .args = ARGS("--install-crds=false"));
    await_readiness(daemon, 500, "is its CRD installed?");
    cr_assert_null(api_get(CRD, CREW_CRD));
    api_apply_file(CREW_CRD_FILE);
    await_readiness(daemon, 200, "leading");
}

Test(withheld_crds, a_required_one_keeps_the_daemon_idle_until_it_exists) {
    api_remove_crd(CREW_CRD);
    Process *daemon = daemon_start("sampled", .args = ARGS("--require-crd", CREW_CRD));
    await_readiness(daemon, 200, "the CRD " CREW_CRD " is not installed");
    cr_assert_str_eq(lease_holder(), "");
    api_apply_file(CREW_CRD_FILE);
    await_readiness(daemon, 200, "leading");
}

Test(withheld_crds, an_account_that_may_not_install_them_is_told_the_remedy) {
    Process *daemon =
        daemon_start("sampled", .account = "default/nobody", .args = ARGS(NO_ELECTION, "--original-deployment=none"));
    await_readiness(daemon, 500, "pass --install-crds=false");
}

Test(withheld_crds, a_dry_run_installs_none) {
    api_remove_crd(CREW_CRD);
    Process *daemon = daemon_start("sampled", .args = ARGS("--dry-run"));
    process_await(daemon, "dry run: would create CustomResourceDefinition " CREW_CRD);
    await_readiness(daemon, 500, "is its CRD installed?");
    cr_assert_null(api_get(CRD, CREW_CRD));
}
