# shellcheck shell=bash
# What registryd's cases share.

# Like registryd with one Registry, these controllers make two writes in each namespace.
# shellcheck disable=SC2034
REGISTRYD_PEER=root-ca-cert-publisher,serviceaccount

create_registry() {
    install_crds manifests/crds/registries.yaml
    kube create namespace containership-core >/dev/null
    create_objects /apis/containership.io/v3/namespaces/containership-core/registries 1 '{
        apiVersion: "containership.io/v3", kind: "Registry", metadata: {name: "pull-login"},
        spec: {provider: "private", serveraddress: "registry.example.test",
               credentials: {username: "bench", password: "bench-password"}}}'
}

# serve_namespaces COUNT FLAG...: creates them, starts this side's controller and waits for its two writes in each.
serve_namespaces() {
    create_registry
    create_namespaces "$1"
    begin
    if [[ $SIDE == ours ]]; then
        start_ours registryd "${@:2}"
        await_stored $((2 * $1)) '(secrets|serviceaccounts)/bench-' pull-login
    else
        start_peer $REGISTRYD_PEER "${@:2}"
        await_stored $((2 * $1)) '(configmaps|serviceaccounts)/bench-'
    fi
}
