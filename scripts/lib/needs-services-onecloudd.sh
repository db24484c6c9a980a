# shellcheck shell=bash
# onecloudd is tested against MariaDB, OpenStack's Keystone and MySQL 9. Sourced by scripts/test.
# Debian has no MySQL, so its test skips unless WATCHBILL_MYSQLD names one, or micromamba can install it.

need_packages mariadb-server-core:mariadbd mariadb-client-core:mariadb python3-keystone
if [[ -z ${WATCHBILL_MYSQLD:-} ]] && have micromamba; then
    export WATCHBILL_MYSQLD=$WATCHBILL_CACHE/mysql-9/bin/mysqld
    [[ -x $WATCHBILL_MYSQLD ]] || micromamba create --yes --quiet --prefix "$WATCHBILL_CACHE/mysql-9" \
        --override-channels --channel conda-forge mysql-server=9 >&2 || die "cannot install MySQL 9"
fi
