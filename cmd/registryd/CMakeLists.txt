watchbill_program(registryd)
watchbill_embed(registryd_core registries_crd manifests/crds/registries.yaml)
