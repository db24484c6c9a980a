apiVersion: v1
kind: Namespace
metadata:
  name: watchbill-agent
  labels:
    pod-security.kubernetes.io/enforce: privileged
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: watchbill-upgraded-agent
  namespace: watchbill-agent
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: upgraded-agent}
  template:
    metadata:
      labels: {app.kubernetes.io/name: upgraded-agent, app.kubernetes.io/part-of: watchbill}
    spec:
      serviceAccountName: watchbill-upgraded-agent
      enableServiceLinks: false
      nodeSelector: {kubernetes.io/os: linux}
      tolerations:
        - operator: Exists
      securityContext:
        runAsUser: 0
        runAsGroup: 0
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: watchbill
          image: localhost/watchbill:0.1.0
          command: [upgraded]
          args: [--agent]
          env:
            - {name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
          envFrom:
            - secretRef: {name: watchbill-cloud, optional: true}
          ports:
            - {name: metrics, containerPort: 8080}
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: 5m, memory: 16Mi}
            limits: {memory: 64Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            # For --authorized-keys, whose file belongs to the host's login account.
            capabilities: {drop: [ALL], add: [CHOWN, DAC_OVERRIDE, FOWNER]}
          volumeMounts:
            - {name: handover, mountPath: /etc/containership}
      volumes:
        - name: handover
          hostPath: {path: /etc/containership, type: DirectoryOrCreate}
