# shellcheck shell=bash
# kcpd's part of scripts/run: the example control plane gets its certificates and its first Machine.
# Only the private cluster is given stand-ins for Cluster API. In another, no Cluster owns the example, so it waits.

kcpd_prepare() {
    local crd=kubeadmcontrolplanes.controlplane.cluster.x-k8s.io
    if [[ -z $OTHER_CLUSTER ]]; then
        quietly kube create -f "$ROOT/tests/support/kcpd/crds.yaml"
    elif [[ -z $(kube get customresourcedefinition $crd --ignore-not-found --output name) ]]; then
        quietly kube create -f "$ROOT/manifests/crds/kubeadmcontrolplanes.yaml" # kcpd may be idle here
    fi
}

# Does what Cluster API's core and an infrastructure provider would. Nothing listens at the endpoint.
kcpd_provide_cluster() {
    local uid
    kube apply --server-side -f - <<END || return
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DockerMachineTemplate
metadata: {name: example, namespace: default}
spec: {template: {spec: {}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: example, namespace: default}
spec: {controlPlaneEndpoint: {host: 127.0.0.1, port: 1}}
END
    uid=$(kube patch clusters.cluster.x-k8s.io/example --subresource status --type merge \
        --patch '{"status": {"initialization": {"infrastructureProvisioned": true}}}' \
        --output 'jsonpath={.metadata.uid}') || return
    kube patch kubeadmcontrolplane/example --type merge --patch "$(jq -n --arg uid "$uid" '{metadata: {ownerReferences:
        [{apiVersion: "cluster.x-k8s.io/v1beta2", kind: "Cluster", name: "example", uid: $uid}]}}')"
}

kcpd_show() {
    [[ -z $OTHER_CLUSTER ]] || return 0
    await kcpd_provide_cluster
    await kube wait kubeadmcontrolplane/example --for 'jsonpath={.status.replicas}=1' --timeout 5s
    printf '\n== kcpd: the first Machine of three, which waits for a server that nothing here provides\n'
    show get kubeadmcontrolplanes
    show get machines,kubeadmconfigs,dockermachines,secrets --selector cluster.x-k8s.io/cluster-name=example
}
