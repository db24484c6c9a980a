find_library(WSLAY_LIBRARY wslay REQUIRED)
watchbill_program(kcpd LIBRARIES ${WSLAY_LIBRARY})
watchbill_embed(kcpd_core control_plane_crd manifests/crds/kubeadmcontrolplanes.yaml)
watchbill_embed(kcpd_core control_plane_template_crd manifests/crds/kubeadmcontrolplanetemplates.yaml)
