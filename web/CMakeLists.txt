# Bundles the page and embeds it in the library tidemark_page. Writes only to the build folder.
find_program(NODE_PROGRAM NAMES node nodejs REQUIRED)
find_program(NPM_PROGRAM npm REQUIRED)

set(manifests "${CMAKE_CURRENT_SOURCE_DIR}/package.json"
              "${CMAKE_CURRENT_SOURCE_DIR}/package-lock.json")
file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS src/* static/*)

add_custom_command(
  OUTPUT packages.stamp
  COMMAND "${CMAKE_COMMAND}" -E copy ${manifests} .
  COMMAND "${NPM_PROGRAM}" ci --omit=dev --ignore-scripts --prefer-offline --no-audit --no-fund
          --no-update-notifier --loglevel=error
  COMMAND "${CMAKE_COMMAND}" -E touch packages.stamp
  DEPENDS ${manifests}
  COMMENT "Installing the page's packages"
  VERBATIM)

add_custom_command(
  OUTPUT page_files.c
  COMMAND "${NODE_PROGRAM}" "${CMAKE_CURRENT_SOURCE_DIR}/bundle.js" page_files.c
  DEPENDS "${CMAKE_CURRENT_BINARY_DIR}/packages.stamp" bundle.js tsconfig.json ${page_sources}
  COMMENT "Bundling the page"
  VERBATIM)

add_library(tidemark_page STATIC "${CMAKE_CURRENT_BINARY_DIR}/page_files.c")
target_include_directories(tidemark_page PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}/..")
