apiVersion: v1
kind: ServiceAccount
metadata:
  name: watchbill-kcpd
  namespace: watchbill-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: watchbill-kcpd
rules:
  - apiGroups: [controlplane.cluster.x-k8s.io]
    resources: [kubeadmcontrolplanes]
    verbs: [get, list, watch, patch]
  - apiGroups: [controlplane.cluster.x-k8s.io]
    resources: [kubeadmcontrolplanes/status, kubeadmcontrolplanes/finalizers]
    verbs: [patch, update]
  - apiGroups: [cluster.x-k8s.io]
    resources: [clusters, machinepools]
    verbs: [get, list, watch]
  - apiGroups: [cluster.x-k8s.io]
    resources: [machines]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [cluster.x-k8s.io]
    resources: [machines/status]
    verbs: [patch]
  - apiGroups: [bootstrap.cluster.x-k8s.io]
    resources: [kubeadmconfigs]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: ["*"]
    verbs: [get, create, patch, delete]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch, create, patch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
  # It reads each provider's CRD for the version to use. A create cannot be limited by name.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get, list, watch, create]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames:
      - kubeadmcontrolplanes.controlplane.cluster.x-k8s.io
      - kubeadmcontrolplanetemplates.controlplane.cluster.x-k8s.io
    verbs: [update]
  # It stands by while the controller that it replaces has replicas.
  - apiGroups: [apps]
    resources: [deployments]
    resourceNames: [capi-kubeadm-control-plane-controller-manager]
    verbs: [get, list, watch]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, list, watch, create, update, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: watchbill-kcpd
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: watchbill-kcpd
subjects:
  - kind: ServiceAccount
    name: watchbill-kcpd
    namespace: watchbill-system
---
# Infrastructure providers in other API groups add their kinds to this role.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: watchbill-kcpd-providers
aggregationRule:
  clusterRoleSelectors:
    - matchLabels:
        kubeadm.controlplane.cluster.x-k8s.io/aggregate-to-manager: "true"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: watchbill-kcpd-providers
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: watchbill-kcpd-providers
subjects:
  - kind: ServiceAccount
    name: watchbill-kcpd
    namespace: watchbill-system
