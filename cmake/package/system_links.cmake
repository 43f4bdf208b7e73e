# Adds to the .deb the links by which the system finds the tree.
if(NOT CPACK_GENERATOR STREQUAL DEB)
  return()
endif()

set(root "${CPACK_TEMPORARY_DIRECTORY}")
set(prefix "${CPACK_PACKAGING_INSTALL_PREFIX}")

# pkg-config does not resolve a link to find the file's folder.
file(READ "${root}${prefix}/lib/pkgconfig/causal.pc" text)
string(REPLACE "\${pcfiledir}/../.." "${prefix}" text "${text}")
file(WRITE "${root}${prefix}/lib/pkgconfig/causal.pc" "${text}")

foreach(path bin/causal bin/cargo-causal lib/cmake/causal lib/cmake/coz-profiler lib/pkgconfig/causal.pc share/doc/causal
             share/man/man1/causal.1 share/bash-completion/completions/causal share/zsh/vendor-completions/_causal)
  if(EXISTS "${root}${prefix}/${path}")
    cmake_path(GET path PARENT_PATH folder)
    file(MAKE_DIRECTORY "${root}/usr/${folder}")
    file(CREATE_LINK "${prefix}/${path}" "${root}/usr/${path}" SYMBOLIC)
  endif()
endforeach()
