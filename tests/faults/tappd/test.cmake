add_executable(tappd_unguarded ${PROJECT_SOURCE_DIR}/cmd/tappd/main.c faults/unguarded.c)
target_link_libraries(tappd_unguarded PRIVATE tappd_core)
target_link_options(tappd_unguarded PRIVATE LINKER:--wrap=kube_request_render,--wrap=guard_check)
add_dependencies(${target} tappd_unguarded)
