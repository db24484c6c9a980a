# The pod of one etcd member.
parts:
  - &check
    command:
      - /bin/sh
      - -ec
      - $when: tls
        $then: >-
          ETCDCTL_API=3 etcdctl --endpoints=https://localhost:2379
          --cert=/etc/etcdtls/operator/etcd-tls/etcd-client.crt --key=/etc/etcdtls/operator/etcd-tls/etcd-client.key
          --cacert=/etc/etcdtls/operator/etcd-tls/etcd-client-ca.crt endpoint status
        $else: ETCDCTL_API=3 etcdctl endpoint status

spec:
  hostname: ${name}
  subdomain: ${group}
  restartPolicy: Never
  automountServiceAccountToken: false
  securityContext: ${pod.securityContext}
  nodeSelector: {$when: controllerNodes, onecloud.yunion.io/controller: enable}
  affinity:
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - {labelSelector: {matchLabels: {app: etcd}}, topologyKey: kubernetes.io/hostname}
  volumes:
    - $when: tls
      $then:
        - {name: member-peer-tls, secret: {secretName: etcd-peer}}
        - {name: member-server-tls, secret: {secretName: etcd-server}}
        - {name: etcd-client-tls, secret: {secretName: etcd-client}}
    - $when: persistent
      $then: {name: etcd-data, persistentVolumeClaim: {claimName: "${name}"}}
      $else: {name: etcd-data, emptyDir: {medium: Memory}}
  initContainers:
    # Peers check a member's address against its name, so it must resolve first.
    - name: check-dns
      image: ${repository}/busybox:1.28.0-glibc
      imagePullPolicy: IfNotPresent
      command:
        - /bin/sh
        - -c
        - |
          waited=0
          until nslookup ${host}; do
            waited=$((waited + 1))
            [ "$waited" -ne ${dnsTimeout} ] || { echo "${host} does not resolve"; exit 1; }
            sleep 1
          done
  containers:
    - name: etcd
      image: ${image}
      imagePullPolicy: IfNotPresent
      env: ${pod.etcdEnv}
      resources: ${pod.resources}
      command:
        - /usr/local/bin/etcd
        - --data-dir=/var/etcd/data
        - --name=${name}
        - --initial-advertise-peer-urls=${scheme}://${host}:2380
        - --listen-peer-urls=${scheme}://0.0.0.0:2380
        - --listen-client-urls=${scheme}://0.0.0.0:2379
        - --advertise-client-urls=${scheme}://${host}:2379
        - --initial-cluster=${initialCluster}
        - {$when: seed, $then: --initial-cluster-state=new, $else: --initial-cluster-state=existing}
        - [--quota-backend-bytes, "134217728", --auto-compaction-retention, "1", --max-wals, "1"]
        - $when: tls
          $then:
            - --peer-client-cert-auth=true
            - --peer-trusted-ca-file=/etc/etcdtls/member/peer-tls/peer-ca.crt
            - --peer-cert-file=/etc/etcdtls/member/peer-tls/peer.crt
            - --peer-key-file=/etc/etcdtls/member/peer-tls/peer.key
            - --client-cert-auth=true
            - --trusted-ca-file=/etc/etcdtls/member/server-tls/server-ca.crt
            - --cert-file=/etc/etcdtls/member/server-tls/server.crt
            - --key-file=/etc/etcdtls/member/server-tls/server.key
        - {$when: seed, $then: "--initial-cluster-token=${name}"}
      ports: [{name: server, containerPort: 2380, protocol: TCP}, {name: client, containerPort: 2379, protocol: TCP}]
      livenessProbe: {exec: *check, initialDelaySeconds: 10, periodSeconds: 60, timeoutSeconds: 10, failureThreshold: 3}
      readinessProbe: {exec: *check, initialDelaySeconds: 1, periodSeconds: 5, timeoutSeconds: 5, failureThreshold: 3}
      volumeMounts:
        - {name: etcd-data, mountPath: /var/etcd}
        - $when: tls
          $then:
            - {name: member-peer-tls, mountPath: /etc/etcdtls/member/peer-tls}
            - {name: member-server-tls, mountPath: /etc/etcdtls/member/server-tls}
            - {name: etcd-client-tls, mountPath: /etc/etcdtls/operator/etcd-tls}
