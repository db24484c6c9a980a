apiVersion: v1
kind: ServiceAccount
metadata:
  name: watchbill-onecloudd
  namespace: watchbill-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: watchbill-onecloudd
rules:
  - apiGroups: [onecloud.yunion.io]
    resources: [onecloudclusters]
    verbs: [get, list, watch, patch]
  - apiGroups: [onecloud.yunion.io]
    resources: [onecloudclusters/status]
    verbs: [patch]
  # Its objects block the deletion of their owner.
  - apiGroups: [onecloud.yunion.io]
    resources: [onecloudclusters/finalizers]
    verbs: [update]
  - apiGroups: [apps]
    resources: [deployments, daemonsets]
    verbs: [get, list, watch, create, patch, delete]
  # The status shows the images of the monitor stack.
  - apiGroups: [apps]
    resources: [statefulsets]
    verbs: [list]
  - apiGroups: [batch]
    resources: [cronjobs]
    verbs: [list, watch, create, patch, delete]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses]
    verbs: [list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [services, pods]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, watch, create, patch]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, create, patch]
  # Only the claims of etcd's former members are deleted.
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [list, create, delete]
  - apiGroups: [""]
    resources: [serviceaccounts]
    resourceNames: [onecloud-operator]
    verbs: [get]
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
  # Its own CRD. A create cannot be limited by name.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [create]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: [onecloudclusters.onecloud.yunion.io]
    verbs: [get, list, watch, update]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, list, watch, create, update, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: watchbill-onecloudd
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: watchbill-onecloudd
subjects:
  - kind: ServiceAccount
    name: watchbill-onecloudd
    namespace: watchbill-system
