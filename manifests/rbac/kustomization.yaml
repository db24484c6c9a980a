# Each daemon's account and role. The opt-in rights in this folder are left out.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - registryd.yaml
  - tappd.yaml
  - upgraded.yaml
  - cloudsyncd.yaml
  - kcpd.yaml
  - onecloudd.yaml
