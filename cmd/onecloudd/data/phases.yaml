# What the phases store in the platform's services.

# Phases that only make sure that things exist. `keep` offers a thing's id to the later steps.
ensure:
  scheduler-tags:
    - service: compute_v2
      noun: schedtag
      keep: tag
      body: {name: same_project, default_strategy: prefer, description: Prefer the hosts of the server's own project}
    - service: compute_v2
      noun: dynamicschedtag
      body:
        name: same_cloudprovider_project
        schedtag: ${tag}
        condition: host.cloudprovider.tenant_id == server.owner_tenant_id
        enabled: true

  proxy-agent:
    - {service: cloudproxy, noun: proxy_agent, body: {name: proxyagent0}}

  devtool-templates:
    - service: devtool
      noun: devtool_template
      body:
        <<: &schedule {day: 0, hour: 0, min: 0, sec: 0, interval: 86400, start: false, enabled: true}
        name: ping-host
        playbook:
          inventory: &inventory {hosts: [{name: HOSTNAME, vars: {ansible_become: "yes"}}]}
          modules: [{name: ping, args: []}]
    - service: devtool
      noun: devtool_template
      body:
        <<: *schedule
        name: install-nginx-on-centos
        playbook:
          inventory: *inventory
          modules:
            - {name: yum, args: [name=epel-release, state=present]}
            - {name: yum, args: [name=nginx, state=present]}
            - {name: systemd, args: [name=nginx, state=started, enabled=yes]}
    - service: devtool
      noun: devtool_template
      body:
        <<: *schedule
        name: install-telegraf-on-centos
        playbook:
          inventory: *inventory
          modules:
            - {name: file, args: [path=/etc/telegraf, state=directory]}
            - {name: template, args: [src=conf, dest=/etc/telegraf/telegraf.conf]}
            - name: yum
              args: ["name=https://iso.yunion.cn/rpms/telegraf-1.5.18-1.x86_64.rpm", state=present]
            - {name: systemd, args: [name=telegraf, state=started, enabled=yes]}
          files:
            conf: |
              [agent]
              interval = "60s"
              [[outputs.influxdb]]
              urls = ["{{ influxdb }}"]
              database = "telegraf"
              insecure_skip_verify = true
              [[inputs.cpu]]
              report_active = true
              [[inputs.mem]]
              [[inputs.disk]]
              [[inputs.diskio]]
              [[inputs.net]]
              [[inputs.processes]]
              [[inputs.system]]

  monitor-agent:
    - service: ansible
      noun: ansibleplaybookreference
      keep: playbook
      body:
        <<: &shared {name: monitor agent, project: system, is_public: true, public_scope: system}
        playbook_path: /opt/yunion/playbook/monitor-agent/playbook.yaml
        method: offline
        playbook_params:
          telegraf_agent_package_method: offline
          telegraf_agent_package_local_dir: /opt/yunion/ansible-install-pkg
    - service: devtool
      noun: script
      body: {<<: *shared, playbook_reference: "${playbook}", max_try_times: 3}

# Services of the identity phase. onecloudd only stores these addresses.
identity:
  - {name: external-service, endpoints: false}
  - {name: common, endpoints: false}
  - name: offlinecloudmeta
    urls: {public: &meta "https://yunionmeta.oss-cn-beijing.aliyuncs.com", internal: *meta}
  - name: keystone
    type: identity
    urls:
      internal: ${keystoneScheme}://${prefix?}keystone:${ports.keystone.public}/v3
      public: ${keystoneScheme}://${loadBalancerEndpoint}:${publicPorts.keystone.public}/v3
      admin: ${keystoneScheme}://${loadBalancerEndpoint}:${publicPorts.keystone.admin}/v3

etcd:
  name: etcd
  certificate: {$when: etcdTls, $then: etcd}
  urls:
    internal: ${etcdScheme}://${etcdHost}:2379
    public: ${etcdScheme}://${loadBalancerEndpoint}:${spec.etcd.clientNodePort}

globalSettings:
  productVersion: ${spec.productVersion}
  setupKeysVersion: "3.0"
  setupOneStackInitialized: {$when: spec.productVersion=CMP, $then: true, $else: false}
  setupKeys:
    - $when: "!spec.productVersion=Edge"
      $then:
        - [public, private, storage, aliyun, aws, azure, ctyun, google, huawei, qcloud, volcengine]
        - [vmware, openstack, cloudpods, nutanix, s3, ceph, xsky, proxmox]
        - {$when: enterprise, $then: [ucloud, ecloud, jdcloud, zstack, hcso, bingocloud, incloudsphere]}
    - {$when: "!spec.productVersion=CMP", $then: [onecloud, onestack, baremetal, lb]}
    - [monitor, auth, default]
    - {$when: enterprise, $then: [k8s, bill]}

# The add-ons that kubeserver installs. `minio` and `stores` are worked out by phases/addons.c.
addons:
  minio:
    minio: &minio
      mode: ${minio.mode}
      replicas: ${minio.replicas}
      drivesPerNode: 1
      accessKey: minioadmin
      secretKey: yunionminio@admin
      mountPath: /export
      storage: {enabled: true, sizeMB: 1048576, storageClassName: local-path}
  monitorMinio:
    monitorMinio: {<<: *minio, accessKey: "${block.minio.accessKey}", secretKey: "${block.minio.secretKey}"}
  thanos:
    thanos: {objectStoreConfig: "${stores.thanos}"}
  monitor:
    monitor:
      grafana:
        enableThanosQueryDataSource: true
        publicAddress: {$when: "!block.grafana.host", $then: "${loadBalancerEndpoint!}"}
        db:
          host: ${mysqlHost}
          port: ${spec.mysql.port}
          database: ${account.db.database}
          username: ${account.db.username}
          password: ${account.db.password}
      loki: {disable: {$when: block.loki.disable, $then: true, $else: false}, objectStoreConfig: "${stores.loki}"}
      promtail: {disable: {$when: block.promtail.disable, $then: true, $else: false}}
      prometheus: {disable: "${block.prometheus.disable}", thanosSidecar: {objectStoreConfig: "${stores.sidecar}"}}

# Whose images the status of the monitor stack shows: the first workload whose name holds the word.
monitorWorkloads: {minioStatus: minio, grafanaStatus: grafana, lokiStatus: loki, prometheusStatus: prometheus,
                   thanosStatus: thanos}
