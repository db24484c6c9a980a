apiVersion: apps/v1
kind: Deployment
metadata:
  name: watchbill-registryd
  namespace: watchbill-system
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: registryd}
  template:
    metadata:
      labels: {app.kubernetes.io/name: registryd}
    spec:
      serviceAccountName: watchbill-registryd
      containers:
        - name: watchbill
          command: [registryd]
          args: [--shards=3]
          resources:
            requests: {cpu: 10m, memory: 24Mi}
            limits: {memory: 256Mi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: watchbill-registryd
  namespace: watchbill-system
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: registryd}
