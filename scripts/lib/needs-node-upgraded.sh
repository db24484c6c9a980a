# shellcheck shell=bash
# upgraded's units are tested under a real systemd. Sourced by scripts/test.

need_packages systemd:systemd-analyze
