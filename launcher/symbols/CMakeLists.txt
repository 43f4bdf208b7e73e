launcher_component(symbols base PkgConfig::libdw PkgConfig::libelfin PkgConfig::zlib PkgConfig::libzstd
  ${IBERTY_LIBRARY} ${ZYDIS_LIBRARY} ${CMAKE_DL_LIBS})
