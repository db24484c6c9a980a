# The settings in the components' YAML config files, in groups. A file is made of `common`, then `login` and `database`
# if the component has them, the groups that its catalogue entry includes, and the group of its own name.
# `defaults` are written once. `computed` keys follow the spec, unless someone has edited them. A null removes a key.

common:
  defaults: {
    address: 0.0.0.0, help: false, version: false, temp_path: /opt/yunion/tmp, is_slave_node: false,
    platform_name: Cloudpods, time_zone: Asia/Shanghai, notify_admin_users: [sysadmin],
    log_level: info, log_verbose_level: 0, log_with_time_zone: UTC, log_timestamp_format: "2006-01-02 15:04:05",
    debug_client: false, rbac_debug: false, enable_app_profiling: false,
    request_worker_count: 8, task_worker_count: 4, cron_job_worker_count: 4, policy_worker_count: 1,
    config_sync_period_seconds: 1800, default_process_timeout_seconds: 60, rbac_policy_refresh_interval_seconds: 30,
    enable_quota_check: false, default_quota_value: default, calculate_quota_usage_interval_seconds: 900,
    domainized_namespace: false, non_default_domain_projects: false, ignore_nonrunning_guests: true,
    ssl_ca_certs: /etc/yunion/pki/ca.crt, ssl_certfile: /etc/yunion/pki/service.crt,
    ssl_keyfile: /etc/yunion/pki/service.key, application_id: "${name}"}
  computed:
    region: ${spec.region}
    port: ${port}
    enable_ssl: {$when: block.disableTLS, $then: false, $else: true}

login:
  defaults: {
    admin_domain: Default, admin_project: system, admin_project_domain: Default,
    auth_token_cache_size: 2048, tenant_cache_expire_seconds: 900}
  computed: {auth_url: "${authUrl}", admin_user: "${account.username}", admin_password: "${account.password}"}

database:
  defaults: {
    auto_sync_table: true, exit_after_db_init: false, debug_sqlchemy: false, query_offset_optimization: false,
    enable_db_checksum_tables: false, db_checksum_skip_init: false,
    global_virtual_resource_namespace: false, historical_unique_name: false,
    ops_log_max_keep_months: 6, splitable_max_duration_hours: 720,
    lockman_method: inmemory, etcd_lock_prefix: /onecloud/lockman, etcd_lock_ttl: 5, etcd_use_tls: false,
    etcd_skip_tls_verify: false}
  computed:
    sql_connection: mysql+pymysql://${account.db.username}:${account.db.password}@${mysqlAddress}/${account.db.database}?charset=utf8
    ops_log_with_clickhouse: {$when: row.clickhouse spec.clickhouse.host, $then: true, $else: false}
    clickhouse:
      $when: row.clickhouse spec.clickhouse.host
      $then: tcp://${clickhouseAddress}?database=${account.clickhouse_conf.database}&read_timeout=10&write_timeout=20&username=${account.clickhouse_conf.username}&password=${account.clickhouse_conf.password}

# Shared groups.

agent: {defaults: {application_id: null}}
zone-agent:
  defaults: {windows_default_admin_user: true}
  computed: {zone: "${zoneId!}"}
api-sync: {defaults: {api_list_batch_size: 1024, api_sync_interval_seconds: 10}}
deployer: {computed: {deploy_server_socket_path: /var/run/onecloud/deploy.sock}}
executor:
  defaults: {
    enable_remote_executor: true, executor_socket_path: /var/run/onecloud/exec.sock,
    executor_connect_timeout_seconds: 30}
local-vpc: {computed: {disable_local_vpc: {$when: spec.disableLocalVpc, $then: true, $else: false}}}
playbooks: {defaults: {playbook_worker_count: 5, keep_tmpdir: false, role_public: false, timeout: 10}}
pending-delete:
  defaults: &pendingDelete {
    enable_pending_delete: true, pending_delete_check_seconds: 3600, pending_delete_expire_seconds: 259200,
    pending_delete_max_clean_batch_size: 50, port_v2: 0}

