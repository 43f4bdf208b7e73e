causal_test(install_tests nlohmann_json::nlohmann_json)
