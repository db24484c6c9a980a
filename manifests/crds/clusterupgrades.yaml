apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterupgrades.provision.containership.io
  labels:
    containership.io/managed: "true"
  annotations:
    watchbill.dev/schema-revision: "1"
spec:
  group: provision.containership.io
  scope: Namespaced
  names:
    kind: ClusterUpgrade
    listKind: ClusterUpgradeList
    plural: clusterupgrades
    singular: clusterupgrade
    shortNames: [cup]
  versions:
    - name: v3
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Target, type: string, jsonPath: .spec.targetVersion}
        - {name: Phase, type: string, jsonPath: .status.phase}
        - {name: Reason, type: string, jsonPath: .status.reason}
        - {name: Node, type: string, jsonPath: .spec.status.currentNode}
        - {name: Upgraded, type: integer, jsonPath: .status.upgradedNodes}
        - {name: Failed, type: integer, jsonPath: .status.failedNodes}
        - {name: Waiting, type: integer, jsonPath: .status.waitingNodes}
        - {name: Message, type: string, priority: 1, jsonPath: .status.message}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: >-
            An upgrade of the Nodes labelled containership.io/managed=true, control plane first. It is accepted only
            from the namespace containership-core. Whoever may create one there gets root on every node.
          type: object
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              x-kubernetes-validations:
                # They name the script, so a change would run another on the current node.
                - message: id and targetVersion cannot change while the upgrade is in progress; create a new upgrade
                  rule: >-
                    !has(oldSelf.status) || !has(oldSelf.status.clusterStatus) ||
                    oldSelf.status.clusterStatus != 'InProgress' ||
                    ((has(self.id) ? self.id : '') == (has(oldSelf.id) ? oldSelf.id : '') &&
                    (has(self.targetVersion) ? self.targetVersion : '') ==
                    (has(oldSelf.targetVersion) ? oldSelf.targetVersion : ''))
              properties:
                id:
                  description: Part of the script's file name. Up to 128 letters, digits and ._- (default the UID).
                  type: string
                type:
                  description: Must be kubernetes.
                  type: string
                addedAt: {type: string}
                description: {type: string}
                targetVersion:
                  description: Such as v1.34.3. Without a suffix, it also matches a vendor's build of that release.
                  type: string
                labelSelector:
                  description: Narrows the Nodes. All entries must match.
                  type: array
                  nullable: true
                  items:
                    type: object
                    properties:
                      label: {type: string}
                      operator:
                        description: One of =, ==, !=, in, notin, exists, !, gt and lt.
                        type: string
                      value: {type: array, nullable: true, items: {type: string}}
                nodeTimeoutSeconds:
                  description: How long a node has to be Ready at the target. 0 or unset is 1800.
                  type: integer
                scriptRef:
                  description: A ConfigMap in containership-core that holds the script. Unset, agents ask the cloud.
                  type: object
                  properties:
                    name: {type: string}
                    key:
                      description: May be left out if the ConfigMap has one key.
                      type: string
                drain:
                  description: If present, even empty, each node is cordoned and its pods are evicted first.
                  type: object
                  properties:
                    timeoutSeconds:
                      description: After this long the node fails and is uncordoned. 0 or unset is 600.
                      type: integer
                workerConcurrency:
                  description: How many workers may be out at once, up to 500. 0 or unset is 1.
                  type: integer
                maxFailedWorkers:
                  description: The upgrade halts once more workers than this have failed. Unset is no limit.
                  type: integer
                window:
                  description: When nodes may start. One that has started is never interrupted.
                  type: object
                  properties:
                    start:
                      description: HH:MM.
                      type: string
                    end:
                      description: HH:MM; on the next day unless it is after start.
                      type: string
                    days:
                      description: The days on which the window opens, such as Sat (default all).
                      type: array
                      items: {type: string}
                    utcOffset:
                      description: Such as +02:00 (default UTC).
                      type: string
                paused:
                  description: No further node starts while this is true.
                  type: boolean
                force:
                  description: Skips the checks of version skew and of the other control plane nodes' health.
                  type: boolean
                status:
                  description: The progress, as Containership's clients and agents read it. Written by upgraded.
                  type: object
                  properties:
                    clusterStatus: {type: string}
                    currentNode: {type: string}
                    currentStartTime: {type: string}
                    nodeStatuses:
                      type: object
                      nullable: true
                      x-kubernetes-map-type: atomic
                      additionalProperties: {type: string}
            status:
              type: object
              properties:
                observedGeneration: {type: integer, format: int64}
                phase:
                  description: Pending, InProgress, Success or Failed.
                  type: string
                reason: {type: string}
                message: {type: string}
                upgradedNodes: {type: integer}
                failedNodes: {type: integer}
                waitingNodes: {type: integer}
                nodes:
                  description: The nodes that are being worked on, have failed or were deleted, by name.
                  type: object
                  x-kubernetes-map-type: atomic
                  additionalProperties:
                    type: object
                    properties:
                      phase:
                        description: Draining, InProgress, Success, Failed or Deleted.
                        type: string
                      since: {type: string, format: date-time}
                      controlPlane: {type: boolean}
                      reason: {type: string}
                      message: {type: string}
                unreportedNodes:
                  description: The finished nodes of which the cloud has not been told yet, by name.
                  type: object
                  x-kubernetes-map-type: atomic
                  additionalProperties:
                    type: object
                    properties:
                      id: {type: string}
                      since: {type: string, format: date-time}
                conditions:
                  description: Accepted, Progressing, Complete and Failed.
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