alerting:
  defaults: {
    application_id: monitor, api_run_delay_milliseconds: 5000, api_sync_interval_seconds: 3600,
    alerting_evaluation_timeout_seconds: 5, alerting_notification_timeout_seconds: 30, alerting_max_attempts: 3,
    alerting_min_interval_seconds: 10, worker_check_interval: 180, monitor_resource_sync_interval_seconds: 1,
    init_alert_resource_admin_role_users_interval_seconds: 3600, init_scope_suggest_config_interval_seconds: 900,
    data_proxy_timeout: 30, disable_query_signature_check: true, auto_migration_must_pair: false}

compute:
  defaults: {
    <<: *pendingDelete,
    # Quotas
    system_admin_quota_check: false, default_server_quota: 50, default_cpu_quota: 200, default_memory_quota: 204800,
    default_storage_quota: 12288000, default_isolated_device_quota: 200, default_group_quota: 50,
    default_keypair_quota: 50, default_snapshot_quota: 10, default_instance_snapshot_quota: 10,
    default_port_quota: 200, default_eport_quota: 200, default_eip_quota: 10, default_bw_quota: 2000000,
    default_ebw_quota: 4000, default_secgroup_quota: 50, default_vpc_quota: 500, default_globalvpc_quota: 10,
    default_dns_zone_quota: 20, default_loadbalancer_quota: 10, default_bucket_quota: 100,
    default_object_cnt_quota: 5000, default_object_gb_quota: 500, default_rds_quota: 10, default_cache_quota: 10,
    default_mongodb_quota: 10, default_cloudaccount_quota: 20, default_host_quota: 500,
    # Hosts
    default_cpu_overcommit_bound: 8, default_memory_overcommit_bound: 1, default_storage_overcommit_bound: 1,
    enable_host_health_check: false, host_health_timeout: 60, host_offline_detection_interval: 30,
    host_offline_max_seconds: 180, baremetal_server_reuse_host_ip: true, enable_tls_migration: false,
    # Servers
    auto_reconcile_backup_servers: false, reconcile_guest_backup_interval_seconds: 30, force_use_origin_vnc: true,
    guest_template_check_interval: 12, set_kvm_server_as_daemon_on_create: false, enable_auto_switch_server_sku: false,
    sku_max_cpu_count: 256, sku_max_mem_size: 1024, check_health_interval: 1, check_scale_interval: 60,
    concurrent_upper: 500, timer_interval: 60,
    # Disks, images and snapshots
    default_disk_size: 10240, default_disk_driver: scsi, default_disk_cache_mode: none, min_data_disk_count: 0,
    max_data_disk_count: 12, local_sys_disk_min_size_gb: 30, local_sys_disk_max_size_gb: 2048,
    local_data_disk_min_size_gb: 10, local_data_disk_max_size_gb: 40960, convert_kubelet_docker_volume_size: 256g,
    default_image_cache_dir: image_cache, image_cache_storage_policy: least_used, lock_storage_from_cachedimage: false,
    no_check_os_type_for_cached_image: false, auto_snapshot_day: 1, auto_snapshot_hour: 2,
    default_max_snapshot_count: 9, default_max_manual_snapshot_count: 2, keep_deleted_snapshot_days: 30,
    snapshot_create_disk_protocol: fuse, repeat_weekdays_limit: 7, retention_days_limit: 49, time_points_limit: 1,
    # Networks
    default_bandwidth: 1000, default_mtu: 1500, ovn_underlay_mtu: 1500, global_mac_prefix: "00:22", min_nic_count: 1,
    max_normal_nic_count: 8, max_managed_nic_count: 1, default_ip_allocation_direction: stepdown,
    enable_pre_allocate_ip_addr: false, minimal_ip_addr_reused_interval_seconds: 30,
    default_network_gateway_address_esxi: 1, default_security_group_id: default,
    enable_auto_merge_security_group: false, enable_auto_split_security_group: true,
    loadbalancer_pending_delete_check_interval: 3600,
    # Other clouds
    default_sync_interval_seconds: 900, cloud_auto_sync_interval_seconds: 30, cloud_sync_worker_count: 5,
    cloud_provider_sync_worker_count: 10, cloudaccount_health_status_check: true, max_cloud_account_error_count: 5,
    disconnected_cloud_account_retry_probe_interval_hours: 2, enable_sync_name: true, enable_sync_purge: true,
    enable_auto_rename_project: false, cloud_images_sync_interval_hours: 3, prohibit_refreshing_cloud_image: false,
    save_cloud_image_to_glance: true, server_sku_sync_interval_minutes: 60, sku_batch_sync: 5, sync_skus_day: 1,
    sync_skus_hour: 3, sync_ext_disk_snapshot_interval_minutes: 20, sync_storage_capacity_used_interval_minutes: 20,
    # Expiry
    prepaid_auto_renew: true, prepaid_auto_renew_hours: 3, prepaid_expire_check: false,
    prepaid_expire_check_seconds: 600, prepaid_delete_expire_check: false, expired_prepaid_max_clean_batch_size: 50,
    delete_disks_expired_release: false, delete_eip_expired_release: false, delete_snapshot_expired_release: false,
    resource_expired_notify_days: [1, 3, 30],
    # Metrics
    enable_monitor_agent: false, kvm_monitor_agent_use_metadata_service: true, monitor_endpoint_type: public,
    metrics_retention_days: 30}

