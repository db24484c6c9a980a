# watchbill_program(NAME [LIBRARIES lib...])
# Builds bin/NAME from the sources below the current folder. All but main.c form the library NAME_core, which unit
# tests link.
function(watchbill_program name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" LIBRARIES)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
    list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.c)
    add_library(${name}_core STATIC ${sources})
    target_include_directories(${name}_core PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
    target_link_libraries(${name}_core PUBLIC watchbill ${arg_LIBRARIES})
    add_executable(${name} main.c)
    target_link_libraries(${name} PRIVATE ${name}_core)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
    install(TARGETS ${name} RUNTIME DESTINATION bin)
    set_property(GLOBAL APPEND PROPERTY WATCHBILL_PROGRAMS ${name})
endfunction()

# watchbill_embed(TARGET SYMBOL FILE)
# Builds FILE, relative to the project's root, into TARGET as `const char SYMBOL[]`, ended by a NUL.
function(watchbill_embed target symbol file)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded/${symbol}.c)
    add_custom_command(OUTPUT ${output}
        COMMAND ${CMAKE_COMMAND} -DSYMBOL=${symbol} -DINPUT=${PROJECT_SOURCE_DIR}/${file} -DOUTPUT=${output}
                -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
        DEPENDS ${PROJECT_SOURCE_DIR}/${file} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake VERBATIM)
    target_sources(${target} PRIVATE ${output})
endfunction()
