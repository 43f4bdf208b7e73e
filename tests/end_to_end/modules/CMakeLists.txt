causal_test(module_tests nlohmann_json::nlohmann_json)
add_dependencies(module_tests causal coz)
