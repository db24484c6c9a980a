# Prometheus rules for Watchbill; docs/monitoring.md says what to do about each alert.
# They select the jobs whose name holds "watchbill", because other controllers serve many of the same metric names.
# Under watchbilld a series has the label `daemon`. Alone, a daemon is known by its `instance`.
groups:
  - name: watchbill
    rules:
      # Each replica's view of each Lease, with the daemon and the shard count that the Lease's name gives.
      - record: watchbill:lease_held
        expr: |
          label_replace(
            label_replace(leader_election_master_status{job=~".*watchbill.*"},
              "daemon", "$1", "name", "watchbill-([a-z]+).*"),
            "shards", "$1", "name", ".*-of-([0-9]+)")

      # A daemon should be led if a replica is able to work, or if it was led within the hour and has no replica left.
      # It is led if every Lease of one shard count is held; replicas with another count only stand by.
      - alert: WatchbillNoLeader
        expr: |
          group by (cluster, daemon) (
              (watchbill:lease_held and on (cluster, job, instance, daemon) watchbill_able == 1)
            or
              (watchbill:lease_held and on (cluster, job, instance) watchbill_able{daemon=""} == 1)
            or
              (max_over_time(watchbill:lease_held[1h]) == 1 unless on (cluster, daemon) watchbill:lease_held)
          )
          unless on (cluster, daemon)
            min by (cluster, daemon, shards) (max by (cluster, daemon, shards, name) (watchbill:lease_held)) == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.daemon }}, or one of its shards, has no leader."
          description: Its objects are not being served. Run `kubectl watchbill status`, and read the replicas' logs.

      - alert: WatchbillCrashLooping
        expr: |
          max by (cluster, job, instance, pod, daemon) (
              increase(watchbill_child_restarts_total{job=~".*watchbill.*"}[15m]) >= 3
            or
              changes(process_start_time_seconds{job=~".*watchbill.*", daemon=""}[15m]) >= 3
          )
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ or $labels.daemon \"The process\" }} keeps restarting on {{ or $labels.pod $labels.instance }}."
          description: The log says how it ended each time.

      # A pod that crashes at once is never scraped, so its restarts cannot be counted.
      - alert: WatchbillDown
        expr: up{job=~".*watchbill.*"} == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ or $labels.pod $labels.instance }} cannot be scraped."
          description: It crashes as it starts, or Prometheus cannot reach it.

      - alert: WatchbillNotReady
        expr: watchbill_ready{job=~".*watchbill.*"} == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ or $labels.daemon \"The daemon\" }} is not ready on {{ or $labels.pod $labels.instance }}."
          description: Its /readyz and its log name the cause.

      - alert: WatchbillWatchStale
        expr: watchbill_watch_stale_seconds{job=~".*watchbill.*"} > 300
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "The cache of {{ $labels.kind }} objects is stale on {{ or $labels.pod $labels.instance }}."
          description: Changes go unseen. The log has the API server's answer, such as a missing right.

      # The share is of passes, so conflicts and a few passing errors in a busy controller do not count.
      - alert: WatchbillReconcilesFailing
        expr: |
          rate(controller_runtime_reconcile_errors_total{job=~".*watchbill.*"}[15m])
            / sum without (result) (rate(controller_runtime_reconcile_total{job=~".*watchbill.*"}[15m]))
            > 0.2
        for: 20m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the passes of the controller {{ $labels.controller }} fail."
          description: Run `kubectl watchbill status -A` for the objects and their reasons.

      # registryd renews an hour ahead.
      - alert: WatchbillRegistryTokenExpiring
        expr: |
          max by (cluster, registry) (watchbill_registry_token_expiry_timestamp_seconds{job=~".*watchbill.*"})
            - time() < 30 * 60
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The token of Registry {{ $labels.registry }} is not being renewed."
          description: Image pulls fail once it expires. The Registry's condition TokenRenewed says why.

      - record: watchbill:certificate_remaining_seconds
        expr: |
          (
              watchbill_kcpd_certificate_expiry_timestamp_seconds{job=~".*watchbill.*"}
            or
              watchbill_onecloud_certificate_expiry_timestamp_seconds{job=~".*watchbill.*"}
          ) - time()

      - alert: WatchbillCertificateExpiring
        expr: watchbill:certificate_remaining_seconds < 30 * 86400 >= 7 * 86400
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Certificate {{ $labels.certificate }} of {{ $labels.namespace }}/{{ $labels.name }} expires within 30 days."
          description: It is not renewed automatically, or its renewal fails.

      - alert: WatchbillCertificateExpiringSoon
        expr: watchbill:certificate_remaining_seconds < 7 * 86400
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Certificate {{ $labels.certificate }} of {{ $labels.namespace }}/{{ $labels.name }} expires within 7 days, or has expired."
          description: What depends on it stops working then.
