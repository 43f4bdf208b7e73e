causal_test(delay_tests)
target_sources(delay_tests PRIVATE "${PROJECT_SOURCE_DIR}/libcoz/delay/account.cpp")
