file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
add_library(base STATIC ${sources})
compile_in_batches(base)
target_link_libraries(base PUBLIC launcher_settings ${fmt_library} nlohmann_json::nlohmann_json PkgConfig::zlib Threads::Threads
  PRIVATE Boost::headers CLI11::CLI11)
set_source_files_properties(cli/parser.cpp PROPERTIES COMPILE_DEFINITIONS CAUSAL_VERSION="${PROJECT_VERSION}")
