pkg_check_modules(COMMON REQUIRED IMPORTED_TARGET libcurl libnghttp2 libcjson yaml-0.1 libssl libcrypto libsystemd
    libmicrohttpd)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(watchbill STATIC ${sources})
target_include_directories(watchbill PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(watchbill PUBLIC WATCHBILL_VERSION="${PROJECT_VERSION}")
target_link_libraries(watchbill PUBLIC PkgConfig::COMMON Threads::Threads m)
