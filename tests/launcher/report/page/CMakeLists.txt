causal_test(page_test page nlohmann_json::nlohmann_json)