# Single components.

keystone:
  defaults: {
    application_id: identity, auto_sync_table: false, reset_admin_user_password: true, admin_port: 30357,
    fernet_key_repository: /etc/yunion/keystone/fernet-keys, setup_credential_keys: false,
    token_expiration_seconds: 86400, default_user_language: zh-CN, ldap_search_page_size: 100,
    auto_sync_interval_seconds: 30, default_sync_interval_seconds: 900, fetch_scope_resource_count_interval_seconds: 900,
    default_user_quota: 500, default_group_quota: 500, default_project_quota: 500, default_role_quota: 500,
    default_policy_quota: 500, max_user_roles_in_project: 20, max_group_roles_in_project: 20,
    password_minimal_length: 6, password_char_complexity: 0, password_error_lock_count: 0,
    password_expiration_seconds: 0, password_unique_history_check: 0, pwd_expired_notify_days: [1, 7],
    admin_role_to_notify: admin, domain_admin_role_to_notify: domainadmin, project_admin_role: project_owner,
    system_dashboard_policy: sys-dashboard, domain_dashboard_policy: domain-dashboard,
    project_dashboard_policy: project-dashboard, no_policy_violation_check: false, three_admin_role_system: false,
    system_three_admin_role_names: [sys_secadmin, sys_opsadmin, sys_adtadmin],
    domain_three_admin_role_names: [domain_secadmin, domain_opsadmin, domain_adtadmin]}
  computed: {bootstrap_admin_user_password: "${spec.keystone.bootstrapPassword}"}

region:
  defaults: {application_id: compute_v2}
  computed:
    port_v2: ${port}
    dns_domain: ${block.dnsDomain}
    dns_server: ${block.dnsServer|spec.loadBalancerEndpoint}
    baremetal_prepare_package_url: https://${loadBalancerEndpoint}/baremetal-prepare/baremetal_prepare.tar.gz

