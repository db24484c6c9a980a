# A control plane of three Machines. It needs Cluster API, an infrastructure provider with this template, and a Cluster
# whose spec.controlPlaneRef names it.
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  name: example
  namespace: default
spec:
  replicas: 3
  version: v1.34.3
  machineTemplate:
    spec:
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DockerMachineTemplate, name: example}
  kubeadmConfigSpec:
    clusterConfiguration:
      apiServer:
        certSANs: [localhost]
