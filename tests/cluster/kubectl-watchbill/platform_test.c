/* An OnecloudCluster that the real onecloudd serves, with a real database and stand-ins for Cloudpods' services. */
#include "plugin.h"
#include "support/onecloud/platform.h"

CLUSTER_SUITE(platform);

#define FOLLOW "rollout status oc/default -n onecloud"

Test(platform, is_done_once_every_deployment_has_rolled_out) {
    Platform *platform = platform_start();
    platform_create("onecloud", "{productVersion: CMP, etcd: {disable: true}}");
    daemon_start("onecloudd", .args = platform_args(platform, ARGS(NO_ELECTION, "--kube-api-qps=0")));
    platform_await("onecloud", "Provisioned", "True/Provisioned");
    Process *follower = plugin_start(FOLLOW);
    platform_roll_out("onecloud", "default-keystone");
    process_await(follower, "Deployments are up to date; waiting for Deployment default-keystone");
    platform_roll_out("onecloud", NULL);
    plugin_expect_end(follower, 0, "onecloudcluster/default rolled out: Ready");

    api_patch("OnecloudCluster", "onecloud/default", "{spec: {productVersion: Everything}}");
    plugin_expect(FOLLOW, 3, "failed: InvalidSpec");
}
