# shellcheck shell=bash
# The proxies through which the client's tests reach the API server. Sourced by scripts/test.

need_packages tinyproxy-bin:tinyproxy microsocks:microsocks socat:socat
