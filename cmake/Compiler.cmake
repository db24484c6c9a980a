# Warnings, hardening and sanitizers, for every target.
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_FLAGS_RELWITHDEBINFO "-O2 -g1")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
include(CheckPIESupported)
check_pie_supported()

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Werror -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla
                    -Wno-missing-field-initializers -Wno-format-nonliteral
                    $<$<C_COMPILER_ID:GNU>:-Wno-format-truncation>
                    $<$<C_COMPILER_ID:Clang>:-Wno-error=format> # It refuses a bool for json_make's %c.
                    -fstack-protector-strong -fstack-clash-protection -ffunction-sections -fdata-sections)
add_link_options(LINKER:-z,relro,-z,now,--as-needed,--gc-sections)

if(WATCHBILL_SANITIZE)
    add_compile_options(-O1 -fsanitize=${WATCHBILL_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${WATCHBILL_SANITIZE})
else()
    add_compile_options($<$<NOT:$<CONFIG:Debug>>:-D_FORTIFY_SOURCE=2>)
endif()

if(WATCHBILL_FUZZ)
    add_compile_options(-fsanitize=fuzzer-no-link)
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
