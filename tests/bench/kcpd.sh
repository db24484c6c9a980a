# shellcheck shell=bash disable=SC2016,SC2034
# kcpd starts beside many settled control planes and checks their health; then some hang, and another is changed.

# shellcheck source=tests/bench/lib/workload.sh
. "$ROOT/tests/bench/lib/workload.sh"

PLANES=$(size planes 200)
HANGING=$(size hanging 20)
TITLE="$PLANES control planes of 3 Machines, each inspected twice; then $HANGING hang. One API server and one real etcd"
TITLE+=" of 3 members stand in for every workload cluster"
target peak_rss_mib max 48
target writes max 0
target reaction_s max 1

# in_group GROUP PLURAL: the path of a collection.
in_group() { echo "/apis/$1cluster.x-k8s.io/v1beta2/namespaces/default/$2"; }

SETTINGS='{files: [{path: "/etc/kubernetes/audit.yaml", content: ("x" * 600)}], preKubeadmCommands: ["swapoff -a"],
    clusterConfiguration: {apiServer: {extraArgs: [range(6) | {name: "flag-\(.)", value: "value-\(.)"}]}},
    joinConfiguration: {controlPlane: {}}}'

create_secrets() {
    local role pair
    for role in ca etcd proxy sa; do
        pair=$WORK/etcd-ca
        [[ $role != ca ]] || pair=$WORK/cluster/pki/ca
        create_objects /api/v1/namespaces/default/secrets "$PLANES" '{type: "cluster.x-k8s.io/secret",
            metadata: {name: "c\(.)-'$role'", labels: {"cluster.x-k8s.io/cluster-name": "c\(.)"}},
            data: {"tls.crt": "'"$(base64 -w0 "$pair.crt")"'", "tls.key": "'"$(base64 -w0 "$pair.key")"'"}}'
    done
}

# They have no controller yet, so kcpd adopts them.
create_machines() {
    local count=$((PLANES * 3)) machines part='"c\(. / 3 | floor)" as $cluster | "\($cluster)-\(. % 3)" as $name
        | {metadata: {name: $name,
                      labels: {"cluster.x-k8s.io/cluster-name": $cluster, "cluster.x-k8s.io/control-plane": ""}}}'
    machines=$(in_group '' machines)
    create_objects "$(in_group infrastructure. dockermachines)" $count "$part"' * {
        apiVersion: "infrastructure.cluster.x-k8s.io/v1beta2", kind: "DockerMachine"}'
    create_objects "$(in_group bootstrap. kubeadmconfigs)" $count "$part"' * {
        apiVersion: "bootstrap.cluster.x-k8s.io/v1beta2", kind: "KubeadmConfig", spec: '"$SETTINGS"',
        metadata: {annotations: {"machine.cluster.x-k8s.io/certificates-expiry": "2099-01-01T00:00:00Z"}}}'
    create_objects "$machines" $count "$part"' * {apiVersion: "cluster.x-k8s.io/v1beta2", kind: "Machine", spec: {
        clusterName: $cluster, version: "v1.34.3",
        infrastructureRef: {apiGroup: "infrastructure.cluster.x-k8s.io", kind: "DockerMachine", name: $name},
        bootstrap: {configRef: {apiGroup: "bootstrap.cluster.x-k8s.io", kind: "KubeadmConfig", name: $name}}}}'
    jq -nc "range($count) | $part"' * {status: {nodeRef: {name: "h\(. % 3)"},
        conditions: [("Ready", "Available", "BootstrapConfigReady", "InfrastructureReady", "NodeReady", "NodeHealthy")
            | {type: ., status: "True", reason: ., message: "", lastTransitionTime: "2024-01-02T03:04:05Z"}]}}' |
        send_objects PATCH "$machines/{name}/status"
}

