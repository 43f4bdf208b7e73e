launcher_component(page cli profile)
target_link_libraries(page PRIVATE nlohmann_json::nlohmann_json)
