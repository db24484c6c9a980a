# The account that some pods of a Cloudpods platform run as: region, kubeserver, telegraf, autoupdate, yunionagent and
# the service operator. onecloudd itself does not use it.
# It is an administrator of the whole cluster, because kubeserver installs add-ons with it. So no kustomization
# includes this file: apply it yourself, with the platform's namespace in both places.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: onecloud-operator
  namespace: onecloud
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: onecloud-operator
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: cluster-admin
subjects:
  - kind: ServiceAccount
    name: onecloud-operator
    namespace: onecloud
