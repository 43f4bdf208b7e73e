launcher_component(split_lock counters PkgConfig::libdw ${ZYDIS_LIBRARY})
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  add_dependencies(split_lock causal-split-lock-sample)
endif()
