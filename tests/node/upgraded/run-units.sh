#!/bin/bash
# On a lab host: installs the shipped units, and becomes a real systemd that runs only them.
# It is a user instance, in cgroups and a /run/systemd of its own, so the host's kubelet does not notice it.
set -euo pipefail
[[ -d /etc/lab ]] || { echo "only for a lab host" >&2 && exit 2; }
manifests=$(dirname "$0")/../../../manifests/systemd
export XDG_RUNTIME_DIR=/run/upgrade-units SYSTEMD_UNIT_PATH=/run/upgrade-units/units:

mkdir -p $XDG_RUNTIME_DIR/units /run/systemd
install -m 755 "$manifests/watchbill-run-upgrade" /usr/local/sbin/
install -m 644 "$manifests"/watchbill-upgrade.{path,service} $XDG_RUNTIME_DIR/units
for hierarchy in /sys/fs/cgroup/{systemd,unified}; do
    [[ -d $hierarchy ]] || continue
    mkdir -p "$hierarchy/upgrade-units"
    echo $$ >"$hierarchy/upgrade-units/cgroup.procs"
done
exec unshare --mount sh -ec 'mount -t tmpfs tmpfs /run/systemd; mkdir /run/systemd/system
    exec /lib/systemd/systemd --user --unit=watchbill-upgrade.path --log-target=console'
