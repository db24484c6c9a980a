# For `promtool test rules`. Series have a sample each minute, and time() is the evaluation's time from 0.
# Each check reads ALERTS for all rules at once, so it also shows that no other alert fires.
rule_files: [../../../manifests/monitoring/rules.yaml]
evaluation_interval: 1m
tests:
  - name: a leader, a standby, an idle daemon and a standby of another shard count are all in order
    interval: 1m
    input_series:
      - {series: 'leader_election_master_status{job="watchbill", instance="a", name="watchbill-tappd"}', values: 1x30}
      - {series: 'watchbill_able{job="watchbill", instance="a", daemon="tappd"}', values: 1x30}
      - {series: 'leader_election_master_status{job="watchbill", instance="a", name="watchbill-cloudsyncd"}', values: 0x30}
      - {series: 'watchbill_able{job="watchbill", instance="a", daemon="cloudsyncd"}', values: 0x30}
      - {series: 'leader_election_master_status{job="watchbill", instance="b", name="watchbill-tappd"}', values: 0x30}
      - {series: 'watchbill_able{job="watchbill", instance="b"}', values: 1x30}
      - {series: 'leader_election_master_status{job="watchbill", instance="c", name="watchbill-tappd-0-of-2"}', values: 0x30}
      - {series: 'watchbill_able{job="watchbill", instance="c"}', values: 1x30}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 20m, exp_samples: []}

  - name: one shard without a leader fires after five minutes, but a handover does not
    interval: 1m
    input_series:
      - {series: 'leader_election_master_status{job="watchbill", instance="a", name="watchbill-tappd-0-of-2"}', values: 1x30}
      - {series: 'leader_election_master_status{job="watchbill", instance="a", name="watchbill-tappd-1-of-2"}', values: 1 0 0 1x6 0x20}
      - {series: 'watchbill_able{job="watchbill", instance="a"}', values: 1x30}
    alert_rule_test:
      - {alertname: WatchbillNoLeader, eval_time: 7m}
      - {alertname: WatchbillNoLeader, eval_time: 14m}
      - alertname: WatchbillNoLeader
        eval_time: 15m
        exp_alerts:
          - exp_labels: {daemon: tappd, severity: critical}
            exp_annotations:
              summary: tappd, or one of its shards, has no leader.
              description: Its objects are not being served. Run `kubectl watchbill status`, and read the replicas' logs.

  - name: a leader in another cluster does not count, and a daemon that vanishes is missed for an hour
    interval: 1m
    input_series:
      - {series: 'leader_election_master_status{cluster="x", job="watchbill", instance="a", name="watchbill-kcpd"}', values: 0x90}
      - {series: 'watchbill_able{cluster="x", job="watchbill", instance="a", daemon="kcpd"}', values: 1x90}
      - {series: 'leader_election_master_status{cluster="y", job="watchbill", instance="a", name="watchbill-kcpd"}', values: 1x5 stale}
    promql_expr_test:
      - expr: &firing count by (alertname, cluster, daemon, instance, kind, controller, registry, certificate) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="WatchbillNoLeader", cluster="x", daemon="kcpd"}', value: 1}
          - {labels: '{alertname="WatchbillNoLeader", cluster="y", daemon="kcpd"}', value: 1}
      - expr: *firing
        eval_time: 80m
        exp_samples:
          - {labels: '{alertname="WatchbillNoLeader", cluster="x", daemon="kcpd"}', value: 1}

  - name: crash loops show under the supervisor, alone, and as a target that is down; one restart is no loop
    interval: 1m
    input_series:
      - {series: 'watchbill_child_restarts_total{job="watchbill", instance="a", daemon="tappd"}', values: 0+1x15}
      - {series: 'process_start_time_seconds{job="watchbill", instance="a", daemon="tappd"}', values: 0+60x15}
      - {series: 'watchbill_child_restarts_total{job="watchbill", instance="a", daemon="kcpd"}', values: 0x5 1x10}
      - {series: 'process_start_time_seconds{job="watchbill", instance="b"}', values: 0+60x15}
      - {series: 'process_start_time_seconds{job="watchbill", instance="c"}', values: 0x5 300x10}
      - {series: 'up{job="watchbill-system/watchbill", instance="d"}', values: 0x15}
    promql_expr_test:
      - expr: *firing
        eval_time: 12m
        exp_samples:
          - {labels: '{alertname="WatchbillCrashLooping", daemon="tappd", instance="a"}', value: 1}
          - {labels: '{alertname="WatchbillCrashLooping", instance="b"}', value: 1}
          - {labels: '{alertname="WatchbillDown", instance="d"}', value: 1}

  - name: a watch that stays down and a daemon that stays unready fire; short outages do not
    interval: 1m
    input_series:
      - {series: 'watchbill_watch_stale_seconds{job="watchbill", instance="a", kind="Pod"}', values: 0+60x20}
      - {series: 'watchbill_watch_stale_seconds{job="watchbill", instance="a", kind="TApp"}', values: 0x12 60 120 180 240}
      - {series: 'watchbill_ready{job="watchbill", instance="a"}', values: 0x20}
      - {series: 'watchbill_ready{job="watchbill", instance="b"}', values: 1x10 0x10}
    promql_expr_test:
      - expr: *firing
        eval_time: 16m
        exp_samples:
          - {labels: '{alertname="WatchbillWatchStale", instance="a", kind="Pod"}', value: 1}
          - {labels: '{alertname="WatchbillNotReady", instance="a"}', value: 1}

  - name: passes that keep failing fire; rare errors, one error in a quiet controller and other programs do not
    interval: 1m
    input_series:
      - {series: 'controller_runtime_reconcile_errors_total{job="watchbill", instance="a", controller="tapp"}', values: 0+2x40}
      - {series: 'controller_runtime_reconcile_total{job="watchbill", instance="a", controller="tapp", result="error"}', values: 0+2x40}
      - {series: 'controller_runtime_reconcile_total{job="watchbill", instance="a", controller="tapp", result="success"}', values: 0+2x40}
      - {series: 'controller_runtime_reconcile_errors_total{job="watchbill", instance="a", controller="busy"}', values: 0+1x40}
      - {series: 'controller_runtime_reconcile_total{job="watchbill", instance="a", controller="busy", result="success"}', values: 0+50x40}
      - {series: 'controller_runtime_reconcile_errors_total{job="watchbill", instance="a", controller="quiet"}', values: 0x7 1x33}
      - {series: 'controller_runtime_reconcile_total{job="watchbill", instance="a", controller="quiet", result="error"}', values: 0x7 1x33}
      - {series: 'controller_runtime_reconcile_errors_total{job="other", instance="z", controller="theirs"}', values: 0+2x40}
      - {series: 'controller_runtime_reconcile_total{job="other", instance="z", controller="theirs", result="error"}', values: 0+2x40}
    promql_expr_test:
      - expr: *firing
        eval_time: 22m
        exp_samples: &failing
          - {labels: '{alertname="WatchbillReconcilesFailing", instance="a", controller="tapp"}', value: 1}
      - {expr: *firing, eval_time: 30m, exp_samples: *failing}

  - name: a token fires in its last half hour unless it is renewed
    interval: 1m
    input_series:
      - {series: 'watchbill_registry_token_expiry_timestamp_seconds{job="watchbill", registry="stuck"}', values: 3600x70}
      - {series: 'watchbill_registry_token_expiry_timestamp_seconds{job="watchbill", registry="renewed"}', values: 3600 46800x70}
    promql_expr_test:
      - {expr: *firing, eval_time: 29m, exp_samples: []}
      - expr: *firing
        eval_time: 40m
        exp_samples: &stuck
          - {labels: '{alertname="WatchbillRegistryTokenExpiring", registry="stuck"}', value: 1}
      - {expr: *firing, eval_time: 70m, exp_samples: *stuck}

  - name: a certificate warns a month ahead, and is critical in its last week
    interval: 1m
    input_series:
      - {series: 'watchbill_kcpd_certificate_expiry_timestamp_seconds{job="watchbill", namespace="n", name="a", certificate="ca"}', values: 31536000x70}
      - {series: 'watchbill_kcpd_certificate_expiry_timestamp_seconds{job="watchbill", namespace="n", name="a", certificate="machines"}', values: 1728000x70}
      - {series: 'watchbill_onecloud_certificate_expiry_timestamp_seconds{job="watchbill", namespace="o", name="b", cluster="b", certificate="service"}', values: 86400x70}
    promql_expr_test:
      - expr: *firing
        eval_time: 65m
        exp_samples:
          - {labels: '{alertname="WatchbillCertificateExpiring", certificate="machines"}', value: 1}
          - {labels: '{alertname="WatchbillCertificateExpiringSoon", cluster="b", certificate="service"}', value: 1}
