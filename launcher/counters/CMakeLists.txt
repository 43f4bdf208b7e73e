launcher_component(counters cli process symbols nlohmann_json::nlohmann_json ${PFM_LIBRARY})
