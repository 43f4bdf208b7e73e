causal_test(prediction_tests ALONE nlohmann_json::nlohmann_json)
add_dependencies(prediction_tests causal coz)
