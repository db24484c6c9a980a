apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: crews.sample.watchbill.dev
  annotations:
    watchbill.dev/schema-revision: "2"
spec:
  group: sample.watchbill.dev
  scope: Namespaced
  names: {kind: Crew, plural: crews}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
