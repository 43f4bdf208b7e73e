launcher_component(heap injection profile PkgConfig::zlib)
