watchbill_embed(${target} crew_crd tests/programs/sampled/crd.yaml)
