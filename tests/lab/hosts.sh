# shellcheck shell=bash
# Test hosts made of namespaces, each with its own containerd. Needs common.sh, kubernetes.sh, and STATE.
# The "switch" is a network namespace with one bridge (10.77.0.1) and no link to the machine's network.
# Host N (1-9) is hN, at 10.77.0.1N, with pods in 10.244.N.0/24.

LAB=$ROOT/tests/lab

progress() { say "[${SECONDS}s] $*"; }

# Runs a command in the switch's network.
outside() {
    local pid
    pid=$(live_pid "$STATE/switch.pid") || die "no lab is up in $STATE"
    nsenter -t "$pid" -n "$@"
}

kube() { outside "$STATE/kubectl" --kubeconfig "$STATE/kubeconfig" --cache-dir "$STATE/cache" "$@"; }

# serve NAME COMMAND...: a background process on the switch.
serve() {
    local name=$1 pid
    shift
    pid=$(live_pid "$STATE/switch.pid")
    setsid nsenter -t "$pid" -n "$@" </dev/null >"$STATE/$name.log" 2>&1 &
    remember_pid "$STATE/$name.pid" $!
    disown
}

enter_cgroups() {
    local cgroup
    while read -r cgroup; do echo $BASHPID >"$cgroup/h$1/cgroup.procs"; done <"$STATE/cgroups"
}

# on N COMMAND...: runs a command on a host.
on() (
    pid=$(live_pid "$STATE/h$1.pid") || die "host h$1 is not up"
    enter_cgroups "$1"
    shift
    exec nsenter -t "$pid" -m -u -i -n -p -C env -i HOME=/run PATH=/usr/local/bin:/usr/sbin:/usr/bin "$@"
)

# Prints why this machine cannot run a lab, or nothing if it can.
obstacle() {
    local folder
    if ((EUID != 0)); then
        echo "a lab needs root"
    elif [[ ! -w /sys/fs/cgroup/memory/cgroup.procs ]]; then
        echo "a lab needs writable cgroup v1 hierarchies"
    elif ! unshare -m -u -i -n -p -C --fork true 2>/dev/null; then
        echo "a lab needs the right to make namespaces"
    else
        folder=$(mktemp -d /tmp/watchbill-probe.XXXXXX)
        mkdir "$folder"/{upper,work}
        unshare -m mount -t overlay -o "lowerdir=/etc,upperdir=$folder/upper,workdir=$folder/work" overlay /etc \
            2>/dev/null || echo "a lab needs overlayfs, on top of /tmp"
        rm -rf "$folder"
    fi
}

# binaries VERSION: prints a folder of Kubernetes' programs that hosts can see.
binaries() {
    local programs=(kube-{apiserver,controller-manager,scheduler,proxy} kubeadm kubectl kubelet) folder
    folder=$(kubernetes_need "$1" "${programs[@]}") || return
    case $folder/ in
    /usr/local/bin/ | /var/* | /run/*)
        mkdir -p "$STATE/bin/$1"
        (cd "$folder" && cp --update "${programs[@]}" "$STATE/bin/$1")
        folder=$STATE/bin/$1
        ;;
    esac
    echo "$folder"
}

# Takes the lab down once the process in WATCHBILL_CLUSTER_OWNER has ended.
watch_owner() {
    [[ -n ${WATCHBILL_CLUSTER_OWNER:-} ]] || return 0
    # shellcheck disable=SC2016 # expanded by the watcher
    setsid bash -c 'while [[ -d /proc/$1 ]]; do sleep 0.5; done; rm "$3/watcher.pid"; exec "$2" down "$3"' \
        watcher "$WATCHBILL_CLUSTER_OWNER" "$LAB/lab" "$STATE" </dev/null >"$STATE/watcher.log" 2>&1 &
    remember_pid "$STATE/watcher.pid" $!
    disown
}

switch_up() {
    local why controller path name
    why=$(obstacle)
    [[ -z $why ]] || die "$why"
    [[ -z $(ls -A "$STATE" 2>/dev/null) ]] || die "$STATE is not empty; give each lab a new folder"
    mkdir -p "$STATE"
    chmod 700 "$STATE"
    # The lab's cgroups go below the caller's, so the caller's limits still apply.
    name=watchbill-lab-$(cksum <<<"$STATE" | cut -d' ' -f1)
    while IFS=: read -r _ controller path; do
        controller=${controller#name=}
        echo "/sys/fs/cgroup/${controller:-unified}${path%/}/$name"
    done </proc/self/cgroup >"$STATE/cgroups"
    watch_owner
    setsid unshare -n sh -c 'ip link add br0 type bridge && exec sleep infinity' </dev/null >"$STATE/switch.log" 2>&1 &
    remember_pid "$STATE/switch.pid" $!
    disown
    retry 30 grep -qx sleep "/proc/$!/comm"
    outside sh -ec 'ip link set lo up; ip link set br0 address 02:00:00:77:00:01 up
        ip addr add 10.77.0.1/24 dev br0; sysctl -qw net.ipv4.ip_forward=1'
    path=$(binaries "$KUBERNETES_VERSION")
    ln -s "$path/kubectl" "$STATE/kubectl"
    "$LAB/images.sh" base "$STATE/images/base"
}

make_cgroups() {
    local cgroup file
    while read -r cgroup; do
        mkdir -p "$cgroup/h$1"
        [[ $cgroup == */cpuset/* ]] || continue
        for file in {.,"h$1"}/cpuset.{cpus,mems}; do cat "$cgroup/../${file#*/}" >"$cgroup/$file"; done
    done <"$STATE/cgroups"
}

