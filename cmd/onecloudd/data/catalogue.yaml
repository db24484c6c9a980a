# The components of a platform, in the order in which they are brought up. docs/onecloudd-catalogue.md explains the
# fields of an entry, and model/template.h the ${...} and $when notation.

# What stands in for a field of the spec that is absent, null, "" or 0.
defaults:
  productVersion: FullStack
  version: latest
  imageRepository: registry.hub.docker.com/yunion
  region: region0
  zone: zone0
  mysql: {port: 3306, username: root}
  clickhouse: {port: 9000, httpPort: 8123, username: default}
  etcd: {version: 3.4.6, clientNodePort: 30379}
  regionServer:
    dnsDomain: cloud.onecloud.io
    dnsConfig: {options: [{name: ndots, value: "2"}]}
  regionDNS:
    proxies: [{from: ., to: [114.114.114.114, 223.5.5.5]}]
  victoriaMetrics: {rententionPeriodDays: 93}
  hostagent: {hostCpuPassthrough: true, defaultQemuVersion: 4.2.0}
  cloudmux: {disable: true}
  echartsSSR: {disable: true}
  monitorStack:
    minio: {accessKey: monitor-admin}
    grafana:
      adminUser: admin
      subpath: grafana
      oauth:
        scopes: user
        roleAttributePath: "projectName == 'system' && contains(roles, 'admin') && 'Admin' || 'Editor'"
    loki: {objectStoreConfig: {bucket: loki}}
    prometheus: {disable: true, thanosSidecar: {objectStoreConfig: {bucket: thanos}}}
    thanos: {objectStoreConfig: {bucket: thanos}}

controllerAffinity:
  requiredDuringSchedulingIgnoredDuringExecution:
    nodeSelectorTerms:
      - matchExpressions: [{key: onecloud.yunion.io/controller, operator: In, values: [enable]}]

zoneAntiAffinity:
  preferredDuringSchedulingIgnoredDuringExecution:
    - weight: 100
      podAffinityTerm: {labelSelector: {matchLabels: {app: "${name}"}}, topologyKey: kubernetes.io/hostname}

# The last is the one that cloudpods-operator lacks; see objects/merge.h.
tolerations:
  - {key: node-role.kubernetes.io/master, effect: NoSchedule}
  - {key: node-role.kubernetes.io/controlplane, effect: NoSchedule}
  - {key: node-role.kubernetes.io/control-plane, effect: NoSchedule}

