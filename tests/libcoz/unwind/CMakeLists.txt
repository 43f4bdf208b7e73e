causal_test(unwind_tests stack_walker)

# Optimised, so that its frames have no frame pointers.
add_library(unwind_frames OBJECT frames.cpp)
target_compile_options(unwind_frames PRIVATE -O2 -fno-optimize-sibling-calls)
target_link_libraries(unwind_tests PRIVATE unwind_frames PkgConfig::libunwind)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_subdirectory(x86_64)
endif()
