# shellcheck shell=bash
# Fills a benchmark's cluster.

kube() { "$KUBE_BIN/kubectl" --kubeconfig "$KUBECONFIG" --cache-dir "$WORK/cache" "$@"; }

# api PATH [CURL_OPTION...]: one request as the administrator.
api() {
    local pki=$WORK/cluster/pki
    curl --disable --silent --show-error --fail-with-body --noproxy '*' --cacert "$pki/ca.crt" \
        --cert "$pki/admin.crt" --key "$pki/admin.key" "${@:2}" "$SERVER$1"
}

# install_crds FILE...: paths start at the project's root.
install_crds() {
    local file
    for file; do
        kube apply --server-side -f "$ROOT/$file" >/dev/null
        retry 60 kube wait --for condition=Established --timeout 5s -f "$ROOT/$file"
    done
}

# send_objects METHOD PATH [TYPE]: sends each JSON object on standard input, 32 at a time.
# {namespace} and {name} in PATH come from the object. TYPE is the media type; without it a PATCH is a merge patch.
send_objects() {
    local type=application/json batch refused
    [[ $1 != PATCH ]] || type=application/merge-patch+json
    mkdir "$WORK/batches"
    # Each request is one line of curl's settings, until the batches are cut.
    jq -r --arg method "$1" --arg url "$SERVER$2" --arg type "${3:-$type}" --arg pki "$WORK/cluster/pki" '
        (.metadata.namespace // "") as $namespace | (.metadata.name // "") as $name
        | ["next", "url = \($url | split("{namespace}") | join($namespace) | split("{name}") | join($name) | @json)",
           "request = \($method)", "data-raw = \(tojson | @json)", "header = \"Content-Type: \($type)\"",
           "header = \"Accept: application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1\"",
           "cert = \($pki + "/admin.crt" | @json)", "key = \($pki + "/admin.key" | @json)",
           "cacert = \($pki + "/ca.crt" | @json)", "noproxy = *", "retry = 5",
           "output = /dev/null", "write-out = \"%{http_code} %{url}\\n\""] | join("\t")' |
        split --lines 1000 --suffix-length 4 - "$WORK/batches/"
    for batch in "$WORK"/batches/*; do
        # A create that timed out and was sent again answers 409.
        refused=$(tr '\t' '\n' <"$batch" | tail -n +2 |
            curl --disable --no-progress-meter --parallel --parallel-max 32 --config - | sed -E '/^(2..|409) /d')
        [[ -z $refused ]] || die "the API server refused a $1: ${refused%%$'\n'*}"
    done
    rm -r "$WORK/batches"
}

# create_objects PATH COUNT TEMPLATE: TEMPLATE is a jq expression for one object, in which `.` counts from 0.
create_objects() { jq -nc "range($2) | $3" | send_objects POST "$1"; }

# Creates bench-0, bench-1 and so on.
create_namespaces() { create_objects /api/v1/namespaces "$1" '{metadata: {name: "bench-\(.)"}}'; }
