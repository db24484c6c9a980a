# Each inner list of manifests is a group, and groups are applied in order.
kind: Plugin
metadata:
  name: greeter
spec:
  type: logs
  version: 1.0.0
  manifests:
    - - apiVersion: v1
        kind: Namespace
        metadata:
          name: greeter
    - - apiVersion: v1
        kind: ServiceAccount
        metadata:
          name: greeter
          namespace: greeter
      - apiVersion: v1
        kind: ConfigMap
        metadata:
          name: greeting
          namespace: greeter
        data:
          text: Hello from a folder
