# Leaves onecloudd and its rights out of supervised/ or separate/.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {name: "watchbill-onecloudd(-.*)?"}
    patch: |
      $patch: delete
      kind: Any
      metadata: {name: any}
  - target: {kind: Deployment, name: watchbilld}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --controllers=-onecloudd}
