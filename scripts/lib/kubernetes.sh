# shellcheck shell=bash
# Finds Kubernetes binaries, and installs them into the user's cache when there are none. Needs common.sh.

KUBERNETES_VERSION=${WATCHBILL_KUBERNETES:-1.34}
WATCHBILL_CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/watchbill

# holds_programs FOLDER PROGRAM...
holds_programs() {
    local folder=$1 program
    shift
    for program; do [[ -x $folder/$program ]] || return; done
}

# kubernetes_find VERSION PROGRAM...: prints the first folder that holds every PROGRAM, out of KUBEBUILDER_ASSETS,
# PATH and the cache. A VERSION that was asked for, rather than the default, comes from the cache alone.
kubernetes_find() {
    local version=$1 folder folders=()
    shift
    if [[ $version == "$KUBERNETES_VERSION" && -z ${WATCHBILL_KUBERNETES:-} ]]; then
        IFS=: read -ra folders <<<"${KUBEBUILDER_ASSETS:-}:$PATH"
    fi
    for folder in "${folders[@]}" "$WATCHBILL_CACHE"/kubernetes-"$version"{,-release}/bin; do
        if [[ -n $folder ]] && holds_programs "$folder" "$@"; then
            realpath "$folder"
            return
        fi
    done
    return 1
}

kubernetes_from_conda() {
    local version=$1 prefix=$WATCHBILL_CACHE/kubernetes-$1 verb=create program packages=()
    shift
    for program; do
        case $program in
        kubectl) packages+=("kubernetes-client=$version") ;;
        kubelet | kubeadm | kube-proxy) packages+=("kubernetes-node=$version") ;;
        *) packages+=("kubernetes-server=$version") ;;
        esac
    done
    [[ ! -d $prefix/conda-meta ]] || verb=install
    micromamba "$verb" --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "${packages[@]}"
}

kubernetes_from_release() {
    local folder=$WATCHBILL_CACHE/kubernetes-$1-release/bin site=https://dl.k8s.io/release release=v$1 program url sum
    local fetch=(curl --fail --silent --show-error --location --retry 3 --connect-timeout 20)
    [[ $1 == *.*.* ]] || release=$("${fetch[@]}" "$site/stable-$1.txt") || return
    shift
    mkdir -p "$folder"
    for program; do
        [[ ! -x $folder/$program ]] || continue
        url=$site/$release/bin/linux/$(dpkg --print-architecture)/$program
        sum=$("${fetch[@]}" "$url.sha256") || return
        "${fetch[@]}" --output "$folder/$program.part" "$url" || return
        if [[ $(sha256sum <"$folder/$program.part") != "${sum:0:64}  -" ]]; then
            rm "$folder/$program.part"
            say "$url does not match its checksum"
            return 1
        fi
        chmod +x "$folder/$program.part"
        mv "$folder/$program.part" "$folder/$program"
    done
}

# kubernetes_need VERSION PROGRAM...: as kubernetes_find, but installs what is missing.
kubernetes_need() {
    kubernetes_find "$@" && return
    mkdir -p "$WATCHBILL_CACHE"
    (
        flock 9
        kubernetes_find "$@" >/dev/null && exit
        say "Installing Kubernetes $1 (${*:2}) into $WATCHBILL_CACHE"
        if have micromamba; then kubernetes_from_conda "$@"; else kubernetes_from_release "$@"; fi
    ) 9>"$WATCHBILL_CACHE/install.lock" >&2 || true
    kubernetes_find "$@" ||
        die "cannot install Kubernetes $1; put ${*:2} in a folder, and name it in KUBEBUILDER_ASSETS"
}
