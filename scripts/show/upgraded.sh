# shellcheck shell=bash
# upgraded's part of scripts/run: the example upgrade waits, as it is paused.

upgraded_show() {
    await kube wait clusterupgrade/example --namespace containership-core --for 'jsonpath={.status.reason}=Paused' \
        --timeout 5s
    printf '\n== upgraded: an upgrade that touches no node until it is resumed\n'
    show get clusterupgrades --namespace containership-core --output wide
}
