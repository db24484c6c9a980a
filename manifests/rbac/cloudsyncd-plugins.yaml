# Lets cloudsyncd install plugins. A plugin may hold any object, roles and bindings included, so this is as strong as
# cluster-admin, and whoever controls the source controls the cluster. Leave it out to sync only Registries and Users,
# or narrow it to the kinds that your plugins hold. See docs/cloudsyncd-plugins.md.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: watchbill-cloudsyncd-plugins
rules:
  - apiGroups: ["*"]
    resources: ["*"]
    verbs: [get, list, create, patch, delete]
  # Without these it could grant a plugin only the rights that it has itself.
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, clusterroles]
    verbs: [bind, escalate]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: watchbill-cloudsyncd-plugins
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: watchbill-cloudsyncd-plugins
subjects:
  - kind: ServiceAccount
    name: watchbill-cloudsyncd
    namespace: watchbill-system
  # Its account in manifests/supervised, which all daemons share.
  - kind: ServiceAccount
    name: watchbilld
    namespace: watchbill-system
