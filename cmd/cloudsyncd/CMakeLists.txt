watchbill_program(cloudsyncd)
foreach(plural plugins registries users)
    watchbill_embed(cloudsyncd_core ${plural}_crd manifests/crds/${plural}.yaml)
endforeach()
