watchbill_program(kubectl-watchbill)

# kubectl looks for this on the PATH, so it goes beside the plugin, also in the build folder.
configure_file(kubectl_complete-watchbill ${CMAKE_BINARY_DIR}/bin/kubectl_complete-watchbill COPYONLY)
install(PROGRAMS kubectl_complete-watchbill DESTINATION bin)
install(FILES completion.sh DESTINATION share/bash-completion/completions RENAME kubectl-watchbill)
install(FILES kubectl-watchbill.1 DESTINATION share/man/man1)
