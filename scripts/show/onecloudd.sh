# shellcheck shell=bash
# onecloudd's part of scripts/run: the example platform names what it lacks, and installs nothing.

onecloudd_show() {
    await kube wait onecloudcluster/default --namespace onecloud-example --for condition=Ready=False --timeout 5s
    printf '\n== onecloudd: a platform that is installed once it is given a MySQL server\n'
    show get onecloudclusters --namespace onecloud-example --output wide
}