scheduler:
  defaults: {
    auto_sync_table: false, always_check_all_predicates: false, disable_baremetal_predicates: false,
    ignore_fake_deleted_guests: false, sku_refresh_interval: 12h, scheduler_test_limit: 100,
    scheduler_history_limit: 1000, scheduler_history_clean_period: 60s,
    host_build_parallelize_size: 14, predicate_parallelize_size: 14, priority_parallelize_size: 14,
    openstack_scheduler_cpu_filter: true, openstack_scheduler_memory_filter: true,
    openstack_scheduler_storage_filter: true, openstack_scheduler_sku_filter: false,
    # Queues
    completed_queue_consumption_period: 30s, completed_queue_consumption_timeout: 30s, completed_queue_deal_length: 10,
    completed_queue_max_length: 100, expire_queue_consumption_period: 3s, expire_queue_consumption_timeout: 10s,
    expire_queue_deal_length: 100, expire_queue_max_length: 1000,
    # Caches
    host_candidate_cache_period: 30s, host_candidate_cache_ttl: 0s, host_candidate_cache_reload_count: 20,
    baremetal_candidate_cache_period: 30s, baremetal_candidate_cache_ttl: 0s, baremetal_candidate_cache_reload_count: 20,
    aggregate_db_cache_period: 30s, aggregate_db_cache_ttl: 0s, aggregate_host_db_cache_period: 30s,
    aggregate_host_db_cache_ttl: 0s, baremetal_agent_db_cache_period: 5m, baremetal_agent_db_cache_ttl: 0s,
    netinterface_db_cache_period: 5m, netinterface_db_cache_ttl: 0s, network_cache_period: 1m, network_cache_ttl: 0s,
    networks_db_cache_period: 5m, networks_db_cache_ttl: 0s, wire_db_cache_period: 5m, wire_db_cache_ttl: 0s}
  computed: {port: "${account.port}", scheduler_port: "${port}"}

apimap: {defaults: {auto_sync_table: false}}
ansibleserver: {defaults: {application_id: ansible}}
scheduledtask: {defaults: {scheduled_task_queue_size: 100}}
webconsole:
  defaults: {
    enable_auto_login: true, ssh_session_timeout_minutes: -1, kubectl_path: /usr/bin/kubectl,
    ipmitool_path: /usr/sbin/ipmitool, aliyun_console_addr: "https://ecs.console.aliyun.com/vnc/index.htm",
    apsara_console_addr: "https://xxxx.com.cn/module/ecs/vnc/index.html"}
  computed: {api_server: "https://${loadBalancerEndpoint}"}

apigateway:
  defaults: {enable_totp: true, show_captcha: true, ws_port: 30443}
  computed: {cors_hosts: "${block.corsHosts}"}

kubeserver:
  defaults: {
    application_id: k8s, tls_cert_file: /etc/yunion/pki/service.crt, tls_private_key_file: /etc/yunion/pki/service.key}
  computed: {https_port: "${port}"}

glance:
  defaults: {
    application_id: image, default_image_quota: 10, storage_driver: local,
    filesystem_store_datadir: /opt/cloud/workspace/data/glance/images,
    s3_bucket_name: onecloud-images, s3_mount_point: /opt/cloud/workspace/data/glance/s3images, s3_use_ssl: false,
    s3_check_image_status: false, enable_torrent_service: false, torrent_client_path: /opt/yunion/bin/torrent}
  computed:
    enable_remote_executor: {$when: spec.productVersion=CMP, $then: false, $else: true}
    target_image_formats: [qcow2, {$when: spec.productVersion=CMP, $then: vmdk}]

host:
  defaults: {cdrom_count: 1, floppy_count: 1, no_hpet: false, live_migrate_cpu_throttle_max: 99}
  computed:
    default_qemu_version: ${block.defaultQemuVersion}
    host_cpu_passthrough: ${block.hostCpuPassthrough}
    disable_security_group: {$when: block.disableSecurityGroup, $then: true, $else: false}
    manage_ntp_configuration: {$when: block.manageNtpConfiguration, $then: true, $else: false}

lbagent:
  defaults: {
    base_data_dir: /opt/cloud/workspace/lbagent, data_preserve_n: 8, api_run_delay_milliseconds: 10,
    api_lbagent_hb_interval: 10, api_lbagent_hb_timeout_relaxation: 120,
    haproxy_bin: haproxy, keepalived_bin: keepalived, gobetween_bin: gobetween, telegraf_bin: telegraf}

vpcagent:
  defaults: {vpc_provider: ovn, ovn_underlay_mtu: 1500, ovn_worker_check_interval: 180, api_run_delay_milliseconds: 100}
  computed: {ovn_north_database: "tcp:${prefix?}ovn-north:32241", fetch_data_from_compute_service: true}

