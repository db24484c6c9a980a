# shellcheck shell=bash disable=SC2034
# upgraded holds many Nodes of real size in the middle of an upgrade, while each sends a heartbeat.

NODES=$(size nodes 5000)
TITLE="an upgrade in progress on $NODES Nodes; CPU and writes are those for one heartbeat from each"
target peak_rss_mib max 30
target writes max 0

# As a cloud's kubelet reports them: 50 images, 18 labels and 5 conditions. About 14 KB.
# shellcheck disable=SC2016 # jq's variables
NODE_TEMPLATE='"bench-\(.).eu-west-1.compute.internal" as $name | {
    metadata: {name: $name,
        labels: ({"containership.io/managed": "true", "kubernetes.io/hostname": $name}
            + ([range(16) | {"topology.example.test/label-\(.)": "eu-west-1-value-\(.)"}] | add)),
        annotations: ([range(6) | {"node.example.test/annotation-\(.)": ("x" * 80)}] | add)},
    spec: {providerID: "example:///eu-west-1a/\($name)"},
    status: {
        nodeInfo: {kubeletVersion: "v1.33.4", osImage: "Debian GNU/Linux 12 (bookworm)", machineID: ("a" * 32)},
        capacity: {cpu: "16", memory: "64Gi", pods: "110"},
        addresses: [{type: "Hostname", address: $name}],
        conditions: [("MemoryPressure", "DiskPressure", "PIDPressure", "NetworkUnavailable", "Ready")
            | {type: ., status: (if . == "Ready" then "True" else "False" end), reason: "Kubelet\(.)",
               message: "the kubelet is posting its status", lastHeartbeatTime: "2024-01-02T03:04:05Z"}],
        images: [range(50) | "registry.example.test/platform/team/service-\(.)"
            | {names: ["\(.)@sha256:\("b" * 64)", "\(.):v1.2.3"], sizeBytes: 123456789}]}}'

# await_upgrade PATH VALUE
await_upgrade() {
    retry 300 kube wait clusterupgrade/bench --namespace containership-core --for "jsonpath={$1}=$2" --timeout 5s
}

has_started() {
    kube get events --namespace containership-core --output name --field-selector reason=NodeInProgress | grep -q .
}

send_heartbeats() {
    jq -nc "range($NODES) | $NODE_TEMPLATE | {metadata: {name: .metadata.name},
        status: {conditions: [.status.conditions[] | .lastHeartbeatTime = \"2024-01-02T03:09:05Z\"]}}" |
        send_objects PATCH '/api/v1/nodes/{name}/status'
}

run_ours() {
    install_crds manifests/crds/clusterupgrades.yaml
    kube create namespace containership-core >/dev/null
    create_objects /api/v1/nodes "$NODES" "$NODE_TEMPLATE"
    start_ours upgraded --leader-elect=false
    create_objects /apis/provision.containership.io/v3/namespaces/containership-core/clusterupgrades 1 '{
        apiVersion: "provision.containership.io/v3", kind: "ClusterUpgrade", metadata: {name: "bench"},
        spec: {type: "kubernetes", targetVersion: "v1.33.5"}}'
    await_upgrade .status.observedGeneration 2
    retry 60 has_started

    begin
    WRITES_BEFORE=$((WRITES_BEFORE + NODES)) # The heartbeats are not ours.
    send_heartbeats
    finish
}
