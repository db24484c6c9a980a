# shellcheck shell=bash
# A cluster of one real node, h1: the control plane as plain processes, kube-proxy, a kubelet, and a registry that
# wants a password. Needs hosts.sh. tests/support/lab.h repeats the registry's address and login.

REGISTRY=registry.lab.test:5000 REGISTRY_USER=lab REGISTRY_PASSWORD=lab-password

# start_service NAME COMMAND...
start_service() {
    local name=$1
    shift
    echo "exec ${*@Q}" | on 1 sh -c "cat >/etc/lab/$name; systemctl start $name"
}

# Makes the certificates, and gives STATE the same files as scripts/cluster gives its folder.
make_node_credentials() {
    local version
    version=$(on 1 kubeadm version -o short)
    on 1 kubeadm init phase certs all --kubernetes-version "$version" >/dev/null
    on 1 kubeadm init phase kubeconfig all --kubernetes-version "$version" >/dev/null
    on 1 cat /etc/kubernetes/super-admin.conf >"$STATE/kubeconfig"
    on 1 tar -C /etc/kubernetes -c pki/ca.{crt,key} | tar -C "$STATE" -x
    printf %s "$(openssl rand -hex 16)" >"$STATE/token"
    echo "$(<"$STATE/token"),admin,admin,system:masters" >"$STATE/pki/tokens.csv"
}

# The writes of the accounts in watchbill-system, with the content of their Leases.
audit_policy() {
    local match='userGroups: ["system:serviceaccounts:watchbill-system"], verbs: [create, update, patch, delete]'
    cat <<END
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
  - {$match, level: Request, resources: [{group: coordination.k8s.io}]}
  - {$match, level: Metadata}
END
}

start_control_plane() {
    local bin=$1 conf=/etc/kubernetes pki=/etc/kubernetes/pki
    audit_policy >"$STATE/audit.yaml"
    start_service etcd etcd --data-dir /var/lib/etcd/data
    start_service apiserver "$bin/kube-apiserver" --etcd-servers http://127.0.0.1:2379 --allow-privileged \
        --authorization-mode Node,RBAC --enable-admission-plugins NodeRestriction --client-ca-file $pki/ca.crt \
        --token-auth-file "$STATE/pki/tokens.csv" \
        --audit-policy-file "$STATE/audit.yaml" --audit-log-path /var/log/audit.jsonl \
        --tls-cert-file $pki/apiserver.crt --tls-private-key-file $pki/apiserver.key \
        --kubelet-preferred-address-types InternalIP --kubelet-client-certificate $pki/apiserver-kubelet-client.crt \
        --kubelet-client-key $pki/apiserver-kubelet-client.key \
        --service-account-key-file $pki/sa.pub --service-account-signing-key-file $pki/sa.key \
        --service-account-issuer https://kubernetes.default.svc --service-cluster-ip-range 10.96.0.0/12
    retry 180 kube get --raw /readyz
    progress "the API server is ready"
    kube create clusterrolebinding lab-admins --clusterrole cluster-admin --group kubeadm:cluster-admins \
        --user kube-apiserver-kubelet-client >/dev/null
    start_service controller-manager "$bin/kube-controller-manager" --kubeconfig $conf/controller-manager.conf \
        --leader-elect=false --use-service-account-credentials --root-ca-file $pki/ca.crt \
        --service-account-private-key-file $pki/sa.key
    start_service scheduler "$bin/kube-scheduler" --kubeconfig $conf/scheduler.conf --leader-elect=false
}

start_registry() {
    htpasswd -Bic "$STATE/htpasswd" $REGISTRY_USER <<<$REGISTRY_PASSWORD 2>/dev/null
    cat >"$STATE/registry.yaml" <<END
version: 0.1
http: {addr: "10.77.0.1:5000"}
storage: {inmemory: {}}
auth: {htpasswd: {realm: lab, path: "$STATE/htpasswd"}}
END
    serve registry docker-registry serve "$STATE/registry.yaml"
    # From a containerd namespace of its own, so that the kubelet has to pull it.
    on 1 ctr -n push images import "$STATE/images/base/lab.test_app_v1.tar" >/dev/null
    retry 60 on 1 ctr -n push images push --plain-http --user $REGISTRY_USER:$REGISTRY_PASSWORD \
        $REGISTRY/private:v1 lab.test/app:v1
}

one_node_up() {
    local bin
    switch_up
    bin=$(binaries "$KUBERNETES_VERSION")
    host_up 1 "$bin"
    make_node_credentials
    write_env https://10.77.0.11:6443 "$bin"
    start_control_plane "$bin"
    kubelet_config | on 1 sh -c 'mkdir -p /var/lib/kubelet; cat >/var/lib/kubelet/config.yaml; systemctl start kubelet'
    start_service proxy "$bin/kube-proxy" --kubeconfig /etc/kubernetes/admin.conf --conntrack-max-per-core 0
    start_registry
    retry 180 kube wait --for condition=Ready node/h1 --timeout 5s
    retry 180 kube get serviceaccount/default configmap/kube-root-ca.crt
    progress "the node is Ready"
}
