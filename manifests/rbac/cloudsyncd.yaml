# What cloudsyncd needs to sync and to terminate. To install plugins it also needs cloudsyncd-plugins.yaml.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: watchbill-cloudsyncd
  namespace: watchbill-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: watchbill-cloudsyncd
rules:
  - apiGroups: [containership.io]
    resources: [registries, users, plugins]
    verbs: [list, watch, create, patch, delete]
  - apiGroups: [containership.io]
    resources: [plugins/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [namespaces]
    resourceNames: [containership-core]
    verbs: [get, list, watch]
  # Credentials and inventories. They are all in containership-core, which may not exist yet, so no Role can hold this.
  - apiGroups: [""]
    resources: [secrets, configmaps]
    verbs: [list, watch, create, patch, delete]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
  # The CRDs of what it syncs. A create cannot be limited by name.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [create]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: [plugins.containership.io, registries.containership.io, users.containership.io]
    verbs: [get, update]
  # It stands by while the controller that it replaces has replicas.
  - apiGroups: [apps]
    resources: [deployments]
    resourceNames: [cloud-coordinator]
    verbs: [get, list, watch]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, list, watch, create, update, delete]

  # The rest serves only a termination.
  - apiGroups: [""]
    resources: [namespaces]
    resourceNames: [containership-core]
    verbs: [patch]
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [list, delete]
  - apiGroups: [""]
    resources: [serviceaccounts]
    verbs: [list, patch, delete]
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, patch]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get, list, delete]
  # A namespace that holds one of these is spared.
  - apiGroups: [apps.tkestack.io]
    resources: [tapps]
    verbs: [list]
  - apiGroups: [controlplane.cluster.x-k8s.io]
    resources: [kubeadmcontrolplanes]
    verbs: [list]
  - apiGroups: [cluster.x-k8s.io]
    resources: [clusters, machines]
    verbs: [list]
  - apiGroups: [onecloud.yunion.io]
    resources: [onecloudclusters]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: watchbill-cloudsyncd
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: watchbill-cloudsyncd
subjects:
  - kind: ServiceAccount
    name: watchbill-cloudsyncd
    namespace: watchbill-system
