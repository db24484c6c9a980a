# A Cloudpods platform. Nothing is installed until you fill in spec.mysql.
# It also needs the account of ../optional/onecloud-operator-account.yaml in its namespace.
apiVersion: v1
kind: Namespace
metadata:
  name: onecloud-example
---
apiVersion: onecloud.yunion.io/v1alpha1
kind: OnecloudCluster
metadata:
  name: default
  namespace: onecloud-example
spec:
  productVersion: FullStack
  version: v3.11.0
  loadBalancerEndpoint: cloud.example.com
  mysql:
    host: ""
    password: ""
