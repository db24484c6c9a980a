apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: users.containership.io
  labels:
    containership.io/managed: "true"
  annotations:
    watchbill.dev/schema-revision: "1"
spec:
  group: containership.io
  scope: Namespaced
  names:
    kind: User
    listKind: UserList
    plural: users
    singular: user
    shortNames: [usr]
  versions:
    - name: v3
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: User, type: string, jsonPath: .spec.name}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: >-
            Someone whose SSH keys the node agent may write to each node. Only Users in the namespace containership-core
            are read.
          type: object
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              nullable: true
              properties:
                id: {type: string, nullable: true}
                name: {type: string, nullable: true}
                avatar_url: {type: string, nullable: true}
                added_at: {type: string, nullable: true}
                ssh_keys:
                  type: array
                  nullable: true
                  items:
                    type: object
                    properties:
                      id: {type: string, nullable: true}
                      name: {type: string, nullable: true}
                      fingerprint: {type: string, nullable: true}
                      key:
                        description: The key's type, a space, and the key.
                        type: string
                        nullable: true
