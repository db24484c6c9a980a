# A pull Secret named `example` in every namespace, used by the ServiceAccounts `containership` and `default`.
apiVersion: v1
kind: Namespace
metadata:
  name: containership-core
  labels:
    containership.io/managed: "true"
---
apiVersion: v1
kind: Secret
metadata:
  name: example-credentials
  namespace: containership-core
stringData:
  username: example-user
  password: example-password
---
apiVersion: containership.io/v3
kind: Registry
metadata:
  name: example
  namespace: containership-core
spec:
  provider: private
  serveraddress: registry.example.com
  credentialsSecretRef:
    name: example-credentials
  serviceAccounts: [default]
