add_library(causal_mpi SHARED calls.cpp card_exchange.cpp)
target_link_libraries(causal_mpi PRIVATE injected_settings ${loader_part_of_libc})
target_link_options(causal_mpi PRIVATE LINKER:-z,now LINKER:-z,defs)
set_target_properties(causal_mpi PROPERTIES OUTPUT_NAME causal-mpi LINKER_LANGUAGE C
  LIBRARY_OUTPUT_DIRECTORY "${CAUSAL_LIB_DIR}")
install(TARGETS causal_mpi LIBRARY DESTINATION lib)
