# What Prometheus needs in its configuration to watch Watchbill's pods, whichever way they are installed.
# It needs to list and watch the pods of watchbill-system. rules.yaml goes beside this file.
rule_files: [rules.yaml]
scrape_configs:
  - job_name: watchbill
    kubernetes_sd_configs:
      - role: pod
        namespaces: {names: [watchbill-system]}
    relabel_configs:
      - source_labels:
          - __meta_kubernetes_pod_label_app_kubernetes_io_part_of
          - __meta_kubernetes_pod_container_port_name
          - __meta_kubernetes_pod_phase
        regex: watchbill;metrics;Running
        action: keep
      # No `namespace` is added: in Watchbill's metrics that label is an object's.
      - source_labels: [__meta_kubernetes_pod_name]
        target_label: pod
