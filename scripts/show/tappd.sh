# shellcheck shell=bash
# tappd's part of scripts/run: the example TApp gets its three pods, one of them from a template of its own.

tappd_show() {
    await kube wait tapp/web --for 'jsonpath={.status.updatedReplicas}=3' --timeout 5s
    printf '\n== tappd: numbered pods, one of them a canary (they stay Pending on a cluster with no nodes)\n'
    show get tapps
    show get pods --selector app=web \
        --output 'custom-columns=NAME:.metadata.name,IMAGE:.spec.containers[0].image,PHASE:.status.phase'
}
