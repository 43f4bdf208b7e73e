launcher_component(profile cli)
target_link_libraries(profile PRIVATE nlohmann_json::nlohmann_json)
