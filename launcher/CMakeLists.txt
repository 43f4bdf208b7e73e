if(CAUSAL_SELF_CONTAINED)
  set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib/causal")  # From bin, and from lib.
endif()
add_folders(* */* */*/*)

add_executable(causal main.cpp)
target_link_libraries(causal PRIVATE commands)
set_target_properties(causal PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CAUSAL_BIN_DIR}")
install(TARGETS causal RUNTIME DESTINATION bin)

file(MAKE_DIRECTORY "${CAUSAL_BIN_DIR}")
file(CREATE_LINK causal "${CAUSAL_BIN_DIR}/cargo-causal" SYMBOLIC)
install(FILES "${CAUSAL_BIN_DIR}/cargo-causal" DESTINATION bin)
