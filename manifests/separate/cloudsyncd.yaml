apiVersion: apps/v1
kind: Deployment
metadata:
  name: watchbill-cloudsyncd
  namespace: watchbill-system
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: cloudsyncd}
  template:
    metadata:
      labels: {app.kubernetes.io/name: cloudsyncd}
    spec:
      serviceAccountName: watchbill-cloudsyncd
      containers:
        - name: watchbill
          command: [cloudsyncd]
          envFrom:
            - secretRef: {name: watchbill-cloud, optional: true}
          resources:
            requests: {cpu: 10m, memory: 24Mi}
            limits: {memory: 256Mi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: watchbill-cloudsyncd
  namespace: watchbill-system
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: cloudsyncd}
