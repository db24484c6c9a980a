# shellcheck shell=bash
# The lab has no way to the internet, so what scripts/image needs is installed first. Sourced by scripts/test.

need_packages binutils jq:jq ca-certificates
