apiVersion: apps/v1
kind: Deployment
metadata:
  name: watchbill-kcpd
  namespace: watchbill-system
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: kcpd}
  template:
    metadata:
      labels: {app.kubernetes.io/name: kcpd}
    spec:
      serviceAccountName: watchbill-kcpd
      containers:
        - name: watchbill
          command: [kcpd]
          args: [--shards=3]
          resources:
            requests: {cpu: 10m, memory: 40Mi}
            limits: {memory: 256Mi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: watchbill-kcpd
  namespace: watchbill-system
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: kcpd}
