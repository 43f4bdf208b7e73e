launcher_component(heap cli process profile symbols nlohmann_json::nlohmann_json PkgConfig::zlib)
