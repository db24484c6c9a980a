apiVersion: apps/v1
kind: Deployment
metadata:
  name: watchbill-tappd
  namespace: watchbill-system
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: tappd}
  template:
    metadata:
      labels: {app.kubernetes.io/name: tappd}
    spec:
      serviceAccountName: watchbill-tappd
      containers:
        - name: watchbill
          command: [tappd]
          args: [--shards=6]
          resources:
            requests: {cpu: 20m, memory: 32Mi}
            limits: {memory: 256Mi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: watchbill-tappd
  namespace: watchbill-system
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: tappd}
