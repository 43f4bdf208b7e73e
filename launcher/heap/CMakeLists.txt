launcher_component(heap cli process symbols nlohmann_json::nlohmann_json PkgConfig::zlib)
