# For projects written for Coz: coz::coz is the same header, with nothing to link, and coz::profiler is `causal`.

include("${CMAKE_CURRENT_LIST_DIR}/../causal/causalConfig.cmake")
if(NOT TARGET coz::coz)
  add_library(coz::coz INTERFACE IMPORTED)
  set_target_properties(coz::coz PROPERTIES INTERFACE_LINK_LIBRARIES causal::causal)
endif()
if(NOT TARGET coz::profiler)
  add_executable(coz::profiler IMPORTED)
  get_target_property(_causal_command causal::profiler IMPORTED_LOCATION)
  set_target_properties(coz::profiler PROPERTIES IMPORTED_LOCATION "${_causal_command}")
  unset(_causal_command)
endif()
