# A ClusterClass makes KubeadmControlPlanes from these. kcpd itself never reads one.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kubeadmcontrolplanetemplates.controlplane.cluster.x-k8s.io
  labels:
    cluster.x-k8s.io/v1beta2: v1beta2
    clusterctl.cluster.x-k8s.io: ""
  annotations:
    watchbill.dev/schema-revision: "1"
spec:
  group: controlplane.cluster.x-k8s.io
  scope: Namespaced
  names:
    kind: KubeadmControlPlaneTemplate
    listKind: KubeadmControlPlaneTemplateList
    plural: kubeadmcontrolplanetemplates
    singular: kubeadmcontrolplanetemplate
    categories: [cluster-api]
  versions:
    - name: v1beta1
      served: false
      storage: false
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
    - name: v1beta2
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          type: object
          description: A pattern for KubeadmControlPlanes.
          properties:
            spec:
              type: object
              required: [template]
              x-kubernetes-preserve-unknown-fields: true
              properties:
                template:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  x-kubernetes-validations:
                    - message: spec.template.spec cannot change; make a new template
                      rule: "has(self.spec) == has(oldSelf.spec) && (!has(self.spec) || self.spec == oldSelf.spec)"
                  properties:
                    spec: {type: object, x-kubernetes-preserve-unknown-fields: true}
