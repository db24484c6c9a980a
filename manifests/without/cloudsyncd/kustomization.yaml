# Leaves cloudsyncd and its rights out of supervised/ or separate/.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {name: "watchbill-cloudsyncd(-.*)?"}
    patch: |
      $patch: delete
      kind: Any
      metadata: {name: any}
  - target: {kind: Deployment, name: watchbilld}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --controllers=-cloudsyncd}
