# shellcheck shell=bash disable=SC2034
# cloudsyncd starts, and installs a plugin of many objects from a folder.

OBJECTS=$(size objects 500)
TITLE="from its start until a plugin's $OBJECTS objects are stored; the peer is kubectl apply --server-side"
target wall_s ratio 1
target cpu_s ratio 0.5
target unchanged_poll_writes max 0

# shellcheck disable=SC2016 # jq's variables
OBJECT_TEMPLATE='{metadata: {name: "bench-\(.)", namespace: "bench-0", labels: {app: "bench-\(.)"}}} as $base | $base + [
    {apiVersion: "v1", kind: "ConfigMap", data: {"settings.conf": ("key = value\n" * 40)}},
    {apiVersion: "v1", kind: "ServiceAccount"},
    {apiVersion: "v1", kind: "Secret", stringData: {token: ("x" * 64)}},
    {apiVersion: "rbac.authorization.k8s.io/v1", kind: "Role",
     rules: [{apiGroups: [""], resources: ["pods", "services"], verbs: ["get", "list", "watch"]}]},
    {apiVersion: "apps/v1", kind: "Deployment", spec: {selector: {matchLabels: $base.metadata.labels}, template: {
        metadata: {labels: $base.metadata.labels},
        spec: {containers: [{name: "app", image: "registry.example.test/app:v1", args: ["--port=8080"]}]}}}}][. % 5]'

prepare() {
    install_crds manifests/crds/{plugins,registries,users}.yaml
    kube create namespace containership-core >/dev/null
    create_namespaces 1
    jq -n "{apiVersion: \"v1\", kind: \"List\", items: [range($OBJECTS) | $OBJECT_TEMPLATE]}" >"$WORK/objects.json"
    mkdir "$WORK/source"
    jq '{kind: "Plugin", spec: {id: "bench", version: "1", manifests: [.items]}}' "$WORK/objects.json" \
        >"$WORK/source/plugin.json"
    # For five seconds after a CRD is established, the server holds each create of its kind for two.
    sleep 6
}

has_applied() {
    kube get events --namespace containership-core --output name --field-selector reason=Apply | grep -q .
}

run_ours() {
    local writes
    prepare
    begin
    start_ours cloudsyncd --leader-elect=false --source-dir "$WORK/source" --sync-interval 5s "${UNLIMITED[@]}"
    await_stored "$OBJECTS" '[a-z]+/bench-0/bench-'
    retry 60 has_applied
    finish
    writes=$(count_writes)
    sleep 12 # Two polls, and two checks for drift.
    record unchanged_poll_writes $(($(count_writes) - writes))
}

# kubectl ends before it can be measured, so the shell times it.
run_peer() {
    local TIMEFORMAT='%R %U %S' wall user system
    prepare
    { time kube apply --server-side -f "$WORK/objects.json" >"$WORK/peer.log" 2>&1; } 2>"$WORK/time"
    read -r wall user system <"$WORK/time"
    record wall_s "$wall"
    record cpu_s "$(awk -v user="$user" -v kernel="$system" 'BEGIN {print user + kernel}')"
}
