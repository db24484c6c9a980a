# A Deployment for each controller, under its own account. See docs/installing.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - registryd.yaml
  - tappd.yaml
  - upgraded.yaml
  - cloudsyncd.yaml
  - kcpd.yaml
  - onecloudd.yaml
components:
  - ../common
labels:
  - pairs: {app.kubernetes.io/part-of: watchbill, watchbill.dev/way: separate}
