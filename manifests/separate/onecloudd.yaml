apiVersion: apps/v1
kind: Deployment
metadata:
  name: watchbill-onecloudd
  namespace: watchbill-system
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: onecloudd}
  template:
    metadata:
      labels: {app.kubernetes.io/name: onecloudd}
    spec:
      serviceAccountName: watchbill-onecloudd
      containers:
        - name: watchbill
          command: [onecloudd]
          args: [--shards=3]
          resources:
            requests: {cpu: 10m, memory: 24Mi}
            limits: {memory: 256Mi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: watchbill-onecloudd
  namespace: watchbill-system
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: onecloudd}
