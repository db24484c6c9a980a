#!/bin/bash
# On a lab host: installs watchbilld and its unit, and boots a real systemd that has no other service.
# Only a system instance can sandbox a service, so it runs as PID 1 of namespaces of its own.
#   run-systemd.sh PROGRAMS KUBECONFIG
set -euo pipefail
[[ -d /etc/lab ]] || { echo "only for a lab host" >&2 && exit 2; }

if (($$ != 1)); then
    for hierarchy in /sys/fs/cgroup/*; do
        [[ $hierarchy == */@(systemd|unified) ]] || continue
        mkdir -p "$hierarchy/booted"
        echo $$ >"$hierarchy/booted/cgroup.procs"
    done
    exec unshare --mount --pid --cgroup --uts --ipc --kill-child --mount-proc "$0" "$@"
fi

# systemd sees only its own cgroups, devices, /run and temporary folders, and can change no kernel setting.
mount --bind -o ro /proc/sys /proc/sys
mount -t tmpfs -o mode=755 tmpfs /sys/fs/cgroup
mkdir /sys/fs/cgroup/{systemd,unified}
mount -t cgroup -o none,name=systemd cgroup /sys/fs/cgroup/systemd
mount -t cgroup2 cgroup2 /sys/fs/cgroup/unified
mount -o remount,bind,ro /sys
mount -o remount,bind,ro /sys/fs/cgroup
for folder in /run /usr/local/bin; do mount -t tmpfs -o mode=755 tmpfs $folder; done

install -m 755 "$1"/{watchbilld,registryd} /usr/local/bin/
install -D -m 600 "$2" /etc/watchbill/kubeconfig
echo 'WATCHBILL_FLAGS=--listen-address=127.0.0.1:8091 --leader-elect=false' >/etc/watchbill/environment
install -D -m 644 -t /run/units "$(dirname "$0")/../../../manifests/systemd/watchbilld.service"
# There is no journal.
install -D /dev/stdin /run/units/watchbilld.service.d/log.conf <<<$'[Service]\nStandardOutput=append:/var/log/unit.log'
for target in sysinit basic; do printf '[Unit]\nDefaultDependencies=no\n' >/run/units/$target.target; done
for folder in /tmp /var/tmp; do mount -t tmpfs tmpfs $folder; done
mount -t tmpfs -o mode=755 tmpfs /dev
for device in null:3 zero:5 full:7 random:8 urandom:9; do mknod -m 666 "/dev/${device%:*}" c 1 "${device#*:}"; done
mknod -m 666 /dev/tty c 5 0
mkdir /dev/pts
mount -t devpts -o newinstance devpts /dev/pts
ln -s pts/ptmx /dev/ptmx
mount --make-rshared /run # Credentials are mounted from a namespace below this one.

exec env container=lab SYSTEMD_UNIT_PATH=/run/units SYSTEMD_GENERATOR_PATH=/nonexistent \
    /lib/systemd/systemd --system --unit=watchbilld.service --log-target=null --show-status=no
