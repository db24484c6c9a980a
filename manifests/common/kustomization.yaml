# What supervised/ and separate/ share: the namespace, the roles, and the settings of every pod.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - namespace.yaml
  - ../rbac
patches:
  - path: pod.yaml
    target: {kind: Deployment}
