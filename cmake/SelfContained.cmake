# The build of scripts/package: every library but glibc is linked in, or carried along in lib/causal.

list(TRANSFORM CMAKE_PREFIX_PATH APPEND /include OUTPUT_VARIABLE header_folders)
list(TRANSFORM CMAKE_PREFIX_PATH APPEND /lib OUTPUT_VARIABLE library_folders)
target_include_directories(launcher_settings SYSTEM INTERFACE ${header_folders})

# fmt's shared library would bring the shared C++ library with it.
set(fmt_library fmt::fmt-header-only)
target_link_options(launcher_settings INTERFACE -static-libstdc++ -static-libgcc LINKER:--as-needed)

add_library(old_glibc OBJECT "${CMAKE_CURRENT_LIST_DIR}/package/old_glibc.c")
target_link_libraries(launcher_settings INTERFACE $<TARGET_OBJECTS:old_glibc>)

# An RPATH, unlike a RUNPATH, comes before LD_LIBRARY_PATH, which may have been set for the profiled program.
target_link_options(launcher_settings INTERFACE LINKER:--disable-new-dtags)
set(CMAKE_BUILD_RPATH ${library_folders})

foreach(name libbz2.so.1.0 libdw.so.1 libelf.so.1 liblzma.so.5 libz.so.1 libzstd.so.1 libZydis.so.4.0)
  find_file(path_of_${name} ${name} PATHS ${library_folders} NO_DEFAULT_PATH REQUIRED)
  file(REAL_PATH "${path_of_${name}}" file)
  install(FILES "${file}" DESTINATION lib/causal RENAME ${name})
endforeach()
install(DIRECTORY "${PROJECT_BINARY_DIR}/licences" DESTINATION share/doc/causal)
