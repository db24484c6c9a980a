# Only the fields that kcpd checks are spelled out. All others are kept as they are.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kubeadmcontrolplanes.controlplane.cluster.x-k8s.io
  labels:
    cluster.x-k8s.io/v1beta2: v1beta2
    clusterctl.cluster.x-k8s.io: ""
  annotations:
    watchbill.dev/schema-revision: "1"
spec:
  group: controlplane.cluster.x-k8s.io
  scope: Namespaced
  names:
    kind: KubeadmControlPlane
    listKind: KubeadmControlPlaneList
    plural: kubeadmcontrolplanes
    singular: kubeadmcontrolplane
    shortNames: [kcp]
    categories: [cluster-api]
  versions:
    - name: v1beta1
      served: false
      storage: false
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
    - name: v1beta2
      served: true
      storage: true
      subresources:
        status: {}
        scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas, labelSelectorPath: .status.selector}
      additionalPrinterColumns:
        - {name: Available, type: string, jsonPath: '.status.conditions[?(@.type=="Available")].status'}
        - {name: Desired, type: integer, jsonPath: .spec.replicas}
        - {name: Current, type: integer, jsonPath: .status.replicas}
        - {name: Ready, type: integer, jsonPath: .status.readyReplicas}
        - {name: Up-to-date, type: integer, jsonPath: .status.upToDateReplicas}
        - {name: Version, type: string, jsonPath: .spec.version}
        - {name: Blocked, type: string, jsonPath: '.status.conditions[?(@.type=="Blocked")].reason'}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          type: object
          description: The control plane of a kubeadm cluster, as a set of Machines.
          required: [spec]
          properties:
            spec:
              type: object
              required: [version, machineTemplate]
              x-kubernetes-preserve-unknown-fields: true
              x-kubernetes-validations:
                - message: replicas must be odd unless etcd is external
                  rule: >-
                    self.replicas % 2 == 1 || self.?kubeadmConfigSpec.?clusterConfiguration.?etcd.?external.hasValue()
                - message: maxSurge 0 needs at least 3 replicas
                  rule: >-
                    self.replicas >= 3 ||
                    !(self.?rollout.?strategy.?rollingUpdate.?maxSurge.orValue(1) in [dyn(0), dyn('0')])
                - message: etcd cannot change between local and external
                  rule: >-
                    self.?kubeadmConfigSpec.?clusterConfiguration.?etcd.?external.hasValue() ==
                    oldSelf.?kubeadmConfigSpec.?clusterConfiguration.?etcd.?external.hasValue()
                # The server takes a comparison of optional strings for boundless, but not one of lists.
                - message: clusterConfiguration.controlPlaneEndpoint cannot change
                  rule: >-
                    [self.?kubeadmConfigSpec.?clusterConfiguration.?controlPlaneEndpoint.orValue('')] ==
                    [oldSelf.?kubeadmConfigSpec.?clusterConfiguration.?controlPlaneEndpoint.orValue('')]
                - message: clusterConfiguration.certificatesDir cannot change
                  rule: >-
                    [self.?kubeadmConfigSpec.?clusterConfiguration.?certificatesDir.orValue('')] ==
                    [oldSelf.?kubeadmConfigSpec.?clusterConfiguration.?certificatesDir.orValue('')]
                - message: clusterConfiguration.caCertificateValidityPeriodDays cannot change
                  rule: >-
                    self.?kubeadmConfigSpec.?clusterConfiguration.?caCertificateValidityPeriodDays.orValue(0) ==
                    oldSelf.?kubeadmConfigSpec.?clusterConfiguration.?caCertificateValidityPeriodDays.orValue(0)
                - message: certificatesExpiryDays must be below the certificates' validity period
                  rule: >-
                    self.?rollout.?before.?certificatesExpiryDays.orValue(0) <
                    self.?kubeadmConfigSpec.?clusterConfiguration.?certificateValidityPeriodDays.orValue(365)
              properties:
                replicas: {type: integer, format: int32, default: 1, minimum: 1, maximum: 99}
                version:
                  type: string
                  description: The Kubernetes version, such as v1.34.3.
                  maxLength: 256
                  pattern: '^v?(0|[1-9][0-9]*)\.(0|[1-9][0-9]*)\.(0|[1-9][0-9]*)(-[-0-9A-Za-z.]+)?(\+[-0-9A-Za-z.]+)?$'
                  x-kubernetes-validations:
                    - message: the version may go up by one minor version at a time
                      rule: >-
                        int(self.find('[0-9]+')) * 1000 + int(self.split('.')[1]) <=
                        int(oldSelf.find('[0-9]+')) * 1000 + int(oldSelf.split('.')[1]) + 1
                machineTemplate:
                  type: object
                  required: [spec]
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    metadata:
                      type: object
                      properties:
                        labels: {type: object, additionalProperties: {type: string}}
                        annotations: {type: object, additionalProperties: {type: string}}
                    spec:
                      type: object
                      required: [infrastructureRef]
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        infrastructureRef:
                          type: object
                          required: [apiGroup, kind, name]
                          properties:
                            apiGroup: {type: string, minLength: 1}
                            kind: {type: string, minLength: 1}
                            name: {type: string, minLength: 1}
                machineNaming:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    template: {type: string, maxLength: 256, pattern: '\{\{ *\.random *\}\}'}
                remediation:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    maxRetry: {type: integer, format: int32}
                    retryPeriodSeconds: {type: integer, format: int32, minimum: 0}
                    minHealthyPeriodSeconds: {type: integer, format: int32, minimum: 0}
                rollout:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    after: {type: string, format: date-time}
                    before:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        certificatesExpiryDays: {type: integer, format: int32, minimum: 7}
                    strategy:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        type: {type: string, enum: [RollingUpdate], default: RollingUpdate}
                        rollingUpdate:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          properties:
                            maxSurge:
                              x-kubernetes-int-or-string: true
                              default: 1
                              x-kubernetes-validations:
                                - message: maxSurge must be 0 or 1
                                  rule: "type(self) == int ? self in [0, 1] : self in ['0', '1']"
                kubeadmConfigSpec:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    clusterConfiguration:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      x-kubernetes-validations:
                        - message: certificateValidityPeriodDays must not exceed the CA's period
                          rule: >-
                            self.?certificateValidityPeriodDays.orValue(0) <=
                            self.?caCertificateValidityPeriodDays.orValue(3650)
                      properties:
                        controlPlaneEndpoint: {type: string, maxLength: 512}
                        certificatesDir: {type: string, maxLength: 512}
                        certificateValidityPeriodDays: {type: integer, format: int32, minimum: 1}
                        caCertificateValidityPeriodDays: {type: integer, format: int32, minimum: 1, maximum: 36500}
                        encryptionAlgorithm: {type: string, enum: [RSA-2048, RSA-3072, RSA-4096, ECDSA-P256, ECDSA-P384]}
                        dns:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          properties:
                            imageTag: {type: string, pattern: '^v?[0-9]+\.[0-9]+\.[0-9]+([-_][-A-Za-z0-9_.]+)?$'}
                        etcd:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          x-kubernetes-validations:
                            - message: etcd is either local or external
                              rule: "!has(self.local) || !has(self.external)"
                          properties:
                            external: {type: object, x-kubernetes-preserve-unknown-fields: true}
                            local:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              properties:
                                imageTag: {type: string, pattern: '^[-A-Za-z0-9_.]+$'}
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                replicas: {type: integer, format: int32}
                selector: {type: string}
                conditions:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type]
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      type: {type: string}
