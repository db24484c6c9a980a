# shellcheck shell=bash
# onecloudd's tests use a real MariaDB. Sourced by scripts/test.

need_packages mariadb-server-core:mariadbd mariadb-client-core:mariadb
