# causal::causal puts coz.h and causal_heap.h on the include path.

if(NOT TARGET causal::causal)
  get_filename_component(_causal_here "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
  get_filename_component(_causal_include "${_causal_here}/../../../include" ABSOLUTE)
  add_library(causal::causal INTERFACE IMPORTED)
  set_target_properties(causal::causal PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${_causal_include}")
  unset(_causal_here)
  unset(_causal_include)
endif()
