launcher_component(counters cli process symbols report nlohmann_json::nlohmann_json ${PFM_LIBRARY})
