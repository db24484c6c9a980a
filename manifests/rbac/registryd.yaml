apiVersion: v1
kind: ServiceAccount
metadata:
  name: watchbill-registryd
  namespace: watchbill-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: watchbill-registryd
rules:
  - apiGroups: [containership.io]
    resources: [registries]
    verbs: [list, watch]
  - apiGroups: [containership.io]
    resources: [registries/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [serviceaccounts]
    verbs: [list, watch, create, patch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
  # Its own CRD. A create cannot be limited by name.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [create]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: [registries.containership.io]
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
  name: watchbill-registryd
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: watchbill-registryd
subjects:
  - kind: ServiceAccount
    name: watchbill-registryd
    namespace: watchbill-system