load_images() {
    local number=$1 archive
    shift
    for archive; do on "$number" ctr -n k8s.io images import "$archive" >/dev/null; done
}

# host_up N BIN: a host with containerd running, the base images, and kubelet, kubeadm and kubectl from BIN.
host_up() {
    local number=$1 bin=$2 pid
    outside true
    [[ ! -d $STATE/h$number ]] || die "host h$number exists; remove it first"
    mkdir "$STATE/h$number"
    make_cgroups "$number"
    : >"$STATE/h$number.log" # An earlier host's log also says "ready".
    (
        enter_cgroups "$number"
        exec setsid unshare -m -u -i -n -p -C --kill-child --mount-proc "$LAB/host-init.sh" "$STATE/h$number" "$number"
    ) </dev/null >"$STATE/h$number.log" 2>&1 &
    disown
    retry 30 grep -qx ready "$STATE/h$number.log" || die "h$number did not boot: $(<"$STATE/h$number.log")"
    pid=$(pgrep -P $!)
    remember_pid "$STATE/h$number.pid" "$pid"
    outside sh -ec "ip link add h$number type veth peer name eth0 netns $pid; ip link set h$number master br0 up
        ip route replace 10.244.$number.0/24 via 10.77.0.1$number"
    # A fixed hardware address keeps the neighbours' caches right when a number is used again.
    on "$number" sh -ec "ip link set eth0 address 02:00:00:77:00:1$number up
        ip addr add 10.77.0.1$number/24 dev eth0; ip route add default via 10.77.0.1; systemctl start containerd"
    on "$number" ln -s "$bin"/{kubelet,kubeadm,kubectl} /usr/local/bin
    retry 60 on "$number" test -S /run/containerd/containerd.sock
    load_images "$number" "$STATE"/images/base/*.tar
    progress "h$number is up"
}

# Ending a host's PID 1 ends all its processes and mounts at once, as a power cut would. Its link goes first, so that
# no peer is told.
host_kill() {
    (outside ip link delete "h$1") 2>/dev/null || true
    kill_remembered "$STATE/h$1.pid"
}

host_remove() {
    local cgroup
    host_kill "$1"
    while read -r cgroup; do
        [[ -d $cgroup/h$1 ]] || continue
        # What `on` started from outside, and a host that had not finished booting.
        grep -rh --include cgroup.procs . "$cgroup/h$1" | xargs -r kill -KILL 2>/dev/null || true
        retry 60 find "$cgroup/h$1" -depth -type d -delete
    done <"$STATE/cgroups"
    rm -rf "${STATE:?}/h$1"
}

lab_down() {
    [[ -e $STATE/cgroups ]] || return 0
    local file cgroup
    kill_remembered "$STATE/watcher.pid"
    for file in "$STATE"/h[1-9]; do [[ ! -d $file ]] || host_remove "${file##*/h}"; done
    for file in "$STATE"/*.pid; do kill_remembered "$file"; done
    while read -r cgroup; do [[ ! -d $cgroup ]] || rmdir "$cgroup"; done <"$STATE/cgroups"
    rm -rf "${STATE:?}"/{cgroups,images,bin}
}

# write_env SERVER BIN: the same file as scripts/cluster writes.
write_env() { printf '%s=%q\n' SERVER "$1" KUBE_BIN "$2" KUBECONFIG "$STATE/kubeconfig" >"$STATE/env"; }

kubelet_config() {
    cat <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
cgroupDriver: cgroupfs
failCgroupV1: false
failSwapOn: false
oomScoreAdj: 0
protectKernelDefaults: true
imageGCHighThresholdPercent: 100
evictionHard: {nodefs.available: 0%, nodefs.inodesFree: 0%, imagefs.available: 0%}
authentication: {x509: {clientCAFile: /etc/kubernetes/pki/ca.crt}}
END
}
