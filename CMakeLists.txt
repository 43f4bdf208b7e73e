cmake_minimum_required(VERSION 3.22)
project(causal VERSION 0.1.0 DESCRIPTION "A causal profiler for Linux" LANGUAGES C CXX)

option(CAUSAL_TESTS "Build the tests" OFF)
option(CAUSAL_SANITIZE "Build the launcher and its tests with ASan and UBSan" OFF)
option(CAUSAL_SELF_CONTAINED "Carry every library but glibc along, as scripts/package does" OFF)
option(CAUSAL_WERROR "Treat warnings as errors" OFF)

include(cmake/Settings.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Components.cmake)
if(CAUSAL_SELF_CONTAINED)
  include(cmake/SelfContained.cmake)
endif()

add_subdirectory(libcoz)
add_subdirectory(launcher)
add_subdirectory(viewer)
include(cmake/Package.cmake)

if(CAUSAL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
