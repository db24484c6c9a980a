# shellcheck shell=bash disable=SC2016
# One workload cluster that stands in for those of all of kcpd's control planes.
# It is the benchmark's own API server, with the Nodes h0 to h2 and their static pods as objects. Behind the etcd pods
# are three real members with TLS, reached through the API server's port-forward and tests/programs/standin_kubelet.

# start_kubelet NAME: sets KUBELET_PORT.
start_kubelet() {
    local pki=$WORK/cluster/pki
    start "$1" "$ROOT/build/tests/standin_kubelet" "$WORK" "$pki/apiserver.crt" "$pki/apiserver.key"
    retry 60 grep -q 'listening on port' "$WORK/$1.log"
    KUBELET_PORT=$(sed -n 's/^listening on port //p' "$WORK/$1.log")
}

# make_certificate NAME OPENSSL_OPTION...
make_certificate() {
    quietly openssl req -x509 -newkey rsa:2048 -nodes -days 3650 -subj "/CN=$1" -keyout "$WORK/$1.key" \
        -out "$WORK/$1.crt" "${@:2}"
}

start_members() {
    local net=127.$((1 + RANDOM % 250)).$((RANDOM % 250)) peers='' n
    make_certificate etcd-ca
    make_certificate member -CA "$WORK/etcd-ca.crt" -CAkey "$WORK/etcd-ca.key" -addext basicConstraints=CA:false \
        -addext "subjectAltName=IP:$net.10,IP:$net.11,IP:$net.12"
    for n in 0 1 2; do peers+=,h$n=http://$net.1$n:22380; done
    for n in 0 1 2; do
        start "member$n" etcd --name "h$n" --data-dir "$WORK/h$n" --initial-cluster "${peers#,}" --unsafe-no-fsync \
            --listen-peer-urls "http://$net.1$n:22380" --initial-advertise-peer-urls "http://$net.1$n:22380" \
            --listen-client-urls "https://$net.1$n:22379" --advertise-client-urls "https://$net.1$n:22379" \
            --client-cert-auth --trusted-ca-file "$WORK/etcd-ca.crt" --cert-file "$WORK/member.crt" \
            --key-file "$WORK/member.key" --pre-vote --election-timeout 5000
        echo "$net.1$n 22379" >"$WORK/etcd-h$n"
    done
}

start_workload_cluster() {
    local pods='range(3) as $n | ("kube-apiserver", "kube-controller-manager", "kube-scheduler", "etcd") | {
        metadata: {name: "\(.)-h\($n)", labels: {tier: "control-plane"}},
        spec: {nodeName: "h\($n)", containers: [{name: ., image: "none", args: [range(30) | "--flag-\(.)=\("x" * 40)"]}]},
        status: {phase: "Running", conditions: [{type: "Ready", status: "True"}]}}'
    need_build_packages libcriterion-dev openssl:openssl
    configure "$ROOT/build" -DWATCHBILL_TESTS=ON
    build "$ROOT/build" standin_kubelet
    start_members
    start_kubelet kubelet
    create_objects /api/v1/nodes 3 '"node-role.kubernetes.io/control-plane" as $role | {
        metadata: {name: "h\(.)", labels: {($role): ""}}, spec: {taints: [{key: $role, effect: "NoSchedule"}]},
        status: {conditions: [{type: "Ready", status: "True"}], addresses: [{type: "InternalIP", address: "127.0.0.1"}],
                 daemonEndpoints: {kubeletEndpoint: {Port: '"$KUBELET_PORT"'}}}}'
    jq -nc "$pods" | send_objects POST /api/v1/namespaces/kube-system/pods
    jq -nc "$pods | {metadata, status}" | send_objects PATCH '/api/v1/namespaces/kube-system/pods/{name}/status'
    kube create configmap kubeadm-config --namespace kube-system >/dev/null
}
