# shellcheck shell=bash
# registryd's part of scripts/run: the example Registry becomes a pull Secret in every namespace.

registryd_show() {
    local managed=containership.io/managed=true
    await kube wait registries --all --namespace containership-core --for condition=Ready --timeout 5s
    await kube wait serviceaccount/containership --namespace default --for 'jsonpath={.imagePullSecrets[0].name}' \
        --timeout 5s
    printf '\n== registryd: a pull Secret in every namespace\n'
    show get registries --namespace containership-core
    show get secrets --all-namespaces --selector $managed
    show get serviceaccounts --all-namespaces --selector $managed \
        --output 'custom-columns=NAMESPACE:.metadata.namespace,NAME:.metadata.name,PULLS:.imagePullSecrets[*].name'
}
