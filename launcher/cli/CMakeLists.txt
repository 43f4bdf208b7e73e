launcher_component(cli)
target_link_libraries(cli PRIVATE Boost::headers CLI11::CLI11)
set_source_files_properties(parser.cpp PROPERTIES COMPILE_DEFINITIONS CAUSAL_VERSION="${PROJECT_VERSION}")
