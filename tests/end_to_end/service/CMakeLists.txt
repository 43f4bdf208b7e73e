causal_test(service_tests nlohmann_json::nlohmann_json)
add_dependencies(service_tests causal coz)
