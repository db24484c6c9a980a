# shellcheck shell=bash
# The alert rules are tested with promtool, and in a real Prometheus. Sourced by scripts/test.

need_packages prometheus:prometheus prometheus:promtool
