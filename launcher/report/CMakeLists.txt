launcher_component(report analysis profile cli)
target_link_libraries(report PRIVATE nlohmann_json::nlohmann_json)
