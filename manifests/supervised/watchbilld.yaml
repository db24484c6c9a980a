apiVersion: v1
kind: ServiceAccount
metadata:
  name: watchbilld
  namespace: watchbill-system
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: watchbilld
  namespace: watchbill-system
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: watchbilld}
  template:
    metadata:
      labels: {app.kubernetes.io/name: watchbilld}
    spec:
      serviceAccountName: watchbilld
      containers:
        - name: watchbill
          command: [watchbilld]
          args: ["--controllers=*"]
          envFrom:
            - secretRef: {name: watchbill-cloud, optional: true}
          resources:
            requests: {cpu: 50m, memory: 64Mi}
            limits: {memory: 512Mi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: watchbilld
  namespace: watchbill-system
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: watchbilld}
