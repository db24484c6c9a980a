watchbill_program(tappd)
watchbill_embed(tappd_core tapps_crd manifests/crds/tapps.yaml)
