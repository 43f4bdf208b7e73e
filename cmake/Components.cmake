# Each folder of the launcher and of the tests declares itself with one of these calls.

# A static library of every source in this folder, linked against the libraries in the arguments.
function(launcher_component name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC launcher_settings fmt::fmt ${ARGN})
endfunction()

# A GoogleTest program of every *_test.cpp in this folder. Its name is also its CTest label.
# With ALONE, its tests never run beside others.
function(causal_test name)
  cmake_parse_arguments(test ALONE "" "" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
  add_executable(${name} ${sources})
  add_dependencies(test_programs ${name})
  target_link_libraries(${name} PRIVATE test_support ${test_UNPARSED_ARGUMENTS})
  if(NOT CAUSAL_SANITIZE)
    target_compile_options(${name} PRIVATE -O0)
  endif()
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    PROPERTIES LABELS ${name} TIMEOUT 180 RUN_SERIAL ${test_ALONE})
endfunction()

# Adds every folder that matches one of the patterns and has a CMakeLists.txt.
function(add_folders)
  list(TRANSFORM ARGN APPEND /CMakeLists.txt OUTPUT_VARIABLE patterns)
  file(GLOB lists CONFIGURE_DEPENDS ${patterns})
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()
