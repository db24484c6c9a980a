apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: registries.containership.io
  labels:
    containership.io/managed: "true"
  annotations:
    watchbill.dev/schema-revision: "1"
spec:
  group: containership.io
  scope: Namespaced
  names:
    kind: Registry
    listKind: RegistryList
    plural: registries
    singular: registry
    shortNames: [reg]
  versions:
    - name: v3
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Provider, type: string, jsonPath: .spec.provider}
        - {name: Server, type: string, jsonPath: .spec.serveraddress}
        - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
        - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].reason'}
        - {name: Synced, type: integer, jsonPath: .status.readyNamespaces}
        - {name: Namespaces, type: integer, jsonPath: .status.namespaces}
        - {name: Expires, type: string, priority: 1, jsonPath: .status.tokenExpires}
        - {name: Message, type: string, priority: 1, jsonPath: '.status.conditions[?(@.type=="Ready")].message'}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: >-
            An image registry whose pull Secret registryd keeps in every selected namespace, under this object's name.
            Only Registries in the namespace containership-core are served.
          type: object
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              nullable: true
              properties:
                provider:
                  description: >-
                    amazon_ec2_registry or google_registry. Any other value, such as dockerhub, azure, quay or private,
                    means a user name and a password.
                  type: string
                  nullable: true
                serveraddress:
                  description: The registry's host, as images name it. Optional for dockerhub and amazon_ec2_registry.
                  type: string
                  nullable: true
                credentialsSecretRef:
                  description: A Secret in this namespace with the keys of `credentials`. It takes their place.
                  type: object
                  nullable: true
                  required: [name]
                  properties:
                    name: {type: string, minLength: 1, maxLength: 253}
                credentials:
                  description: >-
                    username and password; or aws_access_key_id, aws_secret_access_key, region and aws_session_token;
                    or the fields of a Google key file. Whoever may read this object sees them.
                  type: object
                  nullable: true
                  additionalProperties: {type: string, nullable: true}
                authToken:
                  description: A ready-made token. It is used only when the credentials give none.
                  type: object
                  nullable: true
                  properties:
                    token: {type: string, nullable: true}
                    endpoint: {type: string, nullable: true}
                    type: {type: string, nullable: true}
                    expires: {type: string, nullable: true}
                namespaceSelector:
                  description: The namespaces that get the pull Secret. All, if it is unset or empty.
                  type: object
                  nullable: true
                  x-kubernetes-map-type: atomic
                  properties:
                    matchLabels:
                      type: object
                      additionalProperties: {type: string}
                    matchExpressions:
                      type: array
                      items:
                        type: object
                        required: [key, operator]
                        properties:
                          key: {type: string}
                          operator: {type: string}
                          values:
                            type: array
                            items: {type: string}
                serviceAccounts:
                  description: The ServiceAccounts that name the pull Secret, besides `containership`. "*" is all.
                  type: array
                  nullable: true
                  items: {type: string, pattern: '^(\*|[a-z0-9]([-.a-z0-9]*[a-z0-9])?)$'}
                secretTemplate:
                  description: Labels and annotations for every copy of the pull Secret.
                  type: object
                  nullable: true
                  properties:
                    labels:
                      type: object
                      additionalProperties: {type: string}
                    annotations:
                      type: object
                      additionalProperties: {type: string}
                # The cloud's own records, which registryd does not read.
                id: {type: string, nullable: true}
                added_at: {type: string, nullable: true}
                created_at: {type: string, nullable: true}
                updated_at: {type: string, nullable: true}
                description: {type: string, nullable: true}
                organization_id: {type: string, nullable: true}
                email: {type: string, nullable: true}
                owner: {type: string, nullable: true}
            status:
              type: object
              properties:
                observedGeneration: {type: integer, format: int64}
                namespaces:
                  description: How many namespaces are selected.
                  type: integer
                readyNamespaces:
                  description: How many of them have the current pull Secret, named by their ServiceAccounts.
                  type: integer
                tokenExpires: {type: string, format: date-time}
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
                shards:
                  description: What each shard found in its namespaces. The totals are their sums.
                  type: array
                  items:
                    type: object
                    properties:
                      shard: {type: integer}
                      of: {type: integer}
                      observedGeneration: {type: integer, format: int64}
                      namespaces: {type: integer}
                      readyNamespaces: {type: integer}
                      blockedNamespaces: {type: integer}
                      problems:
                        description: Those of the first five blocked namespaces.
                        type: array
                        items:
                          type: object
                          properties:
                            namespace: {type: string}
                            reason: {type: string}
                            message: {type: string}
