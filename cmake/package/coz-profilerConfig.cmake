# For projects written for Coz: coz::coz is the same header, with nothing to link.

include("${CMAKE_CURRENT_LIST_DIR}/../causal/causalConfig.cmake")
if(NOT TARGET coz::coz)
  add_library(coz::coz INTERFACE IMPORTED)
  set_target_properties(coz::coz PROPERTIES INTERFACE_LINK_LIBRARIES causal::causal)
endif()
