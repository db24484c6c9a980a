# One pod, in which watchbilld runs every controller. See docs/installing.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - watchbilld.yaml
components:
  - ../common
labels:
  - pairs: {app.kubernetes.io/part-of: watchbill, watchbill.dev/way: supervised}
# A pod has one account, so watchbilld's takes the place of the daemons' own.
patches:
  - target: {kind: ServiceAccount, name: watchbill-.*}
    patch: |
      $patch: delete
      kind: ServiceAccount
      metadata: {name: any}
  - target: {kind: ClusterRoleBinding|RoleBinding}
    patch: |
      - {op: replace, path: /subjects/0/name, value: watchbilld}
# With bindings of its own, it keeps its rights while separate/ is applied beside it.
transformers:
  - |
    apiVersion: builtin
    kind: SuffixTransformer
    metadata: {name: bindings}
    suffix: -supervised
    fieldSpecs:
      - {kind: ClusterRoleBinding, path: metadata/name}
      - {kind: RoleBinding, path: metadata/name}
