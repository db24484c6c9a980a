# shellcheck shell=bash
# Installs the Debian packages that are missing, and starts none of their services. Needs common.sh.

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Runs as root. A policy keeps apt from starting services, unless the machine has a policy of its own. The services
# that came with the packages are then disabled, so that the next boot does not start them either.
install_without_services() {
    set -euo pipefail
    local before unit
    list_units() { printf '%s\n' /lib/systemd/system/*.{service,socket,timer}; }
    before=$(list_units)
    if [[ ! -e /usr/sbin/policy-rc.d ]]; then
        trap 'rm -f /usr/sbin/policy-rc.d' EXIT
        printf '#!/bin/sh\nexit 101\n' >/usr/sbin/policy-rc.d
        chmod +x /usr/sbin/policy-rc.d
    fi
    export DEBIAN_FRONTEND=noninteractive
    apt-get update -qq || true # One broken source need not stop us; a missing package still does.
    apt-get install -qq --no-install-recommends --no-remove -o DPkg::Lock::Timeout=300 -o Dpkg::Use-Pty=0 "$@"
    for unit in $(list_units | grep -vxF "$before"); do
        systemctl disable "${unit##*/}" 2>/dev/null || true
        [[ ! -d /run/systemd/system ]] || systemctl stop "${unit##*/}" 2>/dev/null || true
    done
}

# need_packages PACKAGE[:PROGRAM]...: with PROGRAM, a program of that name from anywhere else will do too.
need_packages() {
    local item missing=() PATH=$PATH:/usr/sbin:/sbin
    for item; do
        if [[ $item == *:* ]] && have "${item#*:}"; then continue; fi
        [[ $(dpkg-query --show --showformat '${db:Status-Status}' "${item%:*}" 2>/dev/null) == installed* ]] ||
            missing+=("${item%:*}")
    done
    ((${#missing[@]})) || return 0
    have apt-get || die "this is not Debian; install your system's equivalent of: ${missing[*]}"
    ((EUID == 0)) || have sudo || die "there is no sudo; as root, run: apt-get install ${missing[*]}"
    say "Installing ${missing[*]}"
    as_root bash -c "$(declare -f install_without_services); install_without_services \"\$@\"" install \
        "${missing[@]}" </dev/null >/dev/null || die "cannot install ${missing[*]}"
}

LIBRARY_PACKAGES=(libcurl4-openssl-dev libcjson-dev libyaml-dev libssl-dev libsystemd-dev libmicrohttpd-dev uthash-dev
    libnghttp2-dev libwslay-dev libmariadb-dev)

need_build_packages() {
    need_packages gcc libc6-dev cmake:cmake ninja-build:ninja make:make pkgconf:pkg-config "${LIBRARY_PACKAGES[@]}" "$@"
}

# Installs what scripts/cluster runs, and sets KUBE_BIN. Needs kubernetes.sh.
need_cluster() {
    need_packages etcd-server:etcd etcd-client:etcdctl openssl:openssl curl:curl ca-certificates jq:jq procps:ps
    KUBE_BIN=$(kubernetes_need "$KUBERNETES_VERSION" kube-apiserver kube-controller-manager kubectl) || exit
    export KUBE_BIN
}

# need_lab VERSION: installs what the hosts of tests/lab run.
need_lab() {
    need_packages containerd:containerd runc:runc containernetworking-plugins iproute2 iptables busybox-static \
        binutils etcd-server etcd-client curl util-linux mount
    kubernetes_need "$1" kube-{apiserver,controller-manager,scheduler,proxy} kubeadm kubectl kubelet >/dev/null
}
