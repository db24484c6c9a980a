apiVersion: v1
kind: ServiceAccount
metadata:
  name: watchbill-upgraded
  namespace: watchbill-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: watchbill-upgraded
rules:
  # The original's progress is in spec.status.
  - apiGroups: [provision.containership.io]
    resources: [clusterupgrades]
    verbs: [list, watch, patch]
  - apiGroups: [provision.containership.io]
    resources: [clusterupgrades/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, watch, patch]
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [pods/eviction]
    verbs: [create]
  # The agents' reports are Events.
  - apiGroups: [""]
    resources: [events]
    verbs: [list, watch, create, patch]
  - apiGroups: [""]
    resources: [namespaces]
    resourceNames: [containership-core]
    verbs: [list, watch]
  # Its own CRD. A create cannot be limited by name.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [create]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: [clusterupgrades.provision.containership.io]
    verbs: [get, list, watch, update]
  # It stands by while the controller that it replaces has replicas.
  - apiGroups: [apps]
    resources: [deployments]
    resourceNames: [cloud-coordinator]
    verbs: [get, list, watch]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, list, watch, create, update, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: watchbill-upgraded
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: watchbill-upgraded
subjects:
  - kind: ServiceAccount
    name: watchbill-upgraded
    namespace: watchbill-system
