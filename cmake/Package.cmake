# What is installed beside the programs, and the Debian package of it all.
install(DIRECTORY manifests DESTINATION share/watchbill USE_SOURCE_PERMISSIONS)
install(DIRECTORY manifests/systemd/ DESTINATION lib/systemd/system FILES_MATCHING REGEX "\\.(service|path)$")
install(PROGRAMS manifests/systemd/watchbill-run-upgrade DESTINATION sbin)
install(DIRECTORY docs/ DESTINATION share/doc/watchbill)
install(FILES LICENSE DESTINATION share/doc/watchbill RENAME copyright)

# The daemons' man pages are made from their --help, so the two cannot differ.
find_program(HELP2MAN help2man)
if(HELP2MAN AND NOT WATCHBILL_SANITIZE)
    get_property(daemons GLOBAL PROPERTY WATCHBILL_PROGRAMS)
    list(FILTER daemons EXCLUDE REGEX "^kubectl")
    file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/man)
    foreach(daemon IN LISTS daemons)
        set(page ${CMAKE_BINARY_DIR}/man/${daemon}.1.gz)
        add_custom_command(OUTPUT ${page}
            COMMAND ${PROJECT_SOURCE_DIR}/man/make-page ${page} ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:${daemon}>
            DEPENDS ${daemon} man/make-page man/daemon.h2m VERBATIM)
        list(APPEND pages ${page})
    endforeach()
    add_custom_target(man_pages ALL DEPENDS ${pages})
    install(FILES ${pages} DESTINATION share/man/man1)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME watchbill)
set(CPACK_PACKAGE_CONTACT "The Watchbill project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Six small Kubernetes controllers and their supervisor")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Holds the daemons, watchbilld, the kubectl plugin, the manifests, and the
systemd units of watchbilld and of node upgrades. No unit is enabled.")
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_STRIP_FILES ON)
# Written out, because dpkg-shlibdeps cannot read a cross build. scripts/check-install compares it with the programs.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.36), libcurl4 (>= 7.88), libcjson1 (>= 1.7.15), libyaml-0-2, libssl3, \
libsystemd0 (>= 252), libmicrohttpd12 (>= 0.9.75), libnghttp2-14 (>= 1.52), libwslay1, libmariadb3, ca-certificates")
include(CPack)
