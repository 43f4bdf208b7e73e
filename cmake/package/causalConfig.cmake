# causal::causal puts coz.h and causal_heap.h on the include path. causal::profiler is the command.

if(NOT TARGET causal::causal)
  get_filename_component(_causal_here "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
  get_filename_component(_causal_include "${_causal_here}/../../../include" ABSOLUTE)
  add_library(causal::causal INTERFACE IMPORTED)
  set_target_properties(causal::causal PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${_causal_include}")
  add_executable(causal::profiler IMPORTED)
  get_filename_component(_causal_command "${_causal_here}/../../../bin/causal" ABSOLUTE)
  set_target_properties(causal::profiler PROPERTIES IMPORTED_LOCATION "${_causal_command}")
  unset(_causal_command)
  unset(_causal_here)
  unset(_causal_include)
endif()
