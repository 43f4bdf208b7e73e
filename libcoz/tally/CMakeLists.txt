add_library(causal_tally SHARED tally.cpp)
target_link_libraries(causal_tally PRIVATE injected_settings)
target_link_options(causal_tally PRIVATE LINKER:-z,now LINKER:-z,defs)
set_target_properties(causal_tally PROPERTIES OUTPUT_NAME causal-tally LINKER_LANGUAGE C
  LIBRARY_OUTPUT_DIRECTORY "${CAUSAL_LIB_DIR}")
install(TARGETS causal_tally LIBRARY DESTINATION lib)
