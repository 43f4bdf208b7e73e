# Debian's coz-profiler owns /usr/include/coz.h, so the .deb keeps its tree under a prefix of its own.
if(CPACK_GENERATOR STREQUAL DEB)
  set(CPACK_PACKAGING_INSTALL_PREFIX /opt/causal)
endif()
