# An upgrade of a kubeadm cluster. As it stands it touches no node: it is paused, and selects a label that no Node has.
# To use it, set the version and remove `paused` and `labelSelector`. See docs/upgraded.md.
apiVersion: v1
kind: ConfigMap
metadata:
  name: example-kubeadm-upgrade
  namespace: containership-core
data:
  upgrade.sh: |
    #!/bin/bash
    # Upgrades one kubeadm node to TARGET_VERSION. It replaces kubeadm, kubelet and kubectl where they are on the PATH;
    # if your hosts have them from packages, let `replace` call the package manager instead.
    # /etc/default/watchbill-upgrade may set the array KUBEADM_FLAGS.
    set -euo pipefail
    KUBEADM_FLAGS=()
    # shellcheck source=/dev/null
    [[ ! -e /etc/default/watchbill-upgrade ]] || . /etc/default/watchbill-upgrade
    # A host without internet access has the programs here already.
    release=/usr/local/lib/kubernetes/$TARGET_VERSION

    download() {
        local url sum machine
        case $(uname -m) in
        x86_64) machine=amd64 ;;
        aarch64) machine=arm64 ;;
        *) machine=$(uname -m) ;;
        esac
        url=https://dl.k8s.io/release/$TARGET_VERSION/bin/linux/$machine/$1
        mkdir -p "$release"
        sum=$(curl -fsSL --retry 3 "$url.sha256")
        curl -fsSL --retry 3 --output "$release/$1.part" "$url"
        echo "$sum  $release/$1.part" | sha256sum --check
        mv "$release/$1.part" "$release/$1"
    }

    # By a rename, since the kubelet is running.
    replace() {
        local path
        path=$(command -v "$1") || path=/usr/local/bin/$1
        install -m 755 "$release/$1" "$path.new"
        mv -f "$path.new" "$path"
    }

    # A new kubelet may recreate the control plane's pods a moment after it has reported its version. The next node
    # waits for this script, so it ends only when this node's API server and etcd have stayed ready for 30 seconds.
    await_control_plane() {
        local steady_from=$SECONDS deadline=$((SECONDS + 600))
        while ((SECONDS - steady_from < 30)); do
            if ((SECONDS > deadline)); then
                echo "this node's API server did not stay ready under the new kubelet; see the kubelet's log" >&2
                return 1
            fi
            sleep 1
            # The scheduler's kubeconfig names the local server, and not the load balancer.
            kubectl --kubeconfig /etc/kubernetes/scheduler.conf --request-timeout 5s get --raw /readyz &>/dev/null ||
                steady_from=$SECONDS
        done
    }

    for program in kubeadm kubelet kubectl; do [[ -e $release/$program ]] || download $program; done
    replace kubeadm

    # The first control plane node upgrades the cluster's configuration, and the others follow it.
    step=(node)
    if [[ -e /etc/kubernetes/manifests/kube-apiserver.yaml ]]; then
        configuration=$(kubectl --kubeconfig /etc/kubernetes/admin.conf --namespace kube-system \
            get configmap kubeadm-config --output 'jsonpath={.data.ClusterConfiguration}')
        grep -qxF "kubernetesVersion: $TARGET_VERSION" <<<"$configuration" || step=(apply "$TARGET_VERSION" --yes)
    fi
    kubeadm upgrade "${step[@]}" "${KUBEADM_FLAGS[@]}"

    replace kubectl
    replace kubelet
    systemctl restart kubelet
    [[ ! -e /etc/kubernetes/manifests/kube-apiserver.yaml ]] || await_control_plane
---
apiVersion: provision.containership.io/v3
kind: ClusterUpgrade
metadata:
  name: example
  namespace: containership-core
spec:
  paused: true
  labelSelector:
    - {label: watchbill.dev/example-upgrade, operator: exists}
  type: kubernetes
  targetVersion: v1.34.3
  scriptRef:
    name: example-kubeadm-upgrade
  drain:
    timeoutSeconds: 600
  maxFailedWorkers: 0
