# kcpd's cluster tests again, on upstream's CRDs.
file(GLOB shared_sources CONFIGURE_DEPENDS ${folder}/../kcpd/*.c)
target_sources(${target} PRIVATE ${shared_sources})
target_compile_definitions(${target} PRIVATE UPSTREAM_CRDS)
add_dependencies(${target} kcpd standin_kubelet)
