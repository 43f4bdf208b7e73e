# Compiler settings, and a build tree that mirrors the install tree.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
if(CAUSAL_WERROR)
  add_compile_options(-Werror)
endif()

set(CAUSAL_BIN_DIR "${PROJECT_BINARY_DIR}/bin")
set(CAUSAL_LIB_DIR "${PROJECT_BINARY_DIR}/lib")
set(CAUSAL_INCLUDE_DIR "${PROJECT_BINARY_DIR}/include")
set(CAUSAL_SHARE_DIR "${PROJECT_BINARY_DIR}/share/causal")

# What the launcher and its tests are compiled with. The injected libraries are never sanitized.
add_library(launcher_settings INTERFACE)
target_include_directories(launcher_settings INTERFACE "${PROJECT_SOURCE_DIR}/launcher" "${PROJECT_SOURCE_DIR}/libcoz")
if(CAUSAL_SANITIZE)
  target_compile_options(launcher_settings INTERFACE -O0 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_link_options(launcher_settings INTERFACE -fsanitize=address,undefined)
endif()
