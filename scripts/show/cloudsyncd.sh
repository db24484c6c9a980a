# shellcheck shell=bash
# cloudsyncd's part of scripts/run: manifests/examples/source is mirrored, and its plugin is installed.

cloudsyncd_config() { jq -n --arg folder "$ROOT/manifests/examples/source" '{flags: {"source-dir": $folder}}'; }

cloudsyncd_show() {
    await kube wait plugin/greeter registry/synced --namespace containership-core --for condition=Ready --timeout 5s
    printf '\n== cloudsyncd: a folder mirrored, and its plugin installed\n'
    show get plugins,users --namespace containership-core
    show get configmap/greeting serviceaccount/greeter --namespace greeter
}
