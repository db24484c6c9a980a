apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tapps.apps.tkestack.io
  annotations:
    watchbill.dev/schema-revision: "1"
spec:
  group: apps.tkestack.io
  scope: Namespaced
  preserveUnknownFields: false
  names:
    kind: TApp
    listKind: TAppList
    plural: tapps
    singular: tapp
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
        scale:
          specReplicasPath: .spec.replicas
          statusReplicasPath: .status.replicas
          labelSelectorPath: .status.scaleLabelSelector
      additionalPrinterColumns:
        - {name: Desired, type: integer, jsonPath: .spec.replicas}
        - {name: Ready, type: integer, jsonPath: .status.readyReplicas}
        - {name: Updated, type: integer, jsonPath: .status.updatedReplicas}
        - {name: Status, type: string, jsonPath: .status.appStatus}
        - {name: Reason, type: string, priority: 1, jsonPath: '.status.conditions[?(@.type=="Ready")].reason'}
        - {name: Selector, type: string, priority: 1, jsonPath: .status.scaleLabelSelector}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: Numbered pods with fixed names. Each can have its own template, and can be stopped alone.
          type: object
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              properties:
                replicas:
                  description: The number of instances, killed and finished ones included. tappd serves up to 10000.
                  type: integer
                  format: int32
                  minimum: 0
                  default: 0
                selector:
                  description: The labels of its pods. If unset, the labels of `template` are saved here.
                  type: object
                  x-kubernetes-map-type: atomic
                  properties:
                    matchLabels:
                      type: object
                      additionalProperties: {type: string}
                    matchExpressions:
                      type: array
                      items:
                        type: object
                        properties:
                          key: {type: string}
                          operator: {type: string}
                          values: {type: array, items: {type: string}}
                template:
                  description: The pod template named `default`.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                templatePool:
                  description: More pod templates, by name.
                  type: object
                  additionalProperties:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                templates:
                  description: Pins an instance, by id, to the template of this name.
                  type: object
                  additionalProperties: {type: string}
                defaultTemplateName:
                  description: The template of every instance that has no pin. If unset, `default`.
                  type: string
                statuses:
                  description: An id with the value Killed has no pod until the entry is removed.
                  type: object
                  additionalProperties: {type: string}
                updateStrategy:
                  type: object
                  properties:
                    template:
                      description: >-
                        Instances of this template get a rolling update, and all others a forced one.
                        If unset, the default template.
                      type: string
                    maxUnavailable:
                      description: The budget of a rolling update, as a number or a percentage. If unset, 1.
                      x-kubernetes-int-or-string: true
                      maxLength: 16
                      x-kubernetes-validations:
                        - rule: "type(self) == int ? self >= 1 : self.matches('^0*([1-9][0-9]?|100)%$')"
                          message: must be 1 or more, or 1% to 100%
                    forceUpdate:
                      type: object
                      properties:
                        maxUnavailable:
                          description: The budget of a forced update. If unset, 100%.
                          x-kubernetes-int-or-string: true
                          maxLength: 16
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self >= 1 : self.matches('^0*([1-9][0-9]?|100)%$')"
                              message: must be 1 or more, or 1% to 100%
                    paused:
                      description: No pod is updated. Scaling goes on.
                      type: boolean
                    partition:
                      description: A rolling update leaves out the ids below this.
                      type: integer
                      format: int32
                      minimum: 0
                    resizeInPlace:
                      description: A change of CPU or memory resizes the pod instead of recreating it.
                      type: boolean
                minReadySeconds:
                  description: How long a pod must be ready before it counts as available.
                  type: integer
                  format: int32
                  minimum: 0
                revisionHistoryLimit:
                  description: How many old ControllerRevisions are kept. If unset, 10; with 0, none is made.
                  type: integer
                  format: int32
                  minimum: 0
                forceDeletePod:
                  description: A terminating pod whose node is gone or not ready is deleted at once.
                  type: boolean
                neverMigrate:
                  description: A pod that has failed or succeeded is never replaced.
                  type: boolean
                keepFinishedPods:
                  description: The pods of finished instances stay, for their logs.
                  type: boolean
                autoDeleteUnusedTemplate:
                  description: Pool entries that nothing names are removed.
                  type: boolean
                serviceName:
                  description: The pods' subdomain. With it, a pod's host name is its name.
                  type: string
                volumeClaimTemplates:
                  description: Each instance gets a claim and a volume from each of these.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                persistentVolumeClaimRetentionPolicy:
                  type: object
                  properties:
                    whenDeleted:
                      description: What becomes of the claims when the TApp is deleted. If unset, Delete.
                      type: string
                      enum: [Delete, Retain]
                    whenScaled:
                      description: What becomes of the claims of ids at or above `replicas`. If unset, Retain.
                      type: string
                      enum: [Delete, Retain]
            status:
              type: object
              properties:
                observedGeneration: {type: integer, format: int64}
                replicas:
                  description: The instances that are not NotCreated.
                  type: integer
                  format: int32
                readyReplicas:
                  description: The instances that are Running.
                  type: integer
                  format: int32
                availableReplicas:
                  description: The pods that have been ready for minReadySeconds, and are in no update.
                  type: integer
                  format: int32
                updatedReplicas:
                  description: The pods that have their template's present form.
                  type: integer
                  format: int32
                scaleLabelSelector: {type: string}
                appStatus:
                  description: Pending, Running, Succ, Failed or Killed.
                  type: string
                statuses:
                  description: The state of each instance. It is the only record of which have finished.
                  type: object
                  additionalProperties: {type: string}
                attempts:
                  description: For an instance that awaits a new pod, how many of its pods ended early in a row.
                  type: object
                  additionalProperties: {type: integer}
                currentRevision:
                  description: The last ControllerRevision that all instances reached.
                  type: string
                updateRevision:
                  description: The ControllerRevision of the present spec.
                  type: string
                conditions:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status]
                    properties:
                      type: {type: string}
                      status: {type: string}
                      reason: {type: string}
                      message: {type: string}
                      observedGeneration: {type: integer, format: int64}
                      lastTransitionTime: {type: string, format: date-time}
