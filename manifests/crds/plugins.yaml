apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: plugins.containership.io
  labels:
    containership.io/managed: "true"
  annotations:
    watchbill.dev/schema-revision: "1"
spec:
  group: containership.io
  scope: Namespaced
  names:
    kind: Plugin
    listKind: PluginList
    plural: plugins
    singular: plugin
    shortNames: [plgn]
  versions:
    - name: v3
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Type, type: string, jsonPath: .spec.type}
        - {name: Version, type: string, jsonPath: .spec.version}
        - {name: Applied, type: string, jsonPath: .status.appliedVersion}
        - {name: Objects, type: integer, jsonPath: .status.objects}
        - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
        - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].reason'}
        - {name: Message, type: string, priority: 1, jsonPath: '.status.conditions[?(@.type=="Ready")].message'}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: >-
            A set of objects that cloudsyncd fetches from its source under this object's name, and keeps applied.
            Only Plugins in the namespace containership-core are served.
          type: object
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              nullable: true
              properties:
                version:
                  description: The plugin's Jobs run once each time this changes.
                  type: string
                  nullable: true
                suspend:
                  description: While true, nothing of the plugin is applied, repaired or pruned.
                  type: boolean
                  nullable: true
                type: {type: string, nullable: true}
                implementation: {type: string, nullable: true}
                id: {type: string, nullable: true}
                description: {type: string, nullable: true}
                added_at: {type: string, nullable: true}
                created_at: {type: string, nullable: true}
                updated_at: {type: string, nullable: true}
            status:
              type: object
              properties:
                observedGeneration: {type: integer, format: int64}
                appliedVersion:
                  description: The last version whose objects were all applied and whose Jobs all completed.
                  type: string
                objects:
                  description: How many objects the inventory records.
                  type: integer
                conditions:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status]
                    properties:
                      type: {type: string}
                      status: {type: string, enum: ["True", "False", Unknown]}
                      reason: {type: string}
                      message: {type: string}
                      observedGeneration: {type: integer, format: int64}
                      lastTransitionTime: {type: string, format: date-time}
