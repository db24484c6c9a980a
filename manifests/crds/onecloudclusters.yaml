# Objects written by cloudpods-operator hold null for unset fields, and may hold fields that are not listed here.
# So every object keeps unknown fields, and every field may be null.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: onecloudclusters.onecloud.yunion.io
  annotations:
    watchbill.dev/schema-revision: "1"
spec:
  group: onecloud.yunion.io
  scope: Namespaced
  preserveUnknownFields: false
  names:
    kind: OnecloudCluster
    listKind: OnecloudClusterList
    plural: onecloudclusters
    singular: onecloudcluster
    shortNames: [onecloud, oc]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Keystone, type: string, jsonPath: .status.keystone.imageStatus.image}
        - {name: Product, type: string, jsonPath: .spec.productVersion}
        - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
        - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].reason'}
        - {name: Message, type: string, priority: 1, jsonPath: '.status.conditions[?(@.type=="Ready")].message'}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: A Cloudpods platform, which onecloudd installs and runs.
          type: object
          required: [spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                productVersion: {type: string, default: FullStack, description: "FullStack, CMP or Edge."}
                version: {type: string, default: latest, description: The tag of most images.}
                imageRepository: {type: string, default: registry.hub.docker.com/yunion, description: The images' prefix.}
                region: {type: string, default: region0, description: Keystone's region. It is fixed once registered.}
                zone: {type: string, default: zone0, description: The first compute zone.}
                loadBalancerEndpoint: {type: string, nullable: true, description: The public host name or IP address.}
                customZones: &strings {type: array, nullable: true, items: {type: string}}
                certSANs: *strings
                useHyperImage: &flag {type: boolean, nullable: true}
                disableResourceManagement: *flag
                disableLocalVpc: *flag
                enableCloudNet: *flag
                enableS3Gateway: *flag
                mysql:
                  description: The MySQL server, and its administrator's login.
                  type: object
                  nullable: true
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    host: &text {type: string, nullable: true}
                    port: &port {type: integer, nullable: true, minimum: 0, maximum: 65535}
                    username: *text
                    password: *text
                clickhouse:
                  description: An optional ClickHouse server. The components use `port`, and onecloudd `httpPort`.
                  type: object
                  nullable: true
                  x-kubernetes-preserve-unknown-fields: true
                  properties: {host: *text, port: *port, httpPort: *port, username: *text, password: *text}
                minio: &open {type: object, nullable: true, x-kubernetes-preserve-unknown-fields: true}
                monitorStack: *open
                services: &objects
                  type: array
                  nullable: true
                  items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                etcd:
                  type: object
                  nullable: true
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    disable: *flag
                    enableTls: *flag
                    size: &number {type: integer, nullable: true}
                    version: *text
                    repository: *text
                    clientNodePort: *port
                    pod: *open
                keystone: &component
                  type: object
                  nullable: true
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    disable: *flag
                    repository: *text
                    imageName: *text
                    tag: *text
                    replicas: *number
                    affinity: *open
                    tolerations: *objects
                    nodeSelector: &map {type: object, nullable: true, additionalProperties: {type: string}}
                    annotations: *map
                    service:
                      type: object
                      nullable: true
                      x-kubernetes-preserve-unknown-fields: true
                      properties: {nodePort: *port}
                    bootstrapPassword: *text
                ansibleserver: *component
                apiGateway: *component
                apiMap: *component
                autoupdate: *component
                baremetalagent: *component
                bastionHost: *component
                billing: *component
                climc: *component
                cloudevent: *component
                cloudid: *component
                cloudmon: *component
                cloudmux: *component
                cloudnet: *component
                cloudproxy: *component
                devtool: *component
                echartsSSR: *component
                esxiagent: *component
                extdb: *component
                glance: *component
                hostagent: *component
                hostdeployer: *component
                hostimage: *component
                itsm: *component
                kubeserver: *component
                lbagent: *component
                logger: *component
                meter: *component
                monitor: *component
                notify: *component
                onecloudServiceOperator: *component
                ovnNorth: *component
                regionDNS: *component
                regionServer: *component
                report: *component
                s3gateway: *component
                scheduledtask: *component
                scheduler: *component
                suggestion: *component
                telegraf: *component
                victoriaMetrics: *component
                vpcAgent: *component
                web: *component
                webconsole: *component
                yunionagent: *component
                yunionconf: *component
            status:
              description: Also has an entry for each Deployment, and for etcd and the monitor stack.
              type: object
              nullable: true
              x-kubernetes-preserve-unknown-fields: true
              properties:
                observedGeneration: {type: integer}
                conditions: *objects
                takeOver:
                  description: The changes that were found at take-over, and wait for approval.
                  type: object
                  properties: {held: *objects}
