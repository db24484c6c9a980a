apiVersion: apps/v1
kind: Deployment
metadata:
  name: watchbill-upgraded
  namespace: watchbill-system
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: upgraded}
  template:
    metadata:
      labels: {app.kubernetes.io/name: upgraded}
    spec:
      serviceAccountName: watchbill-upgraded
      containers:
        - name: watchbill
          command: [upgraded]
          envFrom:
            - secretRef: {name: watchbill-cloud, optional: true}
          resources:
            requests: {cpu: 10m, memory: 24Mi}
            limits: {memory: 128Mi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: watchbill-upgraded
  namespace: watchbill-system
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: upgraded}
