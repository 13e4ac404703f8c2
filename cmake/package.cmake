# The Debian package: `cmake --build build --target package`.

# Debian's own places for these two. dpkg keeps the edits of a file that conffiles lists.
install(FILES deploy/tidemark.yaml DESTINATION /etc/tidemark COMPONENT debian EXCLUDE_FROM_ALL)
install(FILES ${generated}/_tidemark DESTINATION ${data}/zsh/vendor-completions
        COMPONENT debian EXCLUDE_FROM_ALL)
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} tidemark Unspecified /
                                 ${PROJECT_BINARY_DIR} tidemark debian /)

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/package_modes.cmake)
set(CPACK_PACKAGE_CONTACT "Tidemark maintainers" CACHE STRING "The package's Maintainer field")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Tidemark watches the Events of many Kubernetes clusters, folds repeats into
series, and keeps them after the clusters have forgotten them. It serves a web
page, an HTTP API and Prometheus metrics.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ca-certificates, init-system-helpers")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
file(GLOB CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/deploy/debian/*)
include(CPack)