# Pieces that the entries share.
parts:
  - &privileged {privileged: true}
  - &withDeployer {onecloud.yunion.io/host-deployer: ""}
  - &onController {$when: controllerNodes, onecloud.yunion.io/controller: enable}
  - &recreateOnSharedStorage {$when: "!localStorage", type: Recreate}
  - &claimSource {claimName: "${claim}"}
  - &certsVolume
    name: certs
    secret:
      secretName: ${prefix?}certs
      items: [{key: ca.crt, path: ca.crt}, {key: service.crt, path: service.crt}, {key: service.key, path: service.key}]
  - &certsMount {name: certs, mountPath: /etc/yunion/pki, readOnly: true}
  - &configVolume
    $when: configMap
    name: config
    configMap: {name: "${configMap}", items: [{key: config, path: "${configFile}"}]}
  - &etcdVolume {$when: row.etcdClient etcdTls, name: etcd-client, secret: {secretName: etcd-client}}
  - &etcdMount
    {$when: row.etcdClient etcdTls, name: etcd-client, mountPath: /etc/etcdtls/operator/etcd-tls, readOnly: true}
  - &mounts
    - *certsMount
    - {$when: configMap, name: config, mountPath: "${configFolder}", readOnly: true}
    - ${own.mounts}
    - *etcdMount
  - &configFlag [--config, "/etc/yunion/${configFile}"]
  - &commonFlag [--common-config-file, /etc/yunion/common/common.conf]
  - &runVolume {name: run, hostPath: {path: /var/run, type: Directory}}
  - &devVolume {name: dev, hostPath: {path: /dev, type: Directory}}
  - &sysVolume {name: sys, hostPath: {path: /sys, type: Directory}}
  - &usrVolume {name: usr, hostPath: {path: /usr/local, type: Directory}}
  - &cloudVolume {name: cloud, hostPath: {path: /opt/cloud, type: Directory}}
  - &optCloudVolume {name: opt-cloud, hostPath: {path: /opt/cloud, type: DirectoryOrCreate}}
  - &runMount {name: run, mountPath: /var/run}
  - &devMount {name: dev, mountPath: /dev}
  - &cloudMount {name: cloud, mountPath: /opt/cloud, mountPropagation: Bidirectional}
  - &optCloudMount {name: opt-cloud, mountPath: /opt/cloud, mountPropagation: Bidirectional}
  - &commonMount {name: config, mountPath: /etc/yunion/common, readOnly: true}
  - &systemMounts [*cloudMount, {name: usr, mountPath: /usr/local}, *devMount, {name: sys, mountPath: /sys}]
  - &socketVolumes
    - {name: var-run-onecloud, hostPath: {path: /var/run/onecloud, type: DirectoryOrCreate}}
    - {name: var-run-vmware, hostPath: {path: /var/run/vmware, type: DirectoryOrCreate}}
  - &socketMounts
    - {name: var-run-onecloud, mountPath: /var/run/onecloud, mountPropagation: Bidirectional}
    - {name: var-run-vmware, mountPath: /var/run/vmware, mountPropagation: Bidirectional}
  - &switchMounts
    - {name: var-run-openvswitch, mountPath: /var/run/openvswitch}
    - {name: var-log-openvswitch, mountPath: /var/log/openvswitch}
  - &hostVolumes
    - {name: etc-yunion, hostPath: {path: /etc/yunion, type: Directory}}
    - [*certsVolume, *configVolume, *cloudVolume, *usrVolume, *devVolume, *sysVolume]
    - {name: tmp, hostPath: {path: /tmp, type: Directory}}
    - *socketVolumes
    - {name: var-run-openvswitch, hostPath: {path: /var/run/openvswitch, type: DirectoryOrCreate}}
    - {name: var-log-openvswitch, hostPath: {path: /var/log/openvswitch, type: DirectoryOrCreate}}
    - *etcdVolume
  - &hostMounts
    - {name: etc-yunion, mountPath: /etc/yunion}
    - [*certsMount, *commonMount, *systemMounts]
    - {name: tmp, mountPath: /tmp, mountPropagation: Bidirectional}
    - [*socketMounts, *switchMounts, *etcdMount]
  - &onHost {onecloud.yunion.io/host: enable}
  - &threeAtOnce {type: RollingUpdate, rollingUpdate: {maxUnavailable: 3}}
  - &switchImage {name: openvswitch, tag: 2.12.4-2}
  - &ovnEnvironment
    - {name: HOST_OVN_ENCAP_IP_DETECTION_METHOD, value: "${block.OvnEncapIpDetectionMethod}"}
    - {name: HOST_OVN_SOUTH_DATABASE, value: "tcp:${prefix?}ovn-north:32242"}
  - &ovnTag {name: OVN_CONTAINER_IMAGE_TAG, value: "${images.OvnController.tag}"}
  - &ovnController
    $when: "!spec.disableLocalVpc"
    name: ovn-controller
    image: ${images.OvnController.image}
    imagePullPolicy: ${images.OvnController.pull}
    command: [/start.sh, controller]
    volumeMounts: *switchMounts
    securityContext: {privileged: true, capabilities: {add: [SYS_NICE]}}
  - &nodeName {name: NODENAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
  - &telegrafMount {name: etc-telegraf, mountPath: /etc/telegraf}
  - &telegrafMounts
    - *telegrafMount
    - {name: proc, mountPath: /hostfs/proc, readOnly: true}
    - {name: sys, mountPath: /hostfs/sys, readOnly: true}
    - {name: root, mountPath: /hostfs, readOnly: true, mountPropagation: Bidirectional}
    - {name: run, mountPath: /var/run, mountPropagation: Bidirectional}
    - [*devMount, *cloudMount]
  - &idle [tail, -f, /dev/null]
  - &withHosts [FullStack, Edge]
  - &withClouds [FullStack, CMP]
  - &etcdLabels {app: etcd, etcd_cluster: "${prefix?}etcd"}
  - &etcdClientPort {name: client, protocol: TCP, port: 2379, targetPort: 2379}

# The pod of every entry. `own` is the entry's `workload`.
pod:
  restartPolicy: Always
  dnsPolicy: {$when: row.kind=DaemonSet, $then: ClusterFirstWithHostNet, $else: ClusterFirst}
  hostNetwork: &ifDaemonSet {$when: row.kind=DaemonSet, $then: true}
  hostPID: *ifDaemonSet
  hostIPC: *ifDaemonSet
  dnsConfig: ${block.dnsConfig}
  imagePullSecrets: ${block.imagePullSecrets}
  nodeSelector: ${block.nodeSelector}
  serviceAccountName: {$when: row.serviceAccount, $then: onecloud-operator}
  volumes: [*certsVolume, *configVolume, "${own.volumes}", *etcdVolume]
  initContainers:
    $when: row.migrates
    $then:
      - name: init
        image: ${images.main.image}
        imagePullPolicy: ${images.main.pull}
        command: ["/opt/yunion/bin/${name}", *configFlag, --auto-sync-table, --exit-after-db-init]
        volumeMounts: *mounts
container:
  name: ${name}
  image: ${images.main.image}
  imagePullPolicy: ${images.main.pull}
  command: ["/opt/yunion/bin/${name}", *configFlag]
  ports: {$when: row.declaresPort, $then: [{name: api, containerPort: "${port}", protocol: TCP}]}
  volumeMounts: *mounts
  securityContext: {$when: row.privileged, privileged: true}
  readinessProbe:
    $when: row.ping
    httpGet: {path: /ping, port: "${port}", scheme: {$when: block.disableTLS, $then: HTTP, $else: HTTPS}}
    initialDelaySeconds: 30
    periodSeconds: 15
    timeoutSeconds: 5
    successThreshold: 3
    failureThreshold: 3

# The environment of an administrator's shell.
adminEnvironment: &adminEnvironment
  - {name: OS_USERNAME, value: sysadmin}
  - {name: OS_PASSWORD, value: "${spec.keystone.bootstrapPassword}"}
  - {name: OS_REGION_NAME, value: "${spec.region}"}
  - {name: OS_AUTH_URL, value: "${authUrl}"}
  - {name: OS_PROJECT_NAME, value: system}
  - {name: YUNION_INSECURE, value: "true"}
  - {name: EDITOR, value: vim}

components:
  - name: etcd
    kind: None
    config: false
    services:
      - name: ${prefix?}etcd
        labels: *etcdLabels
        spec:
          clusterIP: None
          publishNotReadyAddresses: true
          selector: *etcdLabels
          ports: [*etcdClientPort, {name: peer, protocol: TCP, port: 2380, targetPort: 2380}]
      - name: ${prefix?}etcd-client
        labels: *etcdLabels
        spec:
          type: NodePort
          publishNotReadyAddresses: true
          selector: *etcdLabels
          ports: [{<<: *etcdClientPort, nodePort: "${spec.etcd.clientNodePort}"}]

  - name: keystone
    stage: 1
    port: 30500
    ports: [{name: public, field: publicService}, {name: admin, field: adminService, port: 30357}]
    database: keystone
    clickhouse: true
    migrates: true
    ping: true
    phases: [quota, policies, identity, common-config, etcd-endpoint]
    probe: {path: /policies}
    workload:
      container:
        ports:
          - {name: public, containerPort: "${port}", protocol: TCP}
          - {name: admin, containerPort: 30357, protocol: TCP}

  - name: victoria-metrics
    key: victoriaMetrics
    port: 30428
    config: false
    image: {tag: v1.95.1}
    storage: 20G
    followsVolume: true
    register: [{name: victoria-metrics, readAtStartBy: region}]
    workload:
      strategy: {type: Recreate}
      volumes: [{name: server-volume, persistentVolumeClaim: *claimSource}]
      mounts: [{name: server-volume, mountPath: /storage}]
      pod: {automountServiceAccountToken: true}
      container:
        command: null
        args:
          - --httpListenAddr=:${port}
          - [--tls, --tlsCertFile=/etc/yunion/pki/service.crt, --tlsKeyFile=/etc/yunion/pki/service.key]
          - --retentionPeriod=${block.rententionPeriodDays}d
          - [--storageDataPath=/storage, --envflag.enable=true, --envflag.prefix=VM_, --loggerFormat=json]
          - --influx.databaseNames=telegraf,meter_db,monitor,system,mysql_metrics
          - --maxLabelsPerTimeseries=60
        ports: [{name: http, containerPort: "${port}", protocol: TCP}]
        readinessProbe: &health
          httpGet: {path: /health, port: "${port}", scheme: HTTPS}
          initialDelaySeconds: 5
          periodSeconds: 15
          timeoutSeconds: 5
          successThreshold: 1
          failureThreshold: 3
        livenessProbe: {<<: *health, initialDelaySeconds: 30, periodSeconds: 30, failureThreshold: 10}

  # Never created. One from an earlier release is left as it is.
  - {name: influxdb, untouched: true, port: 30086, config: false, register: [{name: influxdb}]}

  - name: telegraf
    kind: DaemonSet
    in: *withHosts
    config: false
    privileged: true
    serviceAccount: true
    image: {tag: release-1.19.2-2}
    sideImages:
      TelegrafRaid: {name: telegraf-raid-plugin, tag: release-1.6.5}
      init: {name: telegraf-init, tag: release-1.19.2-0}
    workload:
      container:
        command: null
        args: [/usr/bin/telegraf, -config, /etc/telegraf/telegraf.conf, -config-directory, /etc/telegraf/telegraf.d]
        env:
          - {name: HOST_ETC, value: /hostfs/etc}
          - {name: HOST_PROC, value: /hostfs/proc}
          - {name: HOST_SYS, value: /hostfs/sys}
          - {name: HOST_MOUNT_PREFIX, value: /hostfs}
        volumeMounts: *telegrafMounts
      sidecars:
        - $when: block.enableRaidPlugin
          name: telegraf-raid-plugin
          image: ${images.TelegrafRaid.image}
          imagePullPolicy: ${images.TelegrafRaid.pull}
          command: [/opt/yunion/bin/telegraf-raid-plugin]
          env: [*nodeName]
          volumeMounts: *telegrafMounts
          securityContext: *privileged
      pod:
        hostPID: null
        volumes:
          - {name: etc-telegraf, hostPath: {path: /etc/telegraf, type: DirectoryOrCreate}}
          - {name: proc, hostPath: {path: /proc, type: Directory}}
          - [*runVolume, *sysVolume, {name: root, hostPath: {path: /, type: Directory}}, *devVolume, *cloudVolume]
        initContainers:
          - name: telegraf-init
            image: ${images.init.image}
            imagePullPolicy: ${images.main.pull}
            command: [/bin/telegraf-init]
            env:
              - *nodeName
              - name: INFLUXDB_URL
                value:
                  $when: spec.influxdb.disable !spec.victoriaMetrics.disable
                  $then: https://${prefix?}victoria-metrics:${ports.victoria-metrics.api}
                  $else: https://${prefix?}influxdb:${ports.influxdb.api}
            volumeMounts: [*telegrafMount]

  - name: region
    key: regionServer
    accountKey: region
    statusKey: region
    stage: 2
    port: 30888
    declaresPort: true
    user: regionadmin
    database: yunioncloud
    clickhouse: true
    image: {enterprise: true}
    migrates: true
    ping: true
    serviceAccount: true
    etcdClient: true
    config: {include: [compute]}
    register: [{name: region2, type: compute_v2}]
    phases: [zones, scheduler-tags]
    probe: {service: compute_v2, path: /servers}

  - name: scheduler
    port: 30887
    declaresPort: true
    borrows: region
    config: {include: [compute]}
    register: [{name: scheduler}]
    probe: {service: scheduler, method: POST, path: /scheduler/history-list}

  - name: web
    serviceType: ClusterIP
    ports:
      - {name: http, port: 80}
      - {name: https, port: 443}
      - {name: overview, port: 8080}
      - {name: docs, port: 8081}
    image: {enterprise: true, ownImage: true}
    sideImages: {Overview: {name: dashboard-overview, ownImage: true}, Docs: {name: docs-ee, ownImage: true}}
    config: {text: nginx, file: default.conf, folder: /etc/nginx/conf.d}
    ingress:
      annotations:
        nginx.ingress.kubernetes.io/backend-protocol: {$when: block.useHTTP, $then: HTTP, $else: HTTPS}
      spec:
        tls: [{secretName: "${prefix?}certs"}]
        rules:
          - http:
              paths:
                - path: /
                  pathType: Prefix
                  backend:
                    service: {name: "${object}", port: {number: {$when: block.useHTTP, $then: 80, $else: 443}}}
    workload:
      container:
        command: [nginx, -g, daemon off;]
        ports: [{name: web, containerPort: 80, protocol: TCP}]
      sidecars:
        - $when: enterprise
          name: overview
          image: ${images.Overview.image}
          imagePullPolicy: ${images.Overview.pull}
          ports: [{name: overview, containerPort: 8080, protocol: TCP}]
          volumeMounts: *mounts
        - $when: enterprise
          name: docs
          image: ${images.Docs.image}
          imagePullPolicy: ${images.Docs.pull}
          ports: [{name: docs, containerPort: 8081, protocol: TCP}]
          volumeMounts: *mounts

  - name: kubeserver
    port: 30442
    declaresPort: true
    user: kubeserver
    database: kubeserver
    clickhouse: true
    image: {ownImage: true}
    migrates: true
    serviceAccount: true
    etcdClient: true
    register: [{name: k8s, path: /api}]
    phases: [minio]

  - name: glance
    in: [FullStack, CMP, Edge] # spelled out, as its config file depends on the product
    port: 30292
    declaresPort: true
    user: glance
    database: glance
    clickhouse: true
    migrates: true
    ping: true
    privileged: true
    labels: *withDeployer
    storage: 100G
    followsVolume: {$when: "!block.switchToS3", $then: true}
    claimAnnotations: {pvc.onecloud.yunion.io/pv-path: /opt/cloud/workspace/data/glance}
    config: {include: [pending-delete, deployer, executor]}
    register: [{name: glance, type: image, path: /v1}]
    phases: [glance-s3]
    probe: {service: image, path: /images}
    workload:
      strategy: *recreateOnSharedStorage
      volumes:
        - *optCloudVolume
        - {$when: "!block.switchToS3", name: data, persistentVolumeClaim: *claimSource}
        - [*runVolume, *devVolume]
      container:
        volumeMounts:
          [*mounts, *optCloudMount, {$when: "!block.switchToS3", name: data, mountPath: /data}, *runMount, *devMount]

  - name: region-dns
    key: regionDNS
    kind: DaemonSet
    serviceType: Headless
    borrows: region
    image: {ownImage: true}
    config: {text: corefile, generated: true}
    workload:
      pod: {nodeSelector: *onController}
      container: {command: [/opt/yunion/bin/region-dns, -conf, /etc/yunion/region-dns.conf]}

  - name: yunionagent
    kind: DaemonSet
    when: enterprise
    port: 30898
    serviceType: Headless
    user: yunionagent
    database: yunionagent
    serviceAccount: true
    register: [{name: yunionagent, alwaysEnabled: true}]
    workload: {pod: {nodeSelector: *onController}}

  - name: ansibleserver
    port: 30890
    user: ansibleadmin
    database: yunionansible
    config: {include: [playbooks]}
    register: [{name: ansible}]
    workload: &server {container: {name: server}}

  - name: apigateway
    key: apiGateway
    port: 30300
    ports: [{name: api, field: apiService}, {name: ws, field: wsService, port: 30443}]
    user: yunionapi
    image: {enterprise: true}
    ping: true
    register: [{name: yunionapi, endpoints: false}, {name: websocket, port: ws}]
    workload:
      volumes: [{name: data, emptyDir: {}}]
      mounts: [&gatewayData {name: data, mountPath: /etc/yunion/data/}]
      container:
        name: api
        command: [{$when: enterprise, $then: /opt/yunion/bin/yunionapi, $else: /opt/yunion/bin/apigateway}, *configFlag]
      sidecars:
        - $when: enterprise
          name: ws
          image: ${images.main.image}
          imagePullPolicy: ${images.main.pull}
          command: [/opt/yunion/bin/ws, *configFlag]
          volumeMounts: [*mounts, *gatewayData]

  - name: meter
    when: enterprise
    port: 30909
    declaresPort: true
    user: meterdocker
    database: yunionmeter
    clickhouse: true
    migrates: true
    ping: true
    labels: *withDeployer
    register: [{name: meter}]
    workload:
      strategy: *recreateOnSharedStorage
      volumes: [*runVolume]
      container: {volumeMounts: [*mounts, *runMount]}

  - name: billing
    when: enterprise
    port: 30404
    declaresPort: true
    user: billingadmin
    database: yunionbilling
    clickhouse: true
    register: [{name: billing}]

  - name: esxi-agent
    key: esxiagent
    in: *withClouds
    zoned: zoneEsxiAgent
    port: 30883
    declaresPort: true
    serviceType: None
    user: esxiagent
    privileged: true
    labels: *withDeployer
    config: {include: [agent, zone-agent, deployer]}
    workload:
      strategy: *recreateOnSharedStorage
      volumes: [*optCloudVolume, *runVolume]
      mounts: [*optCloudMount, *runMount]

  - name: ovn-north
    key: ovnNorth
    in: *withHosts
    when: "!spec.disableLocalVpc"
    keepsRunning: true
    ports: [{name: north-db, port: 32241, target: 6641}, {name: south-db, port: 32242, target: 6642}]
    config: false
    image: *switchImage
    workload:
      container: {command: [/start.sh, north], volumeMounts: null, securityContext: {capabilities: {add: [SYS_NICE]}}}

  - name: apimap
    key: apiMap
    in: *withHosts
    port: 31999
    declaresPort: true
    borrows: region
    config: {include: [compute]}
    register: [{name: apimap}]

  - name: vpcagent
    key: vpcAgent
    accountKey: vpcagent
    in: *withHosts
    when: "!spec.disableLocalVpc"
    port: 30932
    declaresPort: true
    user: vpcagentadmin
    config: {include: [api-sync]}
    register: [{name: vpcagent}]

  - name: host-deployer
    key: hostdeployer
    kind: DaemonSet
    configOf: host
    image: {ownImage: true}
    privileged: true
    workload:
      strategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 999}}
      container:
        command: [/opt/yunion/bin/host-deployer, *commonFlag, --config, /etc/yunion/host.conf]
        volumeMounts: [{name: etc-yunion, mountPath: /etc/yunion}, *commonMount, *systemMounts, *socketMounts]
      pod:
        volumes:
          - {name: etc-yunion, hostPath: {path: /etc/yunion, type: DirectoryOrCreate}}
          - *configVolume
          - {name: cloud, hostPath: {path: /opt/cloud, type: DirectoryOrCreate}}
          - [*devVolume, *usrVolume, *sysVolume, *socketVolumes]
        affinity:
          podAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - {labelSelector: {matchLabels: *withDeployer}, topologyKey: kubernetes.io/hostname}

  - name: host-image
    key: hostimage
    kind: DaemonSet
    in: *withHosts
    configOf: host
    image: {tag: v1.0.5}
    equivalentScript: e9e80959d1a025f8c1ef990062f817130d063ab6c36cf630cb6f27a165d65e56 # cloudpods-operator's
    privileged: true
    workload:
      pod:
        nodeSelector: *onHost
        volumes: [{name: host-root, hostPath: {path: /, type: Directory}}, *certsVolume, *configVolume]
      container:
        volumeMounts: [{name: host-root, mountPath: /yunion-host-root}, *certsMount, *commonMount]
        command:
          - sh
          - -ce
          # Runs the image's program in the Node's file system, with the pod's files and name resolution.
          # The Node's resolv.conf may be a link into either resolver's folder, so the order of the mounts matters.
          - |
            node=/yunion-host-root
            cover_file() { mount --bind -o ro "$1" "$node$1"; }
            cover_resolver() { [ ! -d "$node$1" ] || mount --rbind "$1" "$node$1"; }
            for copy in /etc/resolvconf/run/resolv.conf /run/systemd/resolve/resolv.conf /run/systemd/resolve/stub-resolv.conf; do
              mkdir -p "$(dirname "$copy")"
              cp /etc/resolv.conf "$copy"
            done
            cover_file /etc/hosts
            cover_resolver /run/systemd/resolve
            cover_file /etc/resolv.conf
            cover_resolver /etc/resolvconf
            for folder in /etc/yunion/common /etc/yunion/pki /opt/yunion/bin; do
              mkdir -p "$node$folder"
              mount --bind "$folder" "$node$folder"
            done
            chroot "$node" /opt/yunion/bin/host-image --config /etc/yunion/host.conf \
              --common-config-file /etc/yunion/common/common.conf

  - name: host
    key: hostagent
    accountKey: host
    kind: DaemonSet
    in: *withHosts
    keepsRunning: true
    port: 8885
    serviceType: None
    user: hostadmin
    privileged: true
    ping: true
    etcdClient: true
    labels: *withDeployer
    sideImages: {SdnAgent: {name: sdnagent}, OvnController: *switchImage}
    config: {file: common.conf, include: [agent, deployer, executor, local-vpc]}
    register: [{name: host, endpoints: false}]
    workload:
      strategy: *threeAtOnce
      pod: {nodeSelector: *onHost, volumes: *hostVolumes, terminationGracePeriodSeconds: 300}
      container:
        command: [/opt/yunion/bin/host, *commonFlag]
        workingDir: /opt/cloud
        env: [*ovnEnvironment, {name: HOST_SYSTEM_SERVICES_OFF, value: "host-deployer,host_sdnagent,telegraf"}, *ovnTag]
        volumeMounts: *hostMounts
        startupProbe:
          httpGet: {host: localhost, path: /ping, port: "${port}", scheme: HTTPS}
          periodSeconds: 10
          failureThreshold: 30
      sidecars:
        - *ovnController
        - name: sdnagent
          image: ${images.SdnAgent.image}
          imagePullPolicy: ${images.SdnAgent.pull}
          command: [/opt/yunion/bin/sdnagent, *commonFlag]
          volumeMounts: *hostMounts
          securityContext: *privileged

  - name: host-health
    key: hostagent
    kind: DaemonSet
    in: *withHosts
    configOf: host
    privileged: true
    etcdClient: true
    labels: *withDeployer
    sideImages: {HostHealth: {name: host-health, tag: v0.0.1}}
    workload:
      strategy: *threeAtOnce
      pod: {nodeSelector: *onHost, volumes: *hostVolumes}
      container:
        image: ${images.HostHealth.image}
        imagePullPolicy: ${images.HostHealth.pull}
        command: [/opt/yunion/bin/host-health, *commonFlag]
        volumeMounts: *hostMounts

  - name: monitor
    port: 30093
    user: monitoradmin
    database: monitor
    clickhouse: true
    config: {include: [api-sync, alerting]}
    register: [{name: monitor}]
    phases: [alerts]

  - name: cloudmon
    port: 30931
    user: cloudmon
    image: {enterprise: true}
    register: [{name: cloudmon}]
    obsoleteCronJobs: [ping, report-host, report-server, report-usage]

  - name: logger
    port: 30999
    declaresPort: true
    user: loggeradmin
    database: yunionlogger
    clickhouse: true
    migrates: true
    register: [{name: log}]

  - name: climc
    statusKey: false
    config: false
    image: {enterprise: true, ownImage: true}
    workload:
      # Existing pods have the first variable twice, and would restart without it.
      container: {command: *idle, env: [{name: OS_USERNAME, value: sysadmin}, *adminEnvironment]}

  - name: cloudmux
    statusKey: false
    config: false
    image: {ownImage: true}
    workload: {container: {command: *idle}}

  - name: autoupdate
    when: enterprise
    port: 30981
    declaresPort: true
    user: autoupdate
    database: autoupdate
    clickhouse: true
    migrates: true
    serviceAccount: true
    register: [{name: autoupdate}]

  - name: cloudnet
    in: [FullStack]
    when: spec.enableCloudNet
    port: 30891
    user: cloudnetadmin
    database: yunioncloudnet
    image: {ownImage: true}
    register: [{name: cloudnet}]
    workload: *server

  - name: cloudproxy
    port: 30882
    user: cloudproxyadmin
    database: yunioncloudproxy
    image: {ownImage: true}
    config: {include: [api-sync]}
    register: [{name: cloudproxy}]
    phases: [proxy-agent]
    workload: *server

  - name: cloudevent
    in: *withClouds
    port: 30892
    user: cloudeventadmin
    database: yunioncloudevent
    clickhouse: true
    config: {include: [playbooks]}
    register: [{name: cloudevent}]
    workload: *server

  - name: devtool
    port: 30997
    declaresPort: true
    user: devtooladmin
    database: devtool
    register: [{name: devtool}]
    phases: [devtool-templates, monitor-agent]

  - name: webconsole
    port: 30899
    user: webconsole
    database: webconsole
    clickhouse: true
    sideImages: {Guacd: {name: guacd, tag: 1.5.3}}
    register: [{name: webconsole}]
    workload:
      container: {name: web}
      sidecars: [{name: guacd, image: "${images.Guacd.image}", imagePullPolicy: "${images.Guacd.pull}"}]

  - name: yunionconf
    in: [FullStack, CMP, Edge] # spelled out, as its global settings depend on the product
    port: 30889
    declaresPort: true
    user: yunionconf
    database: yunionconf
    register: [{name: yunionconf}, {name: yunionagent, component: yunionagent, alwaysEnabled: true}]
    phases: [global-settings]

  - name: s3gateway
    in: *withClouds
    when: spec.enableS3Gateway
    port: 30884
    declaresPort: true
    user: s3gatewayadm
    image: {ownImage: true}
    register: [{name: s3gateway}]

  - name: notify
    port: 30777
    declaresPort: true
    user: notify
    database: notify
    clickhouse: true
    migrates: true
    etcdClient: true
    register: [{name: notify}]

  - name: baremetal-agent
    key: baremetalagent
    accountKey: baremetal
    in: *withHosts
    zoned: zoneBaremetalAgent
    needsBaremetalNode: true
    anyNode: true
    port: 8879
    serviceType: None
    user: baremetal
    image: {ownImage: true}
    privileged: true
    storage: 100G
    config: {include: [agent, zone-agent]}
    register: [{name: baremetal, endpoints: false}]
    workload:
      strategy: {type: Recreate}
      volumes: [{name: opt, persistentVolumeClaim: *claimSource}]
      mounts: [{name: opt, mountPath: /opt/cloud/workspace}]
      pod:
        hostNetwork: true
        dnsPolicy: ClusterFirstWithHostNet
        nodeSelector: {onecloud.yunion.io/baremetal: enable}

  - name: onecloud-service-operator
    key: onecloudServiceOperator
    statusKey: false
    port: 30885
    user: osOperator
    image: {ownImage: true}
    serviceAccount: true
    noDefaultResources: true
    labels: {app: osOperator, app.kubernetes.io/component: osOperator, control-plane: controller-manager}
    serviceLabels: {control-plane: controller-manager}
    config: {file: oro.conf, standalone: true}
    workload:
      container:
        name: manager
        command: [/manager, *configFlag]
        volumeMounts: [{name: config, mountPath: /etc/yunion, readOnly: true}]
      pod:
        volumes: [*configVolume]
        initContainers:
          - name: init
            image: ${images.main.image}
            imagePullPolicy: ${images.main.pull}
            command: [kubectl, apply, -f, /etc/crds/]

  - name: itsm
    when: enterprise
    port: 30595
    user: itsm
    database: itsm
    secondDatabase: itsm_engine
    image: {ownImage: true}
    config: {text: properties, file: application.properties, folder: /deployments/config}
    register: [{name: itsm}]
    workload:
      container:
        command: null
        env: [{name: JAVA_APP_JAR, value: itsm.jar}, {name: JAVA_OPTIONS, value: -Xms1024M -Xmx1024M}]

  - name: cloudid
    in: *withClouds
    port: 30893
    user: cloudidadmin
    database: yunioncloudid
    register: [{name: cloudid}]
    workload: *server

  - name: suggestion
    statusKey: false
    when: enterprise
    port: 30987
    borrows: monitor
    config: {include: [api-sync, alerting]}
    register: [{name: suggestion}]

  - name: scheduledtask
    port: 30978
    declaresPort: true
    borrows: region
    clickhouse: true
    migrates: true
    register: [{name: scheduledtask}]

  - name: report
    when: enterprise
    port: 30967
    user: report
    database: report
    config: {include: [playbooks]}
    register: [{name: report}]

  - name: lbagent
    kind: DaemonSet
    in: *withHosts
    port: 8895
    serviceType: None
    user: lbagentadm
    privileged: true
    etcdClient: true
    sideImages: {OvnController: *switchImage}
    config: {file: common.conf, include: [agent, api-sync, deployer, executor, local-vpc]}
    register: [{name: lbagent, endpoints: false}]
    workload:
      strategy: *threeAtOnce
      pod:
        nodeSelector: {onecloud.yunion.io/lbagent: enable}
        volumes: *hostVolumes
        terminationGracePeriodSeconds: 300
      container:
        command: [/opt/yunion/bin/lbagent, --config, /etc/yunion/lbagent.conf, *commonFlag]
        workingDir: /opt/cloud
        env: [*ovnEnvironment, *ovnTag]
        volumeMounts: *hostMounts
      sidecars: [*ovnController]

  - name: echarts-ssr
    key: echartsSSR
    statusKey: echarts
    when: enterprise
    serviceType: ClusterIP
    ports: [{name: server, port: 8081}]
    config: false
    image: {tag: v0.0.1}
    register: [{name: echarts-ssr, urls: {internal: "http://${object}.${namespace}.svc:8081"}}]
    workload:
      container: {command: null, ports: [{name: server, containerPort: 8081, protocol: TCP}]}

  - name: bastionhost
    key: bastionHost
    when: enterprise
    port: 30983
    user: bastionhost
    database: bastionhost
    config: {include: [playbooks]}
    register: [{name: bastionhost}]

  - name: extdb
    when: enterprise
    port: 30991
    user: extdb
    database: extdb
    config: {include: [playbooks]}
    register: [{name: extdb}]

  - name: monitor-stack
    key: monitorStack
    accountKey: grafana
    kind: None
    config: false
    database: grafana
    databaseWhen: "!block.grafana.disable"
    phases: [monitor-stack]
