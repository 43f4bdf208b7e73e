find_library(IBERTY_LIBRARY iberty REQUIRED)
pkg_check_modules(libzstd REQUIRED IMPORTED_TARGET libzstd)

launcher_component(symbols base PkgConfig::libdw PkgConfig::libelfin PkgConfig::zlib PkgConfig::libzstd
  ${IBERTY_LIBRARY} ${ZYDIS_LIBRARY})
