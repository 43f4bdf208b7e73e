add_folders(* */* */*/*)

add_executable(causal main.cpp)
target_link_libraries(causal PRIVATE commands)
set_target_properties(causal PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CAUSAL_BIN_DIR}")
install(TARGETS causal RUNTIME DESTINATION bin)
