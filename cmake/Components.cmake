# Each folder of the launcher and of the tests declares itself with one of these calls.

# Most of a file's time goes into the headers of libraries, so files are compiled several at a time, unless
# CMAKE_UNITY_BUILD says otherwise. Private names must therefore differ between the files of one folder.
function(compile_in_batches target)
  if(NOT DEFINED CMAKE_UNITY_BUILD)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 12)
  endif()
endfunction()

# A static library of every source in this folder, linked against the libraries in the arguments.
function(launcher_component name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(${name} STATIC ${sources})
  compile_in_batches(${name})
  target_link_libraries(${name} PUBLIC launcher_settings ${fmt_library} ${ARGN})
endfunction()

# A GoogleTest program of every *_test.cpp in this folder. Its name is also its CTest label.
# With ALONE, its tests never run beside others.
function(causal_test name)
  cmake_parse_arguments(test ALONE "" "" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
  add_executable(${name} ${sources})
  compile_in_batches(${name})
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
