# A child's peak memory starts from its parent's, so this parent is as small as it can be, and never sanitized.
include(CheckLinkerFlag)
check_linker_flag(C -static CAUSAL_HAS_STATIC_LIBC)

set(CMAKE_CXX_IMPLICIT_LINK_LIBRARIES "")
add_executable(causal-spawner spawner.cpp)
target_compile_options(causal-spawner PRIVATE -O2 -fno-exceptions)
if(CAUSAL_HAS_STATIC_LIBC)
  target_link_options(causal-spawner PRIVATE -static)
endif()
set_target_properties(causal-spawner PROPERTIES INSTALL_RPATH "" BUILD_RPATH ""
  LINKER_LANGUAGE C RUNTIME_OUTPUT_DIRECTORY "${CAUSAL_LIB_DIR}")
install(TARGETS causal-spawner RUNTIME DESTINATION lib)
