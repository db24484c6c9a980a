# Every node holds this identity, so it can change no object. The namespace containership-core must exist.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: watchbill-upgraded-agent
  namespace: watchbill-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: watchbill-upgraded-agent
  namespace: containership-core
rules:
  - apiGroups: [provision.containership.io]
    resources: [clusterupgrades]
    verbs: [list, watch]
  # Its reports.
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  # Only for scripts from a ConfigMap.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get]
  # Only for --authorized-keys.
  - apiGroups: [containership.io]
    resources: [users]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: watchbill-upgraded-agent
  namespace: containership-core
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: watchbill-upgraded-agent
subjects:
  - kind: ServiceAccount
    name: watchbill-upgraded-agent
    namespace: watchbill-system
---
# Only for scripts from the cloud, which knows a Node by one of its labels.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: watchbill-upgraded-agent
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: watchbill-upgraded-agent
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: watchbill-upgraded-agent
subjects:
  - kind: ServiceAccount
    name: watchbill-upgraded-agent
    namespace: watchbill-system
