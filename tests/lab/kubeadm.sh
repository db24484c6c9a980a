# shellcheck shell=bash
# kubeadm clusters with stacked etcd, behind haproxy at 10.77.0.1:6443. Needs hosts.sh.

ENDPOINT=10.77.0.1:6443
JOIN_TOKEN=labtok.0123456789abcdef
IGNORE=--ignore-preflight-errors=SystemVerification

# kubeadm_on N ARGUMENT...: runs kubeadm, with its output in STATE/kubeadm-hN.log.
kubeadm_on() {
    local log=$STATE/kubeadm-h$1.log
    on "$1" kubeadm "${@:2}" >>"$log" 2>&1 && return
    tail -n 20 "$log" >&2
    return 1
}

# kubeadm probes etcd at /livez and /readyz, which etcd 3.4 lacks. /health fails without a quorum, so the liveness
# probe uses /metrics.
write_patches() {
    mkdir -p "$STATE/patches"
    cat >"$STATE/patches/etcd.yaml" <<END
spec:
  containers:
  - name: etcd
    startupProbe: {httpGet: {path: /health}}
    readinessProbe: {httpGet: {path: /health}}
    livenessProbe: {httpGet: {path: /metrics}}
END
}

start_balancer() {
    local number
    cat >"$STATE/haproxy.cfg" <<END
global
  maxconn 1000
defaults
  mode tcp
  timeout connect 2s
  timeout client 1h
  timeout server 1h
  option redispatch
listen api
  bind $ENDPOINT
  option httpchk GET /readyz
  timeout check 5s
  default-server check check-ssl verify none inter 1s rise 1
END
    for number in {1..9}; do echo "  server h$number 10.77.0.1$number:6443"; done >>"$STATE/haproxy.cfg"
    serve haproxy haproxy -db -f "$STATE/haproxy.cfg"
}

# The configuration documents that any `kubeadm init` in a lab needs, beside its own.
component_configs() {
    cat <<END
apiVersion: kubeproxy.config.k8s.io/v1alpha1
kind: KubeProxyConfiguration
conntrack: {maxPerCore: 0}
oomScoreAdj: 0
---
$(kubelet_config)
END
}

network_up() {
    switch_up
    write_patches
    component_configs >"$STATE/components.yaml"
    printf %s "$(etcd --version | awk 'NR == 1 {print $3}')-0" >"$STATE/etcd-tag"
    start_balancer
}

# stage N VERSION: puts a release's images on a host, and its programs in /usr/local/lib/kubernetes/vX.Y.Z there.
# Prints vX.Y.Z.
stage() {
    local bin release
    bin=$(binaries "$2")
    release=$("$bin/kubeadm" version -o short)
    # shellcheck disable=SC2016 # expanded under the lock
    flock "$STATE/images" sh -c '[ -d "$2" ] || "$1" control-plane "$2" "$3"' - "$LAB/images.sh" \
        "$STATE/images/$release" "$bin"
    load_images "$1" "$STATE/images/$release"/*.tar
    on "$1" mkdir -p /usr/local/lib/kubernetes
    on "$1" ln -sfn "$bin" "/usr/local/lib/kubernetes/$release"
    echo "$release"
}

# add_host N VERSION: a host that is ready for `kubeadm init` or `kubeadm join`.
add_host() {
    local bin
    bin=$(binaries "$2")
    host_up "$1" "$bin"
    stage "$1" "$2" >/dev/null
}

await_host() {
    local objects=("node/h$1")
    if on "$1" test -e /etc/kubernetes/manifests/etcd.yaml; then
        objects+=(pod/{etcd,kube-apiserver,kube-controller-manager,kube-scheduler}-"h$1")
    fi
    retry 300 kube wait --for condition=Ready --timeout 5s -n kube-system "${objects[@]}"
    progress "h$1 is Ready"
}

write_init_config() {
    cat >"$STATE/kubeadm.yaml" <<END
apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
bootstrapTokens: [{token: $JOIN_TOKEN}]
certificateKey: "$(<"$STATE/certificate-key")"
nodeRegistration: {imagePullPolicy: Never, taints: []}
patches: {directory: "$STATE/patches"}
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: $(on 1 kubeadm version -o short)
controlPlaneEndpoint: $ENDPOINT
networking: {podSubnet: 10.244.0.0/16}
controllerManager: {extraArgs: [{name: allocate-node-cidrs, value: "false"}]}
dns: {disabled: true}
etcd: {local: {imageTag: $(<"$STATE/etcd-tag")}}
---
$(<"$STATE/components.yaml")
END
}

# Gives STATE the same files as scripts/cluster gives its folder.
export_credentials() {
    on 1 cat /etc/kubernetes/admin.conf >"$STATE/kubeconfig"
    on 1 tar -C /etc/kubernetes -c pki/{,etcd/}ca.{crt,key} | tar -C "$STATE" -x
    retry 60 kube create -n kube-system serviceaccount lab-admin
    retry 60 kube create clusterrolebinding lab-admin --clusterrole cluster-admin --serviceaccount kube-system:lab-admin
    printf %s "$(kube create -n kube-system token lab-admin --duration 24h)" >"$STATE/token"
    write_env "https://$ENDPOINT" "$(binaries "$KUBERNETES_VERSION")"
}

# kubeadm_up VERSION
kubeadm_up() {
    network_up
    echo "$1" >"$STATE/version"
    add_host 1 "$1"
    openssl rand -hex 32 >"$STATE/certificate-key"
    write_init_config
    kubeadm_on 1 init --config "$STATE/kubeadm.yaml" --upload-certs $IGNORE
    export_credentials
    await_host 1
}

# join_host N control-plane|worker
join_host() {
    local hash role=()
    [[ -e $STATE/version ]] || die "join needs a lab made by up-kubeadm"
    case $2 in
    control-plane) role=(--control-plane --certificate-key "$(<"$STATE/certificate-key")") ;;
    worker) ;;
    *) bad_usage "a host joins as control-plane or worker, not as $2" ;;
    esac
    [[ -d $STATE/h$1 ]] || add_host "$1" "$(<"$STATE/version")"
    hash=$(openssl x509 -in "$STATE/pki/ca.crt" -noout -pubkey | openssl pkey -pubin -outform der | sha256sum)
    kubeadm_on "$1" join $ENDPOINT --token $JOIN_TOKEN --discovery-token-ca-cert-hash "sha256:${hash:0:64}" \
        --patches "$STATE/patches" $IGNORE "${role[@]}"
    # As on h1, test pods may run here.
    [[ $2 == worker ]] || retry 60 kube taint node "h$1" node-role.kubernetes.io/control-plane-
    await_host "$1"
}
