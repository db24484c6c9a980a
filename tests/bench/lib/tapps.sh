# shellcheck shell=bash disable=SC2016
# What tappd's cases share. A "set" is a TApp on our side and a StatefulSet with the Parallel policy on the peer's.

# pod_spec SETTINGS: prints a jq expression. With 27 settings a pod is about 6.3 KB as JSON. The cases with the most
# pods use 1, which spares the API server's time.
pod_spec() {
    echo '{containers: [{name: "app", image: "registry.example.test/app:1", ports: [{containerPort: 8080}],
        env: [range('"$1"') | {name: "APP_SETTING_\(.)", value: "https://service-\(.).example.test"}],
        resources: {requests: {cpu: "100m", memory: "64Mi"}}}]}'
}

POD_SPEC=$(pod_spec 27)

# prepare_sets NAMESPACE...
prepare_sets() {
    local namespace
    [[ $SIDE == peer ]] || install_crds manifests/crds/tapps.yaml
    for namespace; do kube create namespace "$namespace" >/dev/null; done
}

# sets_path NAMESPACE
sets_path() {
    if [[ $SIDE == ours ]]; then
        echo "/apis/apps.tkestack.io/v1/namespaces/$1/tapps"
    else
        echo "/apis/apps/v1/namespaces/$1/statefulsets"
    fi
}

# create_sets NAMESPACE SETS PODS: creates set0, set1 and so on.
create_sets() {
    local kind='{apiVersion: "apps.tkestack.io/v1", kind: "TApp"}'
    [[ $SIDE == ours ]] || kind='{spec: {podManagementPolicy: "Parallel"}}'
    create_objects "$(sets_path "$1")" "$2" '"set\(.)" as $name | '"$kind"' * {metadata: {name: $name}, spec: {
        replicas: '"$3"', serviceName: $name, selector: {matchLabels: {app: $name}},
        template: {metadata: {labels: {app: $name}}, spec: '"$POD_SPEC"'}}}'
}

# patch_sets NAMESPACE SETS SPEC: merges the jq expression SPEC into the first SETS sets.
patch_sets() {
    jq -nc "range($2) | {metadata: {name: \"set\\(.)\"}, spec: $3}" | send_objects PATCH "$(sets_path "$1")/{name}"
}

# start_controller FLAG...: this side's, with no rate limit and, unless a flag says otherwise, no election.
start_controller() {
    if [[ $SIDE == ours ]]; then
        start_ours tappd --leader-elect=false "${UNLIMITED[@]}" "$@"
    else
        start_peer statefulset --leader-elect=false "${UNLIMITED[@]}" "$@"
    fi
}

# await_pods NAMESPACE COUNT: until they exist and, on our side, their readiness gates are set.
await_pods() {
    if [[ $SIDE == ours ]]; then
        await_stored "$2" "pods/$1/" 'InPlaceUpdate..True'
    else
        await_stored "$2" "pods/$1/"
    fi
}

has_all_pods() {
    api "$(sets_path "$1")" | jq --exit-status 'all(.items[]; .status.replicas == .spec.replicas)' >/dev/null
}

# fill NAMESPACE SETS PODS FLAG...: starts the controller, and lets it bring up the sets. BEGAN and ENDED span that.
fill() {
    create_sets "$1" "$2" "$3"
    SUBJECT=''
    begin
    start_controller "${@:4}"
    await_pods "$1" $(($2 * $3))
    retry 120 has_all_pods "$1"
}

# compare_sizes SETS PODS LARGER_SETS LARGER_PODS: records what each costs a process of its own, and the ratios.
# What the process needs before it has any work is left out of both. The CPU time is its own metric, since the
# clock ticks of /proc are too coarse for the smaller size.
compare_sizes() {
    local -A sets=([small]=$1 [large]=$3) pods=([small]=$2 [large]=$4) cpu memory
    local size idle ran
    prepare_sets small large
    for size in small large; do
        start_controller --namespace $size
        sleep 2
        begin
        ran=$(own_metric tappd process_cpu_seconds_total) idle=$(memory_mib status VmHWM)
        create_sets $size "${sets[$size]}" "${pods[$size]}"
        await_pods $size $((sets[$size] * pods[$size]))
        retry 120 has_all_pods $size
        cpu[$size]=$(difference "$ran" "$(own_metric tappd process_cpu_seconds_total)")
        memory[$size]=$(difference "$idle" "$(memory_mib status VmHWM)")
        record ${size}_cpu_s "${cpu[$size]}"
        record ${size}_added_mib "${memory[$size]}"
        stop_process "$SUBJECT"
    done
    record cpu_growth "$(quotient "${cpu[large]}" "${cpu[small]}")"
    record memory_growth "$(quotient "${memory[large]}" "${memory[small]}")"
}
