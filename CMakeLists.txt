cmake_minimum_required(VERSION 3.25)
project(Watchbill VERSION 0.1.0 LANGUAGES C)

option(WATCHBILL_TESTS "Build the tests when Criterion is installed" ON)
option(WATCHBILL_FUZZ "Build tests/fuzz with libFuzzer; needs Clang" OFF)
set(WATCHBILL_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")

include(cmake/Compiler.cmake)
include(cmake/Programs.cmake)

add_subdirectory(common)
file(GLOB programs CONFIGURE_DEPENDS cmd/*/CMakeLists.txt supervisor/CMakeLists.txt)
foreach(program IN LISTS programs)
    cmake_path(GET program PARENT_PATH folder)
    add_subdirectory(${folder})
endforeach()

pkg_check_modules(CRITERION QUIET IMPORTED_TARGET criterion)
if(WATCHBILL_TESTS AND CRITERION_FOUND)
    enable_testing()
    add_subdirectory(tests)
endif()

include(cmake/Package.cmake)
