causal_test(run_tests nlohmann_json::nlohmann_json)
add_dependencies(run_tests causal coz)