create_control_planes() {
    create_objects "$(in_group infrastructure. dockermachinetemplates)" "$PLANES" '{metadata: {name: "c\(.)"},
        apiVersion: "infrastructure.cluster.x-k8s.io/v1beta2", kind: "DockerMachineTemplate", spec: {template: {}}}'
    create_objects "$(in_group '' clusters)" "$PLANES" '{apiVersion: "cluster.x-k8s.io/v1beta2", kind: "Cluster",
        metadata: {name: "c\(.)"}, spec: {controlPlaneEndpoint: {host: "127.0.0.1", port: '"${SERVER##*:}"'}}}'
    jq -nc "range($PLANES)"' | {metadata: {name: "c\(.)"}, status: {initialization: {infrastructureProvisioned: true}}}' |
        send_objects PATCH "$(in_group '' clusters)/{name}/status"
    api "$(in_group '' clusters)" | jq -c '.items[] | .metadata.name as $name | {
        apiVersion: "controlplane.cluster.x-k8s.io/v1beta2", kind: "KubeadmControlPlane",
        metadata: {name: $name, ownerReferences: [{apiVersion, kind, name: $name, uid: .metadata.uid}]},
        spec: {replicas: 3, version: "v1.34.3", kubeadmConfigSpec: '"$SETTINGS"', machineTemplate: {spec: {
            infrastructureRef: {apiGroup: "infrastructure.cluster.x-k8s.io", kind: "DockerMachineTemplate", name: $name}}}}}' |
        send_objects POST "$(in_group controlplane. kubeadmcontrolplanes)"
}

all_are_settled() {
    api "$(in_group controlplane. kubeadmcontrolplanes)" | jq --exit-status 'all(.items[];
        [.status.conditions[]?.reason] | index("NotBlocked") and (map(select(. == "Healthy")) | length) == 2)' >/dev/null
}

# Each pass reads one template.
count_passes() {
    api /metrics | awk '/^apiserver_request_total[{].*resource="dockermachinetemplates".*verb="GET"/ {sum += $NF}
        END {print sum + 0}'
}

has_made_passes() { (($(count_passes) >= $1)); }

all_hang() { (($(grep -c "0100007F:$(printf %04X "$KUBELET_PORT") 01 " /proc/net/tcp) >= HANGING)); }

# A stopped process: the kernel takes the connections, and nothing ever answers.
hang_some() {
    start_kubelet silent
    kill -STOP $!
    jq -nc "range($HANGING)"' | {metadata: {name: "c\(.)"}, spec: {controlPlaneEndpoint: {port: '"$KUBELET_PORT"'}}}' |
        send_objects PATCH "$(in_group '' clusters)/{name}"
    retry 300 all_hang
}

run_ours() {
    local RETRY_PAUSE=2 passes
    ((HANGING < PLANES)) || die "the size hanging must be below the size planes"
    install_crds tests/support/kcpd/crds.yaml manifests/crds/kubeadmcontrolplanes.yaml
    start_workload_cluster
    create_secrets
    create_machines
    create_control_planes
    start_ours kcpd --leader-elect=false --workload-timeout=1m
    retry 900 all_are_settled
    kill_remembered "$WORK/kcpd.pid"
    passes=$(count_passes)

    SUBJECT=''
    begin
    start_ours kcpd --leader-elect=false --workload-timeout=1h # so that what hangs stays hung
    retry 600 has_made_passes $((passes + PLANES * 2))
    finish

    hang_some
    begin
    api "$(in_group controlplane. kubeadmcontrolplanes)/c$((PLANES - 1))" --request PATCH --output /dev/null \
        --header 'Content-Type: application/merge-patch+json' \
        --data '{"spec": {"machineTemplate": {"metadata": {"labels": {"changed": "yes"}}}}}'
    await_stored 1 "cluster.x-k8s.io/machines/default/c$((PLANES - 1))-"
    record reaction_s "$(difference "$BEGAN" "$ENDED")"
    record hanging_peak_rss_mib "$(memory_mib status VmHWM)"
}