esxi-agent:
  defaults: {
    listen_interface: eth0, linux_default_root_user: false, esxi_agent_path: /opt/cloud/workspace/esxi_agent,
    agent_temp_limit: 20, image_cache_limit: 20, default_image_save_format: vmdk, host_delay_task_worker_count: 8}

baremetal-agent:
  defaults: {
    listen_interface: br0, linux_default_root_user: true, auto_register_baremetal: false,
    baremetals_path: /opt/cloud/workspace/baremetals, use_mega_raid_perccli: false,
    baremetal_task_worker_count: 32, lengthy_worker_count: 8, short_worker_count: 8,
    status_probe_interval_seconds: 60, send_metrics_interval_seconds: 300, log_fetch_interval_seconds: 900,
    default_ipmi_password: YunionDev@123, force_dhcp_probe_ipmi: false, ipmi_lan_port_shared: false,
    enable_pxe_boot: true, boot_loader: grub, enable_general_guest_dhcp: false, dhcp_lease_time: 100663296,
    dhcp_renewal_time: 67108864, tftp_root: /opt/cloud/yunion/baremetal, tftp_block_size_in_bytes: 1024,
    tftp_boot_filesize: 0, tftp_max_timeout_retries: 50}

autoupdate:
  defaults: {
    auto_sync_table: false, kubernetes_mode: true, channel: stable, update_server: "https://iso.yunion.cn",
    update_check_interval_hours: 1, host_update_start_hour: 2, host_update_stop_hour: 4,
    host_update_time_zone: Asia/Shanghai}

cloudid:
  defaults: {
    cloud_saml_metadata_path: /opt/yunion/share/saml/sp-metadata, cloudaccount_sync_interval_minutes: 3,
    cloud_id_resource_sync_interval_hours: 3, saml_provider_sync_interval_hours: 3, cloudrole_sync_interval_hours: 12,
    system_policies_sync_interval_hours: 24}

cloudmon:
  defaults: {
    debug: false, influx_database: telegraf, resources_sync_interval: 10, history_metric_pull_days: -1,
    collect_metric_interval: 6, cloud_account_collect_metrics_batch_count: 10,
    cloud_resource_collect_metrics_batch_count: 40, support_azure_table_storage_metric: false,
    disable_service_metric: false, collect_service_metric_interval_minute: 5,
    disable_ping_probe: false, ping_prob_interval_hours: 6, probe_count: 3, timeout_second: 1}

cloudproxy:
  defaults: {enable_api_server: true, enable_proxy_agent: true, proxy_agent_id: proxyagent0, proxy_agent_init_wait: 15s}

logger:
  defaults: {
    application_id: log, auto_sync_table: false, enable_separate_admin_log: false,
    action_log_exceed_count: -1, action_log_exceed_count_notify_interval: 5m,
    auditor_role_names: [sys_adtadmin, domain_adtadmin], opsadmin_role_names: [sys_opsadmin, domain_opsadmin],
    secadmin_role_names: [sys_secadmin, domain_secadmin],
    syslog_separator: ",", syslog_sep_escape: +, syslog_vendor_code: "0003"}

meter:
  defaults: {
    monthly_bill: true, aws_ri_plan_id_handle: "true", influxdb_meter_name: meter_db,
    billing_file_directory: /opt/yunion/meter/billing, cloudrates_file_directory: /opt/yunion/meter/rates}

notify:
  defaults: {
    auto_sync_table: false, debug_request: false, socket_file_dir: /etc/yunion/socket, update_interval: 30,
    enable_watch_user: false, sync_receiver_interval_minutes: 30, verify_expire_interval: 2, verify_valid_interval: 20,
    max_send_times: 2, re_send_scope: 60, init_notification_scope: 100, max_sync_notification: 1000}

onecloud-service-operator:
  defaults: {
    admin_domain: Default, admin_project: system, ap_dense: true, sync_period: 15, enable_leader_election: false,
    enable_webhooks: false, webhook_port: 0}
  computed: {auth_url: "${authUrl}", admin_username: "${account.username}", admin_password: "${account.password}"}
