# A program of its own, because cpp-httplib brings OpenSSL and Brotli, which every other command would have to load.
add_executable(causal-page-server page_server.cpp)
target_link_libraries(causal-page-server PRIVATE page PkgConfig::httplib)
set_target_properties(causal-page-server PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CAUSAL_LIB_DIR}")
install(TARGETS causal-page-server RUNTIME DESTINATION lib)
