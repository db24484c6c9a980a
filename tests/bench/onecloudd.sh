# shellcheck shell=bash disable=SC2034
# onecloudd installs a FullStack platform, with a real MariaDB and services that answer at once.

TITLE="a new enterprise FullStack platform, from the daemon's start until it is Provisioned"
target wall_s max 10
target peak_rss_mib max 32

need_packages libcriterion-dev mariadb-server-core:mariadbd
configure "$ROOT/build" -DWATCHBILL_TESTS=ON
build "$ROOT/build" cloudpods

run_ours() {
    local address=127.$((RANDOM % 250 + 1)).$((RANDOM % 250)).1 https http
    start mariadb "$ROOT/tests/support/onecloud/mysql-server" mariadb "$WORK/mariadb" "$address" 13306
    start cloudpods "$ROOT/build/tests/cloudpods"
    install_crds manifests/crds/onecloudclusters.yaml
    kube create namespace onecloud >/dev/null
    kube create serviceaccount onecloud-operator --namespace onecloud >/dev/null
    kube create namespace onecloud-monitoring >/dev/null
    kube create service clusterip monitor-minio --tcp 9000 --namespace onecloud-monitoring >/dev/null
    create_objects /apis/onecloud.yunion.io/v1alpha1/namespaces/onecloud/onecloudclusters 1 '{
        apiVersion: "onecloud.yunion.io/v1alpha1", kind: "OnecloudCluster",
        metadata: {name: "default", annotations: {"onecloud.yunion.io/edition": "ee"}},
        spec: {loadBalancerEndpoint: "cloud.example.test", mysql: {host: "mysql", password: "root-password"}}}'
    retry 60 grep -q 'ready for connections' "$WORK/mariadb.log"
    retry 60 test -s "$WORK/cloudpods.log"
    read -r https http <"$WORK/cloudpods.log"

    begin
    start_ours onecloudd --leader-elect=false --connect-to ":3306:$address:13306" \
        --connect-to ":9000:127.0.0.1:$http" --connect-to "::127.0.0.1:$https"
    await_stored 1 onecloud.yunion.io/ '"reason":"Provisioned"'
    finish
}
