# upgraded's agent on every node. It writes to the host as root, which watchbill-system forbids, so it has a namespace
# of its own. The namespace containership-core must exist. See docs/upgraded-agent.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - agent.yaml
  - rbac.yaml
labels:
  - pairs: {app.kubernetes.io/part-of: watchbill}
patches:
  - target: {kind: ServiceAccount}
    patch: |
      - {op: replace, path: /metadata/namespace, value: watchbill-agent}
  - target: {kind: ClusterRoleBinding|RoleBinding}
    patch: |
      - {op: replace, path: /subjects/0/namespace, value: watchbill-agent}
