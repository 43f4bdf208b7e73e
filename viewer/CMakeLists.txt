# Bundles the page with npm, in the build tree, so that the source tree stays clean.

set(CAUSAL_VIEWER ON CACHE STRING "ON bundles the viewer with npm, OFF leaves it out, and a path names a built viewer.html")
if(NOT CAUSAL_VIEWER)
  return()
endif()

set(page "${CAUSAL_SHARE_DIR}/viewer.html")
set(here "${CMAKE_CURRENT_SOURCE_DIR}")
file(MAKE_DIRECTORY "${CAUSAL_SHARE_DIR}")

if(CAUSAL_VIEWER MATCHES "\\.html$")
  cmake_path(ABSOLUTE_PATH CAUSAL_VIEWER BASE_DIRECTORY "${PROJECT_SOURCE_DIR}" OUTPUT_VARIABLE prebuilt)
  add_custom_command(OUTPUT "${page}" DEPENDS "${prebuilt}"
    COMMAND "${CMAKE_COMMAND}" -E copy "${prebuilt}" "${page}"
    VERBATIM)
else()
  find_program(NPM npm NO_CMAKE_FIND_ROOT_PATH)
  if(NOT NPM)
    message(FATAL_ERROR "The viewer is bundled with npm, which is not on PATH. Install Node.js 18 or later and npm, "
                        "or pass -DCAUSAL_VIEWER=OFF or -DCAUSAL_VIEWER=/path/to/viewer.html.")
  endif()

  set(manifests "${here}/package.json" "${here}/package-lock.json")
  add_custom_command(OUTPUT libraries.stamp DEPENDS ${manifests}
    COMMAND "${CMAKE_COMMAND}" -E copy ${manifests} .
    COMMAND "${NPM}" ci --omit=dev --ignore-scripts --prefer-offline --no-audit --no-fund --loglevel=error
    COMMAND "${CMAKE_COMMAND}" -E touch libraries.stamp
    COMMENT "Installing the viewer's libraries"
    VERBATIM)

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*)
  add_custom_command(OUTPUT "${page}" DEPENDS libraries.stamp ${sources} scripts/bundle.ts tsconfig.json
    COMMAND "${CMAKE_COMMAND}" -E rm -rf src
    COMMAND "${CMAKE_COMMAND}" -E copy_directory "${here}/src" src
    COMMAND "${CMAKE_COMMAND}" -E copy "${here}/scripts/bundle.ts" scripts/bundle.ts
    COMMAND "${CMAKE_COMMAND}" -E copy "${here}/tsconfig.json" .
    COMMAND "${NPM}" run --silent build -- "${page}"
    COMMENT "Bundling the viewer"
    VERBATIM)
endif()

add_custom_target(viewer ALL DEPENDS "${page}")
install(FILES "${page}" DESTINATION share/causal)
