target_link_libraries(${target} PRIVATE ${WSLAY_LIBRARY})
