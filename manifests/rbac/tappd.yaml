apiVersion: v1
kind: ServiceAccount
metadata:
  name: watchbill-tappd
  namespace: watchbill-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: watchbill-tappd
rules:
  - apiGroups: [apps.tkestack.io]
    resources: [tapps]
    verbs: [get, list, watch, patch]
  - apiGroups: [apps.tkestack.io]
    resources: [tapps/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [pods, persistentvolumeclaims]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [pods/status, pods/resize]
    verbs: [patch]
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, watch]
  - apiGroups: [apps]
    resources: [controllerrevisions]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
  # Its own CRD. A create cannot be limited by name.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [create]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: [tapps.apps.tkestack.io]
    verbs: [get, list, watch, update]
  # It stands by while the controller that it replaces has replicas.
  - apiGroups: [apps]
    resources: [deployments]
    resourceNames: [tapp-controller]
    verbs: [get, list, watch]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, list, watch, create, update, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: watchbill-tappd
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: watchbill-tappd
subjects:
  - kind: ServiceAccount
    name: watchbill-tappd
    namespace: watchbill-system
